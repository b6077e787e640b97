; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: wide_truth:
; CHECK: xorl %eax, %eax
; CHECK-NEXT: cmpl %esi, %edi
; CHECK-NEXT: setl %al
; CHECK-NEXT: retq
define i64 @wide_truth(i32 %a, i32 %b) nounwind {
  %less = icmp slt i32 %a, %b
  %wide = zext i1 %less to i64
  ret i64 %wide
}

; CHECK-LABEL: count_below:
; CHECK: cmpq %rdx, %rsi
; CHECK-NOT: set
; CHECK: adcq $0,
define i64 @count_below(i64 %count, i64 %a, i64 %b) nounwind {
  %below = icmp ult i64 %a, %b
  %one = zext i1 %below to i64
  %sum = add i64 %count, %one
  ret i64 %sum
}

; CHECK-LABEL: three_ways:
; CHECK: cmpq %rsi, %rdi
; CHECK-NEXT: seta %al
; CHECK-NEXT: sbbl $0, %eax
define i8 @three_ways(i64 %a, i64 %b) nounwind {
  %order = call i8 @llvm.ucmp.i8.i64(i64 %a, i64 %b)
  ret i8 %order
}

; The zero that comes between must not be made with xor.
; CHECK-LABEL: subtraction_compares:
; CHECK-NOT: cmp
; CHECK: subq
; CHECK-NOT: {{cmp|xor}}
; CHECK: cmov
define i64 @subtraction_compares(ptr %p, i64 %a, i64 %b) nounwind {
  %difference = sub i64 %a, %b
  store i64 %difference, ptr %p
  %less = icmp slt i64 %a, %b
  %result = select i1 %less, i64 0, i64 %difference
  ret i64 %result
}

; CHECK-LABEL: long_sum:
; CHECK: addq
; CHECK-NOT: set
; CHECK: adcq
; CHECK-NOT: set
; CHECK: adcq
; CHECK-NOT: set
; CHECK: adcq
define void @long_sum(ptr %p, ptr %q) nounwind {
  %a = load i256, ptr %p
  %b = load i256, ptr %q
  %sum = add i256 %a, %b
  store i256 %sum, ptr %p
  ret void
}

; CHECK-LABEL: long_comparison:
; CHECK: cmpq %rdx, %rdi
; CHECK-NEXT: sbbq %rcx, %rsi
; CHECK-NEXT: setl %al
define i1 @long_comparison(i128 %a, i128 %b) nounwind {
  %less = icmp slt i128 %a, %b
  ret i1 %less
}

; CHECK-LABEL: is_least:
; CHECK: cmpq $1, %rdi
; CHECK-NEXT: seto %al
define i1 @is_least(i64 %a) nounwind {
  %equal = icmp eq i64 %a, -9223372036854775808
  ret i1 %equal
}

; One comparison serves a choice and a distant carry, so the zero between them must be made without xor.
; CHECK-LABEL: distant_carry:
; CHECK: ucomisd
; CHECK-NOT: xorl
; CHECK: adcq
define i64 @distant_carry(double %x, double %y, i64 %a, i64 %b, ptr %p, <8 x i16> %words) nounwind {
  %at_least = fcmp oge double %x, %y
  %chosen = select i1 %at_least, i64 %a, i64 %b
  %cleared = insertelement <8 x i16> %words, i16 0, i32 3
  store volatile <8 x i16> %cleared, ptr %p
  store volatile i64 %chosen, ptr %p
  store volatile i64 %chosen, ptr %p
  store volatile i64 %chosen, ptr %p
  %below = fcmp ult double %x, %y
  store volatile i64 %chosen, ptr %p
  store volatile i64 %chosen, ptr %p
  store volatile i64 %chosen, ptr %p
  store volatile i64 %chosen, ptr %p
  store volatile i64 %chosen, ptr %p
  store volatile i64 %chosen, ptr %p
  %first = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %a, i64 %b)
  %partial = extractvalue { i64, i1 } %first, 0
  %carry = zext i1 %below to i64
  %second = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %partial, i64 %carry)
  %sum = extractvalue { i64, i1 } %second, 0
  ret i64 %sum
}

; The address takes the sum apart, so the carry is needed in a register too.
; CHECK-LABEL: carry_in_address:
; CHECK: setb
; CHECK: movzbl 4(
define i8 @carry_in_address(i64 %a, i64 %b, ptr %base, ptr %out) nounwind {
  %sum = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %a, i64 %b)
  %overflows = extractvalue { i64, i1 } %sum, 1
  %carry = zext i1 %overflows to i64
  %record = getelementptr i8, ptr %base, i64 %carry
  store ptr %record, ptr %out
  %field = getelementptr i8, ptr %record, i64 4
  %byte = load i8, ptr %field
  ret i8 %byte
}
