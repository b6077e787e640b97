; A dynamic language keeps values as machine words, and parks one in a reference slot around a call that collects.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: the word read after the call is the new address. Neither is the
; ptrtoint of the inttoptr folded across the call, nor are the two ptrtoints merged.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define i32 @main() gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  %cell = call ptr addrspace(1) @gc_new(i32 40)
  %word = ptrtoint ptr addrspace(1) %cell to i64
  %parked = inttoptr i64 %word to ptr addrspace(1)
  store ptr addrspace(1) %parked, ptr %slot
  %before = load ptr addrspace(1), ptr %slot
  %old = ptrtoint ptr addrspace(1) %before to i64
  call void @gc_collect()
  %after = load ptr addrspace(1), ptr %slot
  %new = ptrtoint ptr addrspace(1) %after to i64
  %address = inttoptr i64 %new to ptr
  %v = load i32, ptr %address
  %intact = icmp eq i32 %v, 40
  %moved = icmp ne i64 %old, %new
  %ok = and i1 %intact, %moved
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
