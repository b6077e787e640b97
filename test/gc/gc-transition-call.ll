; A call into unmanaged code carries a "gc-transition" bundle.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: with no transition code defined, it is an ordinary statepoint whose
; flags say 1.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define i32 @main() gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 42)
  call void @gc_collect() [ "gc-transition"(i32 5) ]
  %v = load i32, ptr addrspace(1) %p
  %ok = icmp eq i32 %v, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
