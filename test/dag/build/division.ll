; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s
; RUN: %run-all %s

; CHECK-LABEL: both:
; CHECK: idivl
; CHECK-NOT: div
; CHECK: ret
define i32 @both(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  %remainder = srem i32 %a, %b
  %sum = add i32 %quotient, %remainder
  ret i32 %sum
}

; CHECK-LABEL: words:
; CHECK-DAG: divl
; CHECK-DAG: idivq
define i64 @words(i64 %a, i64 %b) {
  %quotient = sdiv i64 %a, %b
  ret i64 %quotient
}

; CHECK-LABEL: short_dividend:
; CHECK-NOT: divq
; CHECK: divl
; CHECK-NOT: divq
define i64 @short_dividend(i32 %a, i64 %b) {
  %wide = zext i32 %a to i64
  %remainder = urem i64 %wide, %b
  ret i64 %remainder
}

; CHECK-LABEL: for_size:
; CHECK-NOT: divl
; CHECK: divq
; CHECK-NEXT: ret
define i64 @for_size(i64 %a, i64 %b) optsize {
  %quotient = udiv i64 %a, %b
  ret i64 %quotient
}

; CHECK-LABEL: signed_multiple:
; CHECK: imul
; CHECK-NOT: imul
; CHECK: ret
define i1 @signed_multiple(i16 %a) {
  %remainder = srem i16 %a, 12
  %is_multiple = icmp eq i16 %remainder, 0
  ret i1 %is_multiple
}

define i1 @no_multiple(i16 %a) {
  %remainder = urem i16 %a, 14
  %is_none = icmp ne i16 %remainder, 0
  ret i1 %is_none
}

@twelve = global i16 12
@fourteen = global i16 14

define i32 @main() {
entry:
  br label %loop
loop:
  %a = phi i16 [ 0, %entry ], [ %next, %loop ]
  %twelve = load volatile i16, ptr @twelve
  %fourteen = load volatile i16, ptr @fourteen
  %signed = srem i16 %a, %twelve
  %unsigned = urem i16 %a, %fourteen
  %is_multiple = icmp eq i16 %signed, 0
  %is_none = icmp ne i16 %unsigned, 0
  %first = call i1 @signed_multiple(i16 %a)
  %second = call i1 @no_multiple(i16 %a)
  %first_agrees = icmp eq i1 %first, %is_multiple
  %second_agrees = icmp eq i1 %second, %is_none
  %agree = and i1 %first_agrees, %second_agrees
  %next = add i16 %a, 1
  %is_left = icmp ne i16 %next, 0
  %again = and i1 %agree, %is_left
  br i1 %again, label %loop, label %done
done:
  %small = call i64 @words(i64 4294967295, i64 5)
  %negative = call i64 @words(i64 10, i64 -5)
  %kept = call i64 @short_dividend(i32 7, i64 4294967298)
  %divided = call i64 @short_dividend(i32 7, i64 4)
  %quotients = add i64 %small, %negative
  %remainders = mul i64 %kept, %divided
  %all = add i64 %quotients, %remainders
  %is_right = icmp eq i64 %all, 858993478
  %passes = and i1 %agree, %is_right
  %status = select i1 %passes, i32 0, i32 1
  ret i32 %status
}
