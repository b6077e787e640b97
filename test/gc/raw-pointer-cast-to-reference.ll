; An inline allocator casts a raw pointer to a reference with addrspacecast, and a field address is live across a
; collection.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: the cast starts a new base, and the field address moves with it.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

@top = global ptr null

define void @refill() noinline {
  %cell = call ptr addrspace(1) @gc_new(i32 40)
  store ptr addrspace(1) %cell, ptr @top
  ret void
}

define i32 @main(i32 %argc) gc "statepoint-example" {
  call void @refill()
  %raw = load ptr, ptr @top
  %object = addrspacecast ptr %raw to ptr addrspace(1)
  %field = getelementptr i32, ptr addrspace(1) %object, i32 %argc
  call void @gc_collect()
  %a = load i32, ptr addrspace(1) %object
  %b = load i32, ptr addrspace(1) %field
  %sum = add i32 %a, %b
  %ok = icmp eq i32 %sum, 81
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
