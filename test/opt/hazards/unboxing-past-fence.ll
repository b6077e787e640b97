; An object that is filled before a fence is not made again after it.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @f(
; CHECK-NOT: @new

@g = global ptr addrspace(1) null

declare ptr @calloc(i64, i64)

define ptr addrspace(1) @new(i64 %n, i64 %h) noinline "gc-allocator" gc "statepoint-example" {
  %p = call ptr @calloc(i64 %n, i64 1)
  store i64 %h, ptr %p, align 8
  %r = addrspacecast ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

define internal ptr addrspace(1) @make(i64 %v) noinline gc "statepoint-example" {
  %o = call ptr addrspace(1) @new(i64 16, i64 1)
  %f = getelementptr i8, ptr addrspace(1) %o, i64 8
  store i64 %v, ptr addrspace(1) %f, align 8
  fence release
  ret ptr addrspace(1) %o
}

define i64 @reader(i64 %v) gc "statepoint-example" {
  %o = call ptr addrspace(1) @make(i64 %v)
  %f = getelementptr i8, ptr addrspace(1) %o, i64 8
  %r = load i64, ptr addrspace(1) %f, align 8
  ret i64 %r
}

define void @f(i64 %v) gc "statepoint-example" {
  %o = call ptr addrspace(1) @make(i64 %v)
  store atomic ptr addrspace(1) %o, ptr @g monotonic, align 8
  ret void
}
