; Each kind of symbol and section, in the object and through text, under each linker.
; REQUIRES: wine
; RUN: for env in gnu msvc; do \
; RUN:   %belay -mtriple=x86_64-windows-$env -filetype=obj %s -o %t.$env.o && \
; RUN:   %belay -mtriple=x86_64-windows-$env %s -o - | clang -target x86_64-windows-$env -c -x assembler - -o %t.o && \
; RUN:   for object in %t.$env.o %t.o; do \
; RUN:     llvm-readobj --coff-directives $object | FileCheck %s --check-prefix=$env && \
; RUN:     llvm-nm $object | FileCheck %s || exit; done || exit; done
; RUN: %run-windows %s
; RUN: %run-windows %s -function-sections -data-sections

; gnu: /DEFAULTLIB:kernel32 -export:exported,data -exclude-symbols:hidden {{.*}}-export:"odd name"{{( -al|$)}}
; msvc: /DEFAULTLIB:kernel32 /EXPORT:exported,DATA /INCLUDE:kept /EXPORT:"odd name"{{$}}

; CHECK-DAG: R .refptr.optional
; CHECK-DAG: U __imp_GetLastError
; CHECK-DAG: C common
; CHECK-DAG: R constant
; CHECK-DAG: T inline
; CHECK-DAG: R largest
; CHECK-DAG: d local
; CHECK-DAG: W optional
; CHECK-DAG: D unmangled
; CHECK-DAG: T vector@@24
; CHECK-DAG: W weak
; CHECK-DAG: b zeros

$inline = comdat any
$largest = comdat largest
$exact = comdat exactmatch
$sized = comdat samesize
$alone = comdat nodeduplicate
$nameless = comdat any

@exported = dllexport global i32 1
@constant = constant [2 x i32] [i32 1, i32 2]
@relocated = constant ptr @exported
@hidden = hidden global i32 2
@local = internal global i32 3
@zeros = internal global [64 x i32] zeroinitializer, align 4096
@common = common global i8 0, align 32
@weak = weak global i32 4
@kept = global i32 5
@per_thread = thread_local global i32 6
@own_section = global i32 7, section ".mine$b"
@"\01unmangled" = global i32 9
@middle = alias i32, getelementptr (i32, ptr @constant, i64 1)
@optional = extern_weak global i32
@table = private constant [2 x i32] [i32 10, i32 11], comdat($largest)
@largest = alias i32, getelementptr (i32, ptr @table, i64 1)
@exact = linkonce_odr constant i32 12, comdat
@sized = linkonce_odr constant i32 13, comdat
@alone = private global i32 14, comdat
@member = internal global i32 15, comdat($nameless)
@__ImageBase = external dso_local constant i8
@relative = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @local to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32)
@order = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
@llvm.global_ctors = appending global [4 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @third, ptr @exact }, { i32, ptr, ptr } { i32 65535, ptr @fourth, ptr null },
  { i32, ptr, ptr } { i32 400, ptr @second, ptr null }, { i32, ptr, ptr } { i32 101, ptr @first, ptr null }]

declare dllimport i32 @GetLastError()
declare void @exit(i32)

define linkonce_odr void @inline(i1 %holds) comdat {
  br i1 %holds, label %good, label %bad
bad:
  call void @exit(i32 1)
  unreachable
good:
  ret void
}

define dllexport void @"odd name"() { ret void }
define x86_vectorcallcc void @vector(i8, <4 x float>) { ret void }

define internal void @expect(ptr %variable, i32 %wanted) {
  %found = load volatile i32, ptr %variable
  %same = icmp eq i32 %found, %wanted
  call void @inline(i1 %same)
  ret void
}

define internal void @step(i32 %number) {
  call void @expect(ptr @order, i32 %number)
  %next = add i32 %number, 1
  store i32 %next, ptr @order
  ret void
}

define internal void @first() { call void @step(i32 0) ret void }
define internal void @second() { call void @step(i32 1) ret void }
define internal void @third() { call void @step(i32 2) ret void }
define internal void @fourth() { call void @step(i32 3) ret void }

define i32 @main() {
  call i32 @GetLastError()
  call void @step(i32 4)
  call void @expect(ptr @middle, i32 2)
  call void @expect(ptr @weak, i32 4)
  call void @expect(ptr @per_thread, i32 6)
  call void @expect(ptr @own_section, i32 7)
  call void @expect(ptr @largest, i32 11)
  call void @expect(ptr @exact, i32 12)
  call void @expect(ptr @alone, i32 14)
  call void @expect(ptr @member, i32 15)
  %offset = load volatile i32, ptr @relative
  %address = getelementptr i8, ptr @__ImageBase, i32 %offset
  call void @expect(ptr %address, i32 3)
  %absent = icmp eq ptr @optional, null
  call void @inline(i1 %absent)
  ret i32 0
}

!llvm.linker.options = !{!0}
!0 = !{!"/DEFAULTLIB:kernel32"}
