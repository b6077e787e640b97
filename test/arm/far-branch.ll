; Branches past the 32 MiB that `b` reaches, forwards and backwards, keep every register.
; RUN: %run-arm %s
; REQUIRES: plain

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

@never = global i1 false

define i32 @count(i32 %a, i32 %b) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %sum = phi i32 [%a, %entry], [%more, %latch]
  %pads = load volatile i1, ptr @never
  br i1 %pads, label %padding, label %latch, !prof !0
padding:
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 33554500, ptr null, i32 0)
  br label %latch
latch:
  %more = add i32 %sum, %b
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 5
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

@function = global ptr @count

define i32 @main() section ".text.startup" {
  %count = load volatile ptr, ptr @function
  %total = call i32 %count(i32 -35, i32 7)
  ret i32 %total
}

!0 = !{!"branch_weights", i32 1000, i32 1}
