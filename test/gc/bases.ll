; Which pointers get a base of their own, as --emit=llvm shows. LLVM must accept the result, and so must we.
; RUN: %belay -mtriple=x86_64-linux-gnu --rewrite-statepoints --emit=llvm %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llc-22 -mtriple=x86_64-linux-gnu %t.ll -o %t.s
; RUN: %belay -mtriple=x86_64-linux-gnu --verify-safepoints %t.ll -o %t.s

declare void @work()
@table = addrspace(1) global [8 x i8] zeroinitializer

; CHECK-LABEL: @constant_offset(
; CHECK: "gc-live"(ptr addrspace(1) %p) ]
; CHECK-NEXT: [[MOVED:%[a-z0-9]+]] = {{.*}}relocate
; CHECK-NEXT: getelementptr i8, ptr addrspace(1) [[MOVED]], i64 24
define i8 @constant_offset(ptr addrspace(1) %p) gc "statepoint-example" {
  %a = getelementptr i64, ptr addrspace(1) %p, i32 2
  %b = getelementptr i32, ptr addrspace(1) %a, i32 2
  call void @work()
  %v = load i8, ptr addrspace(1) %b
  ret i8 %v
}

; A pointer that steps through one object needs no phi of bases.
; CHECK-LABEL: @stepping(
; CHECK-NOT: is_base_value
; CHECK: "gc-live"(ptr addrspace(1) %{{[a-z0-9]+}}, ptr addrspace(1) %{{[a-z0-9]+}}) ]
; CHECK-NOT: is_base_value
define void @stepping(ptr addrspace(1) %array) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %array, %entry ], [ %next, %loop ]
  call void @work()
  %more = load i1, ptr addrspace(1) %p
  %next = getelementptr i8, ptr addrspace(1) %p, i32 1
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @two_objects(
; CHECK: select i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b, !is_base_value
define i8 @two_objects(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %a, i32 8
  %p = select i1 %c, ptr addrspace(1) %field, ptr addrspace(1) %b
  call void @work()
  %v = load i8, ptr addrspace(1) %p
  ret i8 %v
}

; CHECK-LABEL: @crosses_nothing(
; CHECK-NOT: is_base_value
; CHECK: "gc-live"(ptr addrspace(1) %{{[ab]}}, ptr addrspace(1) %{{[ab]}}) ]
; CHECK-NOT: is_base_value
define i8 @crosses_nothing(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "statepoint-example" {
  call void @work()
  %field = getelementptr i8, ptr addrspace(1) %a, i32 8
  %p = select i1 %c, ptr addrspace(1) %field, ptr addrspace(1) %b
  %v = load i8, ptr addrspace(1) %p
  ret i8 %v
}

; CHECK-LABEL: @into_a_global(
; CHECK-NOT: relocate
; CHECK: ret
define i8 @into_a_global(i64 %i) gc "statepoint-example" {
  %p = getelementptr i8, ptr addrspace(1) @table, i64 %i
  call void @work()
  %v = load i8, ptr addrspace(1) %p
  ret i8 %v
}

; CHECK-LABEL: @masked(
; CHECK: "gc-live"(ptr addrspace(1) %{{[a-z0-9]+}}, ptr addrspace(1) %{{[a-z0-9]+}}) ]
define i8 @masked(ptr addrspace(1) %tagged) gc "statepoint-example" {
  %p = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %tagged, i64 -8)
  call void @work()
  %v = load i8, ptr addrspace(1) %p
  ret i8 %v
}

; Only the lane and the member that are used afterwards are roots.
; CHECK-LABEL: @parts(
; CHECK: "gc-live"(ptr addrspace(1) %{{[a-z0-9]+}}, ptr addrspace(1) %{{[a-z0-9]+}}) ]
define i1 @parts(<4 x ptr addrspace(1)> %lanes, { i32, [3 x ptr addrspace(1)] } %whole) gc "statepoint-example" {
  call void @work()
  %a = extractelement <4 x ptr addrspace(1)> %lanes, i32 2
  %b = extractvalue { i32, [3 x ptr addrspace(1)] } %whole, 1, 1
  %same = icmp eq ptr addrspace(1) %a, %b
  ret i1 %same
}

; CHECK-LABEL: @asks(
; CHECK: @__llvm_memcpy_element_unordered_atomic_safepoint_4, i32 5, i32 0, ptr addrspace(1) %to, i64 %{{[a-z0-9]+}}, ptr addrspace(1) %from, i64 0, i32 16,
; CHECK: [[MOVED:%[a-z0-9]+]] = {{.*}}relocate
; CHECK: ret ptr addrspace(1) [[MOVED]]
define ptr addrspace(1) @asks(ptr addrspace(1) %to, ptr addrspace(1) %from, i64 %i) gc "statepoint-example" {
  %p = getelementptr i32, ptr addrspace(1) %to, i64 %i
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1) align 4 %p, ptr addrspace(1) align 4 %from, i32 16, i32 4)
  %base = call ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1) %p)
  ret ptr addrspace(1) %base
}
