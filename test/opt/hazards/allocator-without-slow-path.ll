; Once an allocator is inlined, a callee that allocates is seen to change its pointer, whatever their attributes.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @f(
; CHECK: call {{.*}} @make(
; CHECK: load {{.*}} @top

@top = global ptr addrspace(1) null

define internal ptr addrspace(1) @new(i64 %size, i64 %header) #0 {
  %bits = load i64, ptr @top
  %past = add i64 %bits, %size
  %object = inttoptr i64 %bits to ptr addrspace(1)
  store i64 %header, ptr addrspace(1) %object
  store i64 %past, ptr @top
  ret ptr addrspace(1) %object
}

define ptr addrspace(1) @make() noinline gc "statepoint-example" {
  %object = call ptr addrspace(1) @new(i64 16, i64 2)
  ret ptr addrspace(1) %object
}

declare void @use(ptr addrspace(1), ptr addrspace(1), ptr addrspace(1))

define void @f() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new(i64 16, i64 1)
  %b = call ptr addrspace(1) @make()
  %c = call ptr addrspace(1) @new(i64 16, i64 3)
  call void @use(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c)
  ret void
}

attributes #0 = { nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) "gc-allocator" "gc-leaf-function" }
