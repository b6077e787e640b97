; A function with a 70 kB buffer keeps a reference across a collection, and the collector steps over its frame by
; size.
; RUN: %run-all --rewrite-statepoints %s %S/Inputs/frame-size.c

; Right behaviour: the slot offset and the frame size are right beyond the reach of
; short immediates.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

declare i32 @frame_sizes_wrong()

define i32 @main() "frame-pointer"="all" gc "statepoint-example" {
  %buffer = alloca [70000 x i8]
  store volatile i8 1, ptr %buffer
  %p = call ptr addrspace(1) @gc_new(i32 42)
  call void @gc_collect()
  %wrong = call i32 @frame_sizes_wrong()
  %v = load i32, ptr addrspace(1) %p
  %sum = add i32 %v, %wrong
  %ok = icmp eq i32 %sum, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
