; Once safepoints are fixed, nothing makes a reference live across one that did not report it. Sinking a compare or
; an address below a call would; so would `returned`. These statepoints list only what the source needs.
; RUN: %run-all %s %heap
; RUN: %run-all --gc-map=compact %s %heap

define i32 @compare(ptr addrspace(1) %a, ptr addrspace(1) %b) noinline gc "statepoint-example" {
entry:
  %same = icmp eq ptr addrspace(1) %a, %b
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %a) ]
  %a.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  br i1 %same, label %yes, label %no

yes:
  %value = load i32, ptr addrspace(1) %a.moved
  ret i32 %value

no:
  ret i32 0
}

; The safepoint is on only one of the ways to the select.
define i32 @compare_past_join(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %collects) noinline gc "statepoint-example" {
entry:
  %same = icmp eq ptr addrspace(1) %a, %b
  br i1 %collects, label %slow, label %join

slow:
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 2, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %a) ]
  %a.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  br label %join

join:
  %cell = phi ptr addrspace(1) [ %a, %entry ], [ %a.moved, %slow ]
  %value = load i32, ptr addrspace(1) %cell
  %result = select i1 %same, i32 %value, i32 0
  ret i32 %result
}

; The safepoint comes after the use, but in a loop around it.
define i32 @compare_into_loop(ptr addrspace(1) %a, ptr addrspace(1) %b) noinline gc "statepoint-example" {
entry:
  %same = icmp eq ptr addrspace(1) %a, %b
  br label %loop

loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = phi ptr addrspace(1) [ %a, %entry ], [ %moved, %loop ]
  %step = select i1 %same, i32 1, i32 100
  %next = add i32 %count, %step
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 3, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done

done:
  ret i32 %next
}

; %inner's base here is %cell, and not the pointer that it is computed from.
define i32 @address(ptr addrspace(1) %cell) noinline gc "statepoint-example" {
  %far = getelementptr i8, ptr addrspace(1) %cell, i32 100
  %inner = getelementptr i8, ptr addrspace(1) %far, i32 -96
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 4, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell, ptr addrspace(1) %inner) ]
  %inner.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  %value = load i32, ptr addrspace(1) %inner.moved
  ret i32 %value
}

define ptr addrspace(1) @identity(ptr addrspace(1) returned %cell) noinline gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 5, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  ret ptr addrspace(1) %moved
}

define i32 @returned(ptr addrspace(1) %cell) noinline gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 6, i32 0, ptr elementtype(ptr addrspace(1) (ptr addrspace(1))) @identity, i32 1, i32 0,
      ptr addrspace(1) %cell, i32 0, i32 0)
  %result = call ptr addrspace(1) @llvm.experimental.gc.result.p1(token %t)
  %value = load i32, ptr addrspace(1) %result
  ret i32 %value
}

; No gc function, so a walk ends here.
define void @test() {
  %a = call ptr addrspace(1) @new_cell(i32 1)
  %a.result = call i32 @compare(ptr addrspace(1) %a, ptr addrspace(1) %a)
  call void @expect(i32 %a.result, i32 1)
  %b = call ptr addrspace(1) @new_cell(i32 2)
  %b.result = call i32 @compare_past_join(ptr addrspace(1) %b, ptr addrspace(1) %b, i1 true)
  call void @expect(i32 %b.result, i32 2)
  %c = call ptr addrspace(1) @new_cell(i32 3)
  %c.result = call i32 @compare_into_loop(ptr addrspace(1) %c, ptr addrspace(1) %c)
  call void @expect(i32 %c.result, i32 3)
  %d = call ptr addrspace(1) @new_cell(i32 4)
  %d.result = call i32 @address(ptr addrspace(1) %d)
  call void @expect(i32 %d.result, i32 8)
  %e = call ptr addrspace(1) @new_cell(i32 5)
  %e.result = call i32 @returned(ptr addrspace(1) %e)
  call void @expect(i32 %e.result, i32 5)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare ptr addrspace(1) @llvm.experimental.gc.result.p1(token)
