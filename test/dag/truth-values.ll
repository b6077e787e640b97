; Truth values are 0 or 1 wherever they are defined, whatever they were made from.
; RUN: %run-all %s

; What a load that was speculated may find in memory that was never written.
@junk = global i8 254

define i32 @or_with_undefined(i1 %holds, ptr %address) noinline {
  %undefined = load i1, ptr %address
  %either = select i1 %holds, i1 true, i1 %undefined
  %number = zext i1 %either to i32
  ret i32 %number
}

define i32 @frozen(ptr %address) noinline {
  %undefined = load i1, ptr %address
  %some = freeze i1 %undefined
  %number = zext i1 %some to i32
  ret i32 %number
}

; The overflow bit both decides the choice and is chosen.
define i1 @overflows_or(i32 %a, i32 %b, i1 zeroext %otherwise) noinline {
  %both = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %overflows = extractvalue { i32, i1 } %both, 1
  %either = select i1 %overflows, i1 %overflows, i1 %otherwise
  ret i1 %either
}

define i32 @main() {
  %one = call i32 @or_with_undefined(i1 true, ptr @junk)
  %wrong.one = icmp ne i32 %one, 1
  %bit = call i32 @frozen(ptr @junk)
  %wrong.bit = icmp ugt i32 %bit, 1
  %yes = call i1 @overflows_or(i32 2147483647, i32 1, i1 false)
  %no = call i1 @overflows_or(i32 1, i32 1, i1 false)
  %wrong.yes = xor i1 %yes, true
  %wrong.loads = or i1 %wrong.one, %wrong.bit
  %wrong.choices = or i1 %wrong.yes, %no
  %wrong = or i1 %wrong.loads, %wrong.choices
  %status = zext i1 %wrong to i32
  ret i32 %status
}
