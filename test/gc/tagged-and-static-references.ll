; A reference variable holds a heap object, a static object or a tagged integer, chosen at run time.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: all are reported as they are; only the heap object changes.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

@static = addrspace(1) global i32 11

define i32 @value(i32 %kind) noinline gc "statepoint-example" {
  %heap = call ptr addrspace(1) @gc_new(i32 20)
  %bits = or i32 %kind, 21
  %small = inttoptr i32 %bits to ptr addrspace(1)
  %is0 = icmp eq i32 %kind, 0
  %is1 = icmp eq i32 %kind, 1
  %a = select i1 %is0, ptr addrspace(1) %heap, ptr addrspace(1) @static
  %p = select i1 %is1, ptr addrspace(1) %small, ptr addrspace(1) %a
  call void @gc_collect()
  %word = ptrtoint ptr addrspace(1) %p to i32
  %tagged = trunc i32 %word to i1
  br i1 %tagged, label %integer, label %object
integer:
  %n = lshr i32 %word, 1
  ret i32 %n
object:
  %v = load i32, ptr addrspace(1) %p
  ret i32 %v
}

define i32 @main() {
  %a = call i32 @value(i32 0)
  %b = call i32 @value(i32 1)
  %c = call i32 @value(i32 2)
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  %ok = icmp eq i32 %sum, 41
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
