; A callee that pops its arguments can move the stack pointer. Its caller keeps a frame pointer, addresses roots from
; it, and records an unknown size; even if it passes nothing on the stack itself.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu --rewrite-statepoints -filetype=obj %s -o %t.o
; RUN: %belay --dump-maps %t.o | FileCheck %s

define tailcc i32 @many([14 x i64] %fillers, ptr addrspace(1) %cell, i32 %rounds) noinline gc "statepoint-example" {
entry:
  call void @collect()
  %done = icmp eq i32 %rounds, 0
  br i1 %done, label %finish, label %again

again:
  %fewer = sub i32 %rounds, 1
  %result = musttail call tailcc i32 @few(ptr addrspace(1) %cell, i32 %fewer)
  ret i32 %result

finish:
  %value = load i32, ptr addrspace(1) %cell
  ret i32 %value
}

define tailcc i32 @few(ptr addrspace(1) %cell, i32 %rounds) noinline gc "statepoint-example" {
  call void @collect()
  %result = musttail call tailcc i32 @many([14 x i64] zeroinitializer, ptr addrspace(1) %cell, i32 %rounds)
  ret i32 %result
}

; CHECK-LABEL: calls_few: frame size unknown
; CHECK: root [rbp-
define void @calls_few() noinline gc "statepoint-example" {
  %kept = call ptr addrspace(1) @new_cell(i32 1)
  %passed = call ptr addrspace(1) @new_cell(i32 2)
  %result = call tailcc i32 @few(ptr addrspace(1) %passed, i32 3)
  call void @expect(i32 %result, i32 2)
  %kept.value1 = load i32, ptr addrspace(1) %kept
  call void @expect(i32 %kept.value1, i32 1)
  ret void
}

; CHECK-LABEL: calls_many: frame size unknown
; CHECK: root [rbp-
define void @calls_many() noinline gc "statepoint-example" {
  %kept = call ptr addrspace(1) @new_cell(i32 3)
  %passed = call ptr addrspace(1) @new_cell(i32 4)
  %result = call tailcc i32 @many([14 x i64] zeroinitializer, ptr addrspace(1) %passed, i32 3)
  call void @expect(i32 %result, i32 4)
  call void @collect()
  %kept.value2 = load i32, ptr addrspace(1) %kept
  call void @expect(i32 %kept.value2, i32 3)
  ret void
}

; CHECK-LABEL: test: frame size {{[0-9]+}}
define void @test() gc "statepoint-example" {
  %outer = call ptr addrspace(1) @new_cell(i32 5)
  call void @calls_few()
  call void @calls_many()
  %outer.value3 = load i32, ptr addrspace(1) %outer
  call void @expect(i32 %outer.value3, i32 5)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
