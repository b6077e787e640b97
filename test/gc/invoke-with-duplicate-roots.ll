; An invoke statepoint lists two values that are the same pointer, and the landing pad uses both.
; RUN: %run-all %s %moving-gc

; Right behaviour: both are updated on the unwind path.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_throw()
declare i32 @__gcc_personality_v0(...)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define i32 @catcher(ptr addrspace(1) %p) noinline gc "statepoint-example" personality ptr @__gcc_personality_v0 {
  %same = getelementptr i8, ptr addrspace(1) %p, i32 0
  %t = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr elementtype(void ()) @gc_throw, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p, ptr addrspace(1) %same) ]
      to label %returned unwind label %pad
returned:
  ret i32 0
pad:
  %lp = landingpad token cleanup
  %a = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %lp, i32 0, i32 0)
  %b = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %lp, i32 1, i32 1)
  %x = load volatile i32, ptr addrspace(1) %a
  %y = load volatile i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  ret i32 %sum
}

define i32 @main() {
  %p = call ptr addrspace(1) @gc_new(i32 21)
  %r = call i32 @catcher(ptr addrspace(1) %p)
  %ok = icmp eq i32 %r, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
