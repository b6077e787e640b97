; An invoke unwinds to an ordinary { ptr, i32 } landing pad that needs both the exception and a live reference.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: the pad gets the exception pointer and the updated reference.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_throw()
declare i32 @__gcc_personality_v0(...)

@gc_exception = external global i8

define i32 @main() gc "statepoint-example" personality ptr @__gcc_personality_v0 {
  %p = call ptr addrspace(1) @gc_new(i32 42)
  invoke void @gc_throw() to label %returned unwind label %pad
returned:
  ret i32 2
pad:
  %lp = landingpad { ptr, i32 } cleanup
  %e = extractvalue { ptr, i32 } %lp, 0
  %same = icmp eq ptr %e, @gc_exception
  %v = load i32, ptr addrspace(1) %p
  %kept = icmp eq i32 %v, 42
  %ok = and i1 %same, %kept
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
