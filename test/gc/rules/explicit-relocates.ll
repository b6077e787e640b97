; An unrelocated use gets the bits from before the statepoint. A statepoint keeps its own pairs, since the next may
; give the same value another base, and a value that is listed with two bases is copied.
; RUN: %run-all %s %heap
; RUN: %run-all --gc-map=compact %s %heap

define void @unrelocated_use(ptr addrspace(1) %cell) noinline gc "statepoint-example" {
  %before = ptrtoint ptr addrspace(1) %cell to i32
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  %stale = ptrtoint ptr addrspace(1) %cell to i32
  call void @expect(i32 %stale, i32 %before)
  %moved.value1 = load i32, ptr addrspace(1) %moved
  call void @expect(i32 %moved.value1, i32 1)
  ret void
}

; The phi's input from the loop is the old value, and its relocated one is used too.
define void @unrelocated_in_phi(ptr addrspace(1) %cell) noinline gc "statepoint-example" {
entry:
  %before = ptrtoint ptr addrspace(1) %cell to i32
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %live = phi ptr addrspace(1) [ %cell, %entry ], [ %moved, %loop ]
  %old = phi ptr addrspace(1) [ null, %entry ], [ %cell, %loop ]
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 2, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %live) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done

done:
  %stale = ptrtoint ptr addrspace(1) %old to i32
  call void @expect(i32 %stale, i32 %before)
  %moved.value2 = load i32, ptr addrspace(1) %moved
  call void @expect(i32 %moved.value2, i32 2)
  ret void
}

; %same is derived at one statepoint, and its own base at the next.
define void @base_changes(ptr addrspace(1) %cell, i32 %zero) noinline gc "statepoint-example" {
  %same = getelementptr i8, ptr addrspace(1) %cell, i32 %zero
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 3, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell, ptr addrspace(1) %same) ]
  %same.1 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 4, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %same.1) ]
  %same.2 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %u, i32 0, i32 0)
  %same.2.value3 = load i32, ptr addrspace(1) %same.2
  call void @expect(i32 %same.2.value3, i32 3)
  ret void
}

; Each copy keeps its distance from its own base. The static one does not move.
define void @two_bases(ptr addrspace(1) %cell, ptr addrspace(1) %static) noinline gc "statepoint-example" {
  %twice = getelementptr i8, ptr addrspace(1) %cell, i32 4
  %before = ptrtoint ptr addrspace(1) %twice to i32
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 5, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell, ptr addrspace(1) %static, ptr addrspace(1) %twice) ]
  %with.cell = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 2)
  %with.static = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 1, i32 2)
  %with.cell.value4 = load i32, ptr addrspace(1) %with.cell
  call void @expect(i32 %with.cell.value4, i32 8)
  %unmoved = ptrtoint ptr addrspace(1) %with.static to i32
  call void @expect(i32 %unmoved, i32 %before)
  ret void
}

; With null for its base, a pointer stays as it is, though it is also moved as a base.
define void @null_base(ptr addrspace(1) %cell) noinline gc "statepoint-example" {
  %before = ptrtoint ptr addrspace(1) %cell to i32
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 6, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) null, ptr addrspace(1) %cell) ]
  %fixed = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 1, i32 1)
  %unmoved = ptrtoint ptr addrspace(1) %fixed to i32
  call void @expect(i32 %unmoved, i32 %before)
  %moved.value5 = load i32, ptr addrspace(1) %moved
  call void @expect(i32 %moved.value5, i32 5)
  ret void
}

define void @test() {
  %a = call ptr addrspace(1) @new_cell(i32 1)
  call void @unrelocated_use(ptr addrspace(1) %a)
  %b = call ptr addrspace(1) @new_cell(i32 2)
  call void @unrelocated_in_phi(ptr addrspace(1) %b)
  %c = call ptr addrspace(1) @new_cell(i32 3)
  call void @base_changes(ptr addrspace(1) %c, i32 0)
  %d = call ptr addrspace(1) @new_cell(i32 4)
  call void @two_bases(ptr addrspace(1) %d, ptr addrspace(1) @static_cell)
  %e = call ptr addrspace(1) @new_cell(i32 5)
  call void @null_base(ptr addrspace(1) %e)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
@static_cell = external addrspace(1) global i32
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
