; A front end keeps its variables in allocas, and --rewrite-statepoints takes them out. A reference shows while the
; collector would update it, and no longer. An argument on the stack shows throughout, and an unused one at first.
; RUN: %back -O2 --rewrite-statepoints -mtriple=x86_64-linux-gnu %s -o %t.o && gcc %t.o -o %t
; RUN: %gdb -ex 'break collect' -ex run -ex up -ex 'info locals' -ex continue -ex up -ex 'info locals' %t | FileCheck %s
; RUN: %back -O2 --rewrite-statepoints --gc-map=compact -mtriple=x86_64-linux-gnu %s -o %t.o && gcc %t.o -o %t
; RUN: %gdb -ex 'break collect' -ex run -ex up -ex 'info locals' -ex continue -ex up -ex 'info locals' %t | FileCheck %s
; RUN: %gdb -ex 'break *work' -ex run %t | grep -F 'work (unused=3)'

; CHECK: kept = 0x1000
; CHECK-NEXT: dropped = 0x2000
; CHECK-NEXT: seventh = 7
; CHECK: kept = 0x1000
; CHECK-NEXT: dropped = <optimized out>
; CHECK-NEXT: seventh = 7

define void @work(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %c, i64, i64, i64, i64 %g) gc "statepoint-example" !dbg !3 {
  %kept = alloca ptr addrspace(1)
  %dropped = alloca ptr addrspace(1)
  %seventh = alloca i64
    #dbg_value(i64 %c, !9, !DIExpression(), !10)
    #dbg_declare(ptr %kept, !6, !DIExpression(), !10)
    #dbg_declare(ptr %dropped, !7, !DIExpression(), !10)
    #dbg_declare(ptr %seventh, !8, !DIExpression(), !10)
  store ptr addrspace(1) %a, ptr %kept
  store ptr addrspace(1) %b, ptr %dropped
  store i64 %g, ptr %seventh
  call void @collect(), !dbg !10
  %last_use = load ptr addrspace(1), ptr %dropped
  store volatile ptr addrspace(1) %last_use, ptr @sink, !dbg !11
  call void @collect(), !dbg !11
  %use = load ptr addrspace(1), ptr %kept
  store volatile ptr addrspace(1) %use, ptr @sink, !dbg !11
  ret void, !dbg !11
}

@sink = global ptr addrspace(1) null

define void @collect() noinline {
  ret void
}

define i32 @main() {
  call void @work(ptr addrspace(1) inttoptr (i64 4096 to ptr addrspace(1)),
                  ptr addrspace(1) inttoptr (i64 8192 to ptr addrspace(1)), i64 3, i64 4, i64 5, i64 6, i64 7)
  ret i32 0
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "managed.c", directory: "/nowhere")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "work", file: !1, line: 1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64)
!6 = !DILocalVariable(name: "kept", scope: !3, type: !5)
!7 = !DILocalVariable(name: "dropped", scope: !3, type: !5)
!8 = !DILocalVariable(name: "seventh", scope: !3, type: !4)
!9 = !DILocalVariable(name: "unused", arg: 1, scope: !3, type: !4)
!10 = !DILocation(line: 2, scope: !3)
!11 = !DILocation(line: 3, scope: !3)
