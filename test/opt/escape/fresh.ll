; What is known of an object that stays.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
target triple = "x86_64-linux-gnu"

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"="contiguous"
declare ptr addrspace(1) @new_alone(i64, i64) "gc-allocator"
declare void @barrier(ptr addrspace(1)) "gc-barrier" "gc-leaf-function"
declare void @collect()

; CHECK-LABEL: @together(
; CHECK: [[A:%.*]] = call ptr addrspace(1) @new(i64 40, i64 1)
; CHECK-NEXT: [[B:%.*]] = getelementptr i8, ptr addrspace(1) [[A]], i64 16, !is_base_value
; CHECK-NEXT: store i64 2, ptr addrspace(1) [[B]]
; CHECK-NOT: {{@new|@barrier|store i64 0}}
; CHECK: ret
define ptr addrspace(1) @together() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new(i64 16, i64 1)
  %b = call ptr addrspace(1) @new(i64 24, i64 2)
  %link = getelementptr i8, ptr addrspace(1) %a, i64 8
  store ptr addrspace(1) %b, ptr addrspace(1) %link
  call void @barrier(ptr addrspace(1) %a)
  %count = getelementptr i8, ptr addrspace(1) %b, i64 16
  store i64 0, ptr addrspace(1) %count
  ret ptr addrspace(1) %a
}

; CHECK-LABEL: @apart(
; CHECK: @new_alone(i64 16, i64 1)
; CHECK: @new_alone(i64 24, i64 2)
; CHECK: @barrier(ptr addrspace(1) %a)
; CHECK-NOT: @barrier
; CHECK: ret
define ptr addrspace(1) @apart() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_alone(i64 16, i64 1)
  %b = call ptr addrspace(1) @new_alone(i64 24, i64 2)
  %link = getelementptr i8, ptr addrspace(1) %a, i64 8
  store ptr addrspace(1) %b, ptr addrspace(1) %link
  call void @barrier(ptr addrspace(1) %a)
  %back = getelementptr i8, ptr addrspace(1) %b, i64 8
  store ptr addrspace(1) %a, ptr addrspace(1) %back
  call void @barrier(ptr addrspace(1) %b)
  ret ptr addrspace(1) %a
}

; CHECK-LABEL: @known(
; CHECK-NOT: {{icmp|load}}
; CHECK: store i64 %header, ptr %out
; CHECK-NOT: {{icmp|load}}
; CHECK: ret
define ptr addrspace(1) @known(i64 %size, i64 %header, ptr %out) gc "statepoint-example" {
  %a = call ptr addrspace(1) @new(i64 %size, i64 %header)
  %null = icmp eq ptr addrspace(1) %a, null
  %read = load i64, ptr addrspace(1) %a
  %either = select i1 %null, i64 0, i64 %read
  store i64 %either, ptr %out
  ret ptr addrspace(1) %a
}

; Were the second object derived from the first, the collector would move them as one.
; CHECK-LABEL: @bumped(
; CHECK-COUNT-2: load ptr addrspace(1), ptr @top
@top = external global ptr addrspace(1)
define ptr addrspace(1) @bumped() gc "statepoint-example" {
  %a = load ptr addrspace(1), ptr @top
  %a.end = getelementptr i8, ptr addrspace(1) %a, i64 16
  store ptr addrspace(1) %a.end, ptr @top
  %b = load ptr addrspace(1), ptr @top
  %b.end = getelementptr i8, ptr addrspace(1) %b, i64 16
  store ptr addrspace(1) %b.end, ptr @top
  call void @collect()
  ret ptr addrspace(1) %b
}
