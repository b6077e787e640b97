; An unoptimised front end keeps a reference in an alloca whose address is never taken, across a collection.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: the slot acts like the value it holds, so the reference is updated.
; LLVM promises this only after mem2reg.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define i32 @main() gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  %p = call ptr addrspace(1) @gc_new(i32 42)
  store ptr addrspace(1) %p, ptr %slot
  call void @gc_collect()
  %q = load ptr addrspace(1), ptr %slot
  %v = load i32, ptr addrspace(1) %q
  %ok = icmp eq i32 %v, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
