; Builds a linked list and sums it, while a collector moves every cell at every allocation.
;
; A reference is a `ptr addrspace(1)`. A call that may collect is a statepoint: it lists the references that are
; needed afterwards in "gc-live", and gc.relocate gives their new values. belay turns those lists into a stack map.
; (With --rewrite-statepoints you write plain calls, and belay finds the lists itself.)

%cell = type { i64, ptr addrspace(1) } ; value, next

declare ptr addrspace(1) @allocate_cell()

; Returns a new cell that holds %value and leads to %rest.
define ptr addrspace(1) @prepend(i64 %value, ptr addrspace(1) %rest) gc "statepoint-example" {
  %safepoint = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(ptr addrspace(1) ()) @allocate_cell, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %rest) ]
  %cell = call ptr addrspace(1) @llvm.experimental.gc.result.p1(token %safepoint)
  %rest.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %safepoint, i32 0, i32 0)

  store i64 %value, ptr addrspace(1) %cell
  %next = getelementptr %cell, ptr addrspace(1) %cell, i32 0, i32 1
  store ptr addrspace(1) %rest.moved, ptr addrspace(1) %next
  ret ptr addrspace(1) %cell
}

; Appends cells for 2 to %count behind %head. %link points into the middle of the last cell: it is a derived
; pointer, which the collector moves along with its base, %last.
define ptr addrspace(1) @extend(ptr addrspace(1) %head, i64 %count) gc "statepoint-example" {
entry:
  br label %loop

loop:
  %value = phi i64 [ 2, %entry ], [ %following, %loop ]
  %first = phi ptr addrspace(1) [ %head, %entry ], [ %first.moved, %loop ]
  %last = phi ptr addrspace(1) [ %head, %entry ], [ %new, %loop ]
  %link = getelementptr %cell, ptr addrspace(1) %last, i32 0, i32 1

  %safepoint = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 2, i32 0, ptr elementtype(ptr addrspace(1) (i64, ptr addrspace(1))) @prepend, i32 2, i32 0,
      i64 %value, ptr addrspace(1) null, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %first, ptr addrspace(1) %last, ptr addrspace(1) %link) ]
  %new = call ptr addrspace(1) @llvm.experimental.gc.result.p1(token %safepoint)
  %first.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %safepoint, i32 0, i32 0)
  %link.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %safepoint, i32 1, i32 2)

  store ptr addrspace(1) %new, ptr addrspace(1) %link.moved
  %following = add i64 %value, 1
  %more = icmp ule i64 %following, %count
  br i1 %more, label %loop, label %done

done:
  ret ptr addrspace(1) %first.moved
}

; Calls nothing, so it needs no map.
define i64 @sum(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  br label %loop

loop:
  %cell = phi ptr addrspace(1) [ %list, %entry ], [ %next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %new.total, %loop ]
  %value = load i64, ptr addrspace(1) %cell
  %new.total = add i64 %total, %value
  %link = getelementptr %cell, ptr addrspace(1) %cell, i32 0, i32 1
  %next = load ptr addrspace(1), ptr addrspace(1) %link
  %at.end = icmp eq ptr addrspace(1) %next, null
  br i1 %at.end, label %done, label %loop

done:
  ret i64 %new.total
}

; The sum of 1 to %count, the long way round.
define i64 @sum_up_to(i64 %count) gc "statepoint-example" {
  %first.safepoint = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 3, i32 0, ptr elementtype(ptr addrspace(1) (i64, ptr addrspace(1))) @prepend, i32 2, i32 0,
      i64 1, ptr addrspace(1) null, i32 0, i32 0)
  %head = call ptr addrspace(1) @llvm.experimental.gc.result.p1(token %first.safepoint)

  %second.safepoint = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 4, i32 0, ptr elementtype(ptr addrspace(1) (ptr addrspace(1), i64)) @extend, i32 2, i32 0,
      ptr addrspace(1) %head, i64 %count, i32 0, i32 0)
  %list = call ptr addrspace(1) @llvm.experimental.gc.result.p1(token %second.safepoint)

  %total = call i64 @sum(ptr addrspace(1) %list) "gc-leaf-function"
  ret i64 %total
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.result.p1(token)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
