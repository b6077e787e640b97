; An old tutorial is followed: live references are trailing arguments of the statepoint, not a "gc-live" bundle.
; RUN: %run-all %s %moving-gc

; Right behaviour: the meaning is plain, so it is read as the inline dialect and the root moves.

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define i32 @main() gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 40)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr elementtype(void ()) @gc_collect, i32 0, i32 0, i32 0, i32 0, ptr addrspace(1) %p)
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 7, i32 7)
  %v = load i32, ptr addrspace(1) %moved
  %wrong = icmp ne i32 %v, 40
  %status = zext i1 %wrong to i32
  ret i32 %status
}
