; Every pipeline that LLVM prints for itself is understood.
; RUN: for pipeline in 'default<O0>' 'default<O3>' 'default<Oz>' 'thinlto-pre-link<O2>'; do \
; RUN:   opt-22 -disable-output -print-pipeline-passes -passes=$pipeline < /dev/null > %t.text && \
; RUN:   %belay -passes="$(cat %t.text)" %s -o %t.ll && llvm-as-22 %t.ll -o /dev/null || exit 1; done

; RUN: not %belay -passes='function(sroa),asan' %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: belay has no pass 'asan', nor one that does its job
; RUN: not %belay -passes='function(sroa' %s 2>&1 | FileCheck %s --check-prefix=OPEN
; OPEN: error: expected ')' in the list of passes
; RUN: not %belay -passes='sroa(gvn)' %s 2>&1 | FileCheck %s --check-prefix=NESTED
; NESTED: error: expected ',' in the list of passes, at '(gvn)'
; RUN: not %belay -passes='default<O7>' %s 2>&1 | FileCheck %s --check-prefix=LEVEL
; LEVEL: error: the pipeline 'default' takes a level

; Only the pass of that name makes statepoints.
; RUN: %belay -passes='default<O2>' %s | FileCheck %s --check-prefix=ABSTRACT --implicit-check-not=gc.statepoint
; ABSTRACT: call void @outside()
; RUN: %belay -passes=place-safepoints,rewrite-statepoints-for-gc %s | opt-22 -S | FileCheck %s --check-prefix=EXPLICIT
; EXPLICIT-LABEL: define void @collected(
; EXPLICIT-DAG: gc.statepoint{{.*}} @poll,
; EXPLICIT-DAG: gc.statepoint{{.*}} @outside,

; RUN: %belay -passes='internalize<preserve-gv=named>' -internalize-public-api-list=first,collected %s \
; RUN:   | opt-22 -S | FileCheck %s --check-prefix=INTERNAL
; INTERNAL: @used = global
; INTERNAL: @hidden = internal global i32 2{{$}}
; INTERNAL: @first = linkonce_odr global i32 3, comdat
; INTERNAL: @second = linkonce_odr global i32 4, comdat($first)
; INTERNAL: define i32 @named(
; INTERNAL: define internal void @spare(
; INTERNAL: define void @collected(
; RUN: %belay -passes=internalize,globaldce,strip-debug -internalize-public-api-list=named %s \
; RUN:   | opt-22 -S | FileCheck %s --check-prefix=DROPPED --implicit-check-not=@hidden --implicit-check-not=@spare
; DROPPED: @used = global
; DROPPED: define i32 @named(

; RUN: %belay -passes=strip-debug %s | opt-22 -S | FileCheck %s --check-prefix=NO-DEBUG --implicit-check-not=dbg
; NO-DEBUG: %sum = add i32 %argument, 1{{$}}
; RUN: %belay -passes=strip %s | opt-22 -S | FileCheck %s --check-prefix=STRIPPED --implicit-check-not=dbg
; STRIPPED: %2 = add i32 %0, 1{{$}}
; RUN: %belay -passes='default<O2>' --bitcode %s -o - | opt-22 -S | FileCheck %s --check-prefix=DEBUG
; DEBUG: #dbg_value(i32 %argument,
; DEBUG-NEXT: add i32 %argument, 1, !dbg

$first = comdat any
$hidden = comdat any
@used = global i32 1
@hidden = linkonce_odr hidden global i32 2, comdat
@first = linkonce_odr global i32 3, comdat
@second = linkonce_odr global i32 4, comdat($first)
@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"

define i32 @named(i32 %argument) !dbg !3 {
    #dbg_value(i32 %argument, !5, !DIExpression(), !4)
  %sum = add i32 %argument, 1, !dbg !4
  ret i32 %sum, !dbg !4
}

define void @spare() {
  ret void
}

declare void @outside()
declare void @poll()

define void @collected() gc "statepoint-example" {
  call void @outside()
  ret void
}

define void @gc.safepoint_poll() {
  call void @poll()
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "named", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocalVariable(name: "argument", arg: 1, scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
