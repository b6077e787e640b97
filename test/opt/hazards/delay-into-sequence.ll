; No allocation is delayed to where an array is being filled without barriers, or an address from a leaf is held.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"
declare ptr addrspace(1) @element(ptr addrspace(1), i64) "gc-leaf-function"
declare ptr @data(ptr addrspace(1)) "gc-leaf-function"
declare void @write(ptr, ptr addrspace(1)) "gc-leaf-function"

; CHECK-LABEL: @filled(
; CHECK: @new(i64 16
; CHECK: @new(i64 %size
; CHECK-NOT: @new(
define ptr addrspace(1) @filled(i64 %size, i64 %count) gc "statepoint-example" {
entry:
  %box = call ptr addrspace(1) @new(i64 16, i64 1)
  %array = call ptr addrspace(1) @new(i64 %size, i64 2)
  %is_empty = icmp eq i64 %count, 0
  br i1 %is_empty, label %done, label %start, !prof !0
start:
  %first = getelementptr i8, ptr addrspace(1) %array, i64 8
  br label %loop
loop:
  %at = phi ptr addrspace(1) [ %first, %start ], [ %next, %loop ]
  %left = phi i64 [ %count, %start ], [ %fewer, %loop ]
  store ptr addrspace(1) %box, ptr addrspace(1) %at
  %next = getelementptr i8, ptr addrspace(1) %at, i64 8
  %fewer = sub i64 %left, 1
  %more = icmp ne i64 %fewer, 0
  br i1 %more, label %loop, label %done
done:
  ret ptr addrspace(1) %array
}

; CHECK-LABEL: @interior(
; CHECK: @new(
; CHECK: @element(
; CHECK-NOT: @new(
define void @interior(ptr addrspace(1) %array, i1 %is_needless) gc "statepoint-example" {
  %box = call ptr addrspace(1) @new(i64 16, i64 1)
  %at = call ptr addrspace(1) @element(ptr addrspace(1) %array, i64 3)
  %field = getelementptr i8, ptr addrspace(1) %at, i64 8
  br i1 %is_needless, label %done, label %store, !prof !0
store:
  store ptr addrspace(1) %box, ptr addrspace(1) %field
  br label %done
done:
  ret void
}

; CHECK-LABEL: @raw(
; CHECK: @new(
; CHECK: @data(
; CHECK-NOT: @new(
define void @raw(ptr addrspace(1) %array, i1 %is_needless) gc "statepoint-example" {
  %box = call ptr addrspace(1) @new(i64 16, i64 1)
  %at = call ptr @data(ptr addrspace(1) %array)
  br i1 %is_needless, label %done, label %store, !prof !0
store:
  call void @write(ptr %at, ptr addrspace(1) %box)
  br label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 10, i32 1}
