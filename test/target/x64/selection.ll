; What selection folds, and the forms that emission picks once it knows the registers.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | grep -v -e cfi_ -e '^.L' | FileCheck %s
; RUN: %same-text-x64 %s

@table = dso_local global [16 x i32] zeroinitializer

; CHECK-LABEL: scaled_address:
; CHECK-NEXT: movl 12(%rdi,%rsi,4), %eax
; CHECK-NEXT: retq
define i32 @scaled_address(ptr %p, i64 %i) {
  %j = add i64 %i, 3
  %q = getelementptr i32, ptr %p, i64 %j
  %v = load i32, ptr %q
  ret i32 %v
}

; CHECK-LABEL: indexed_global:
; CHECK-NEXT: movslq table(,%rdi,4), %rax
define i64 @indexed_global(i64 %i) {
  %q = getelementptr i32, ptr @table, i64 %i
  %v = load i32, ptr %q
  %w = sext i32 %v to i64
  ret i64 %w
}

; CHECK-LABEL: update_in_memory:
; CHECK-NEXT: orw %si, 8(%rdi)
; CHECK-NEXT: incq (%rdi)
define void @update_in_memory(ptr %p, i16 %x) {
  %q = getelementptr i8, ptr %p, i64 8
  %a = load i16, ptr %q
  %b = or i16 %x, %a
  store i16 %b, ptr %q
  %c = load i64, ptr %p
  %d = add i64 %c, 1
  store i64 %d, ptr %p
  ret void
}

; CHECK-LABEL: load_stays_before_store:
; CHECK-NEXT: movl (%rdi), %eax
; CHECK-NEXT: movl $0, (%rsi)
define i32 @load_stays_before_store(ptr %p, ptr %q, i32 %x) {
  %a = load i32, ptr %p
  store i32 0, ptr %q
  %b = xor i32 %a, %x
  ret i32 %b
}

; CHECK-LABEL: three_terms:
; CHECK-NEXT: leaq 7(%rdi,%rsi,8), %rax
define i64 @three_terms(i64 %a, i64 %b) {
  %s = shl i64 %b, 3
  %t = add i64 %a, %s
  %u = add i64 %t, 7
  ret i64 %u
}

; CHECK-LABEL: one_byte_of_a_mask:
; CHECK-NEXT: testb $4, 2(%rdi)
; CHECK-NEXT: setne %al
define i1 @one_byte_of_a_mask(ptr %p) {
  %v = load i32, ptr %p
  %m = and i32 %v, 262144
  %c = icmp ne i32 %m, 0
  ret i1 %c
}

; CHECK-LABEL: variable_bit:
; CHECK-NEXT: btq %rsi, %rdi
; CHECK-NEXT: setae %al
define i1 @variable_bit(i64 %x, i64 %n) {
  %b = shl i64 1, %n
  %m = and i64 %b, %x
  %c = icmp eq i64 %m, 0
  ret i1 %c
}

; A 32-bit operation has cleared the upper half already; an argument's is unknown.
; CHECK-LABEL: needless_extension:
; CHECK-NEXT: xorl %edx, %esi
; CHECK-NEXT: movzbl (%rdi,%rsi), %eax
define i8 @needless_extension(ptr %p, i32 %a, i32 %b) {
  %x = xor i32 %a, %b
  %i = zext i32 %x to i64
  %q = getelementptr i8, ptr %p, i64 %i
  %v = load i8, ptr %q
  ret i8 %v
}

; CHECK-LABEL: needed_extension:
; CHECK-NEXT: movl %esi, %e[[INDEX:..]]
; CHECK-NEXT: movzbl (%rdi,%r[[INDEX]]), %eax
define i8 @needed_extension(ptr %p, i32 %a) {
  %i = zext i32 %a to i64
  %q = getelementptr i8, ptr %p, i64 %i
  %v = load i8, ptr %q
  ret i8 %v
}

; CHECK-LABEL: branch_on_overflow:
; CHECK: addq
; CHECK-NEXT: jo
define i64 @branch_on_overflow(i64 %a, i64 %b) {
  %both = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %a, i64 %b)
  %sum = extractvalue { i64, i1 } %both, 0
  %overflow = extractvalue { i64, i1 } %both, 1
  br i1 %overflow, label %fail, label %done
done:
  ret i64 %sum
fail:
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: count_down:
; CHECK: decq
; CHECK-NEXT: jne
define void @count_down(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  store volatile i8 0, ptr %p
  %next = add i64 %i, -1
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The zero must not be made with xor while the flags are live.
; CHECK-LABEL: one_comparison_for_two_choices:
; CHECK: cmpq
; CHECK-NOT: {{cmp|xor}}
; CHECK: cmov
; CHECK-NOT: {{cmp|xor}}
; CHECK: cmov
define { i64, i64 } @one_comparison_for_two_choices(i64 %a, i64 %b, i64 %c) {
  %less = icmp ult i64 %a, %b
  %x = select i1 %less, i64 %c, i64 %b
  %y = select i1 %less, i64 0, i64 %a
  %first = insertvalue { i64, i64 } poison, i64 %x, 0
  %both = insertvalue { i64, i64 } %first, i64 %y, 1
  ret { i64, i64 } %both
}

; CHECK-LABEL: smaller_float:
; CHECK-NEXT: minsd %xmm1, %xmm0
define double @smaller_float(double %a, double %b) {
  %less = fcmp olt double %a, %b
  %m = select i1 %less, double %a, double %b
  ret double %m
}

; Only VEX forms may read a vector that is not aligned.
; CHECK-LABEL: unaligned_operand:
; CHECK-NEXT: movups (%rdi), %xmm1
define <4 x i32> @unaligned_operand(<4 x i32> %a, ptr %p) {
  %b = load <4 x i32>, ptr %p, align 4
  %s = add <4 x i32> %a, %b
  ret <4 x i32> %s
}

; CHECK-LABEL: unaligned_operand_with_avx:
; CHECK-NEXT: vpaddd (%rdi), %xmm0, %xmm0
define <4 x i32> @unaligned_operand_with_avx(<4 x i32> %a, ptr %p) "target-features"="+avx" {
  %b = load <4 x i32>, ptr %p, align 4
  %s = add <4 x i32> %a, %b
  ret <4 x i32> %s
}

; CHECK-LABEL: bit_manipulation:
; CHECK-NEXT: blsrq
; CHECK-NEXT: shrxq
; CHECK-NEXT: lzcntq
define i64 @bit_manipulation(i64 %a, i64 %n) "target-cpu"="x86-64-v3" {
  %less = add i64 %a, -1
  %rest = and i64 %less, %a
  %shifted = lshr i64 %rest, %n
  %zeros = call i64 @llvm.ctlz.i64(i64 %shifted, i1 false)
  ret i64 %zeros
}
