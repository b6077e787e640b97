; A struct value that holds a reference and a length is live across a collection.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: the reference inside the struct is reported and updated.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define { ptr addrspace(1), i32 } @make_slice() noinline gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 30)
  %s0 = insertvalue { ptr addrspace(1), i32 } poison, ptr addrspace(1) %p, 0
  %s1 = insertvalue { ptr addrspace(1), i32 } %s0, i32 12, 1
  ret { ptr addrspace(1), i32 } %s1
}

define i32 @main() gc "statepoint-example" {
  %s = call { ptr addrspace(1), i32 } @make_slice()
  call void @gc_collect()
  %p = extractvalue { ptr addrspace(1), i32 } %s, 0
  %n = extractvalue { ptr addrspace(1), i32 } %s, 1
  %v = load i32, ptr addrspace(1) %p
  %sum = add i32 %v, %n
  %ok = icmp eq i32 %sum, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
