; Escape analysis turns an allocation into an alloca in the reference address space, and it stays live across a
; collection.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: the object keeps its address and its contents.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define i32 @read(ptr addrspace(1) %p) noinline gc "statepoint-example" {
  call void @gc_collect()
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

define i32 @main() gc "statepoint-example" {
  %local = alloca i32, addrspace(1)
  store i32 20, ptr addrspace(1) %local
  %heap = call ptr addrspace(1) @gc_new(i32 22)
  %a = call i32 @read(ptr addrspace(1) %local)
  %b = call i32 @read(ptr addrspace(1) %heap)
  %c = load i32, ptr addrspace(1) %local
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %ok = icmp eq i32 %abc, 62
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
