; Branches past the 32 MiB that `b` reaches, forwards and backwards, keep every register.
; The line that ends in MEBIBYTE is repeated, and the block that the weights call rarest is laid out beyond it.
; RUN: awk '{ for (i = /; MEBIBYTE$/ ? 33 : 1; i; i--) print }' %s > %t.ll
; RUN: %run-arm %t.ll
; RUN: %belay -mtriple=armv7-linux-gnueabihf -filetype=obj %t.ll -o %t.o
; RUN: llvm-objdump -d --no-show-raw-insn --stop-address=200 %t.o | FileCheck %s
; CHECK: pop {r0, pc}
; REQUIRES: plain

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

@never = global i1 false
@seen = global i32 0

define i32 @count(i32 %a, i32 %b) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %sum = phi i32 [%a, %entry], [%more, %latch]
  %pads = load volatile i1, ptr @never
  br i1 %pads, label %padding, label %test, !prof !0
padding:
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 1048576, ptr null, i32 0) ; MEBIBYTE
  br label %latch
test:
  %is_third = icmp eq i32 %i, 2
  br i1 %is_third, label %beyond, label %latch, !prof !1
beyond:
  store volatile i32 %sum, ptr @seen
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
  %seen = load i32, ptr @seen
  %error = add i32 %seen, 21
  %status = or i32 %total, %error
  ret i32 %status
}

!0 = !{!"branch_weights", i32 1, i32 1000}
!1 = !{!"branch_weights", i32 1, i32 100000}
