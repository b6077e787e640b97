; A recursive function without a frame pointer keeps one reference in each of twenty frames, on 32-bit ARM as on the
; 64-bit targets.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: every frame has a record, the link register survives each statepoint,
; and all twenty references are updated.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define i32 @descend(i32 %n) noinline gc "statepoint-example" {
  %bottom = icmp eq i32 %n, 0
  br i1 %bottom, label %collect, label %deeper
collect:
  call void @gc_collect()
  ret i32 0
deeper:
  %p = call ptr addrspace(1) @gc_new(i32 %n)
  %m = sub i32 %n, 1
  %rest = call i32 @descend(i32 %m)
  %v = load i32, ptr addrspace(1) %p
  %sum = add i32 %rest, %v
  ret i32 %sum
}

define i32 @main() {
  %r = call i32 @descend(i32 20)
  %ok = icmp eq i32 %r, 210
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
