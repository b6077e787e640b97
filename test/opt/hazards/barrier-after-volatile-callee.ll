; A callee that touches something volatile is a safepoint, and starts with a poll, so a barrier after it stays.
; RUN: %belay --optimize --verify-each --place-safepoints --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @count(
; CHECK: @collect
; CHECK-LABEL: @f(
; CHECK: @count
; CHECK: call void @barrier

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"
declare void @barrier(ptr addrspace(1)) "gc-barrier" "gc-leaf-function"
declare void @collect()

@counter = global i64 0

define void @gc.safepoint_poll() {
  call void @collect()
  ret void
}

define internal void @count() noinline gc "statepoint-example" {
  store volatile i64 1, ptr @counter
  ret void
}

define ptr addrspace(1) @f(ptr addrspace(1) %value) gc "statepoint-example" {
  %object = call ptr addrspace(1) @new(i64 16, i64 1)
  call void @count()
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
  store ptr addrspace(1) %value, ptr addrspace(1) %field
  call void @barrier(ptr addrspace(1) %object)
  ret ptr addrspace(1) %object
}
