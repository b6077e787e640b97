; A loop whose back edge is a switch spins until a safepoint poll has run three times.
; RUN: %run-all --place-safepoints --rewrite-statepoints %s %moving-gc

; Right behaviour: the back edge gets a poll, and the reference is updated at each one.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

@polls = global i32 0

define void @slow_path() noinline {
  %n = load volatile i32, ptr @polls
  %m = add i32 %n, 1
  store volatile i32 %m, ptr @polls
  call void @gc_collect()
  ret void
}

define void @gc.safepoint_poll() {
  call void @slow_path()
  ret void
}

@fuel = global i32 1000

define i32 @main() gc "statepoint-example" {
entry:
  %p = call ptr addrspace(1) @gc_new(i32 42)
  store volatile i32 0, ptr @polls
  br label %loop
loop:
  %fuel = load volatile i32, ptr @fuel
  %less = sub i32 %fuel, 1
  store volatile i32 %less, ptr @fuel
  %empty = icmp eq i32 %less, 0
  br i1 %empty, label %starved, label %next
next:
  %n = load volatile i32, ptr @polls
  switch i32 %n, label %done [ i32 0, label %loop
                               i32 1, label %loop
                               i32 2, label %loop ]
done:
  %v = load i32, ptr addrspace(1) %p
  %ok = icmp eq i32 %v, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
starved:
  ret i32 2
}
