; A statepoint calls a function that returns an integer and a double together, and uses them in another block.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: both parts of the result arrive, and the live reference is updated.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define { i32, double } @pair(i32 %x) noinline {
  call void @gc_collect()
  %a = insertvalue { i32, double } { i32 0, double 2.5e1 }, i32 %x, 0
  ret { i32, double } %a
}

define i32 @main(i32 %argc) gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 7)
  %r = call { i32, double } @pair(i32 10)
  %none = icmp eq i32 %argc, 0
  br i1 %none, label %fail, label %use
use:
  %i = extractvalue { i32, double } %r, 0
  %d = extractvalue { i32, double } %r, 1
  %j = fptosi double %d to i32
  %v = load i32, ptr addrspace(1) %p
  %s = add i32 %i, %j
  %sum = add i32 %s, %v
  %ok = icmp eq i32 %sum, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
fail:
  ret i32 2
}
