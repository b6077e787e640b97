; Two collected functions call each other ten million times by musttail, passing a reference.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: a musttail call stays a jump and needs no record, since its frame is
; gone.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define i32 @ping(ptr addrspace(1) %p, i32 %n) noinline gc "statepoint-example" {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %finish, label %again
again:
  %m = sub i32 %n, 1
  %r = musttail call i32 @pong(ptr addrspace(1) %p, i32 %m)
  ret i32 %r
finish:
  call void @gc_collect()
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

define i32 @pong(ptr addrspace(1) %p, i32 %m) noinline gc "statepoint-example" {
  %r = musttail call i32 @ping(ptr addrspace(1) %p, i32 %m)
  ret i32 %r
}

define i32 @main() gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 42)
  %r = call i32 @ping(ptr addrspace(1) %p, i32 5000000)
  %ok = icmp eq i32 %r, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
