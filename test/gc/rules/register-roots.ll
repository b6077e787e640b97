; A root in a register needs one that both the C ABI and the callee's convention preserve, and a function with no
; returns_twice call. A noreturn function still saves the registers it uses, and a gc function gets unwind tables even
; when it is nounwind.
; RUN: %run-all --rewrite-statepoints -max-registers-for-gc-values=16 %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu --rewrite-statepoints -max-registers-for-gc-values=16 -filetype=obj %s -o %t.o
; RUN: %belay --dump-maps %t.o | FileCheck %s

define preserve_mostcc void @preserves_most() noinline nounwind gc "statepoint-example" {
  call void @collect()
  ret void
}

; CHECK-LABEL: keeps_many:
; CHECK-NOT: root {{rax|rcx|rdx|rsi|rdi|r8|r9|r10|r11}}
; CHECK: root {{rbx|rbp|r1[2-5]}}
; CHECK-NOT: root {{rax|rcx|rdx|rsi|rdi|r8|r9|r10|r11}}
define void @keeps_many(ptr addrspace(1) %cell) noinline nounwind gc "statepoint-example" {
entry:
  %local = alloca [12 x ptr addrspace(1)]
  %first = insertelement <12 x ptr addrspace(1)> poison, ptr addrspace(1) %cell, i32 0
  %all = shufflevector <12 x ptr addrspace(1)> %first, <12 x ptr addrspace(1)> poison, <12 x i32> zeroinitializer
  store volatile <12 x ptr addrspace(1)> %all, ptr %local, align 4
  %copies = load volatile [12 x ptr addrspace(1)], ptr %local
  call preserve_mostcc void @preserves_most()
  store volatile [12 x ptr addrspace(1)] %copies, ptr %local
  call void @collect()
  %last = extractvalue [12 x ptr addrspace(1)] %copies, 11
  %last.value1 = load i32, ptr addrspace(1) %last
  call void @expect(i32 %last.value1, i32 1)
  ret void
}

@jump_buffer = global [128 x i64] zeroinitializer

; CHECK-LABEL: returns_twice:
; CHECK-NOT: root {{[a-z]}}
define void @returns_twice() noinline gc "statepoint-example" {
entry:
  %cell = call ptr addrspace(1) @new_cell(i32 2)
  %again = call i32 @_setjmp(ptr @jump_buffer) returns_twice
  call void @collect()
  %cell.value2 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value2, i32 2)
  %first = icmp eq i32 %again, 0
  br i1 %first, label %jump, label %done

jump:
  %other = call ptr addrspace(1) @new_cell(i32 3)
  call void @collect()
  %other.value3 = load i32, ptr addrspace(1) %other
  call void @expect(i32 %other.value3, i32 3)
  %kept = load volatile i32, ptr addrspace(1) %cell
  call void @_longjmp(ptr @jump_buffer, i32 1)
  unreachable

done:
  ret void
}

; CHECK-LABEL: never_returns:
define void @never_returns() noinline noreturn nounwind gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_cell(i32 4)
  %b = call ptr addrspace(1) @new_cell(i32 5)
  %c = call ptr addrspace(1) @new_cell(i32 6)
  call void @collect()
  %a.value4 = load i32, ptr addrspace(1) %a
  call void @expect(i32 %a.value4, i32 4)
  %b.value5 = load i32, ptr addrspace(1) %b
  call void @expect(i32 %b.value5, i32 5)
  %c.value6 = load i32, ptr addrspace(1) %c
  call void @expect(i32 %c.value6, i32 6)
  %outer = load ptr addrspace(1), ptr @global_root
  %outer.value7 = load i32, ptr addrspace(1) %outer
  call void @expect(i32 %outer.value7, i32 1)
  call void @exit(i32 0)
  unreachable
}

define void @test() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  store ptr addrspace(1) %cell, ptr @global_root
  call void @keeps_many(ptr addrspace(1) %cell)
  call void @returns_twice()
  %opaque = alloca ptr
  store volatile ptr @never_returns, ptr %opaque
  %callee = load volatile ptr, ptr %opaque
  call void %callee()
  %cell.value8 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value8, i32 1)
  ret void
}

declare i32 @_setjmp(ptr) returns_twice "gc-leaf-function"
declare void @_longjmp(ptr, i32) noreturn "gc-leaf-function"
declare void @exit(i32) noreturn "gc-leaf-function"

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
@global_root = external global ptr addrspace(1)
