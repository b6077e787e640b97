; What is passed or returned is still a base once the callee is inlined.
; RUN: %belay --optimize --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @f(
; CHECK: [[F:%[0-9]+]] = getelementptr {{.*}} !is_base_value
; CHECK: "gc-live"(ptr addrspace(1) [[F]])
; CHECK-LABEL: @g(
; CHECK: [[G:%[0-9]+]] = getelementptr {{.*}} !is_base_value
; CHECK: "gc-live"(ptr addrspace(1) [[G]])

@top = global ptr addrspace(1) null

declare void @sp()

define internal ptr addrspace(1) @alloc() gc "statepoint-example" {
  %t = load ptr addrspace(1), ptr @top, align 8
  %o = getelementptr i8, ptr addrspace(1) %t, i64 8
  %n = getelementptr i8, ptr addrspace(1) %t, i64 32
  store ptr addrspace(1) %n, ptr @top, align 8
  ret ptr addrspace(1) %o
}

define ptr addrspace(1) @f() gc "statepoint-example" {
  %o = call ptr addrspace(1) @alloc()
  call void @sp()
  ret ptr addrspace(1) %o
}

define internal ptr addrspace(1) @init(ptr addrspace(1) %o) gc "statepoint-example" {
  call void @sp()
  ret ptr addrspace(1) %o
}

define ptr addrspace(1) @g() gc "statepoint-example" {
  %t = load ptr addrspace(1), ptr @top, align 8
  %o = getelementptr i8, ptr addrspace(1) %t, i64 8
  %v = call ptr addrspace(1) @init(ptr addrspace(1) %o)
  ret ptr addrspace(1) %v
}
