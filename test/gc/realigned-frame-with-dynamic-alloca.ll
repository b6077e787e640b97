; A function with an over-aligned local and a variable-sized alloca keeps a reference across a collection.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: the slot is named by a register that the unwinder can recover, with
; the right offset.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define i32 @main(i32 %argc) gc "statepoint-example" {
  %aligned = alloca i32, align 128
  store volatile i32 1, ptr %aligned
  %p = call ptr addrspace(1) @gc_new(i32 41)
  %bytes = mul i32 %argc, 1000
  %buffer = alloca i8, i32 %bytes
  store volatile i8 1, ptr %buffer
  call void @gc_collect()
  %one = load volatile i32, ptr %aligned
  %v = load i32, ptr addrspace(1) %p
  %sum = add i32 %v, %one
  %ok = icmp eq i32 %sum, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
