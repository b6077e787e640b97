; A byval argument with alignstack(16) follows one word on the stack, so it starts 16 bytes up.
; RUN: %run-x64 %s
; RUN: %run-a64 %s

; The callee is called through another type, which spells the padding out as a word. Eight integers fill AArch64's
; registers, and x86-64's with two words over.

@pair = global [2 x i64] [i64 42, i64 43], align 16
@callee = global ptr @first

define i64 @first(i64, i64, i64, i64, i64, i64, i64, i64, i64 %word, ptr byval([2 x i64]) alignstack(16) %pair) noinline {
  %value = load i64, ptr %pair
  ret i64 %value
}
define i64 @spelled_out(i64, i64, i64, i64, i64, i64, i64, i64, i64 %word, i64 %padding, i64 %value) noinline {
  ret i64 %value
}
define i32 @main() {
  %first = load volatile ptr, ptr @callee
  %received = call i64 %first(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 -1, i64 42, i64 43)
  store volatile ptr @spelled_out, ptr @callee
  %second = load volatile ptr, ptr @callee
  %sent = call i64 %second(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, ptr byval([2 x i64]) alignstack(16) @pair)
  %bad.received = icmp ne i64 %received, 42
  %bad.sent = icmp ne i64 %sent, 42
  %wrong = or i1 %bad.received, %bad.sent
  %status = zext i1 %wrong to i32
  ret i32 %status
}
