; A collected function holds an empty inline asm statement as a compiler barrier.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: inline asm is not a safepoint and is left alone.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define i32 @main() gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 42)
  call void asm sideeffect "", "~{memory}"()
  call void @gc_collect()
  %v = load i32, ptr addrspace(1) %p
  %ok = icmp eq i32 %v, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
