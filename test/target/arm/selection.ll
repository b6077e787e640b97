; The instructions that ARM has for common patterns.
; RUN: %belay -O2 %s -o - | FileCheck %s
; RUN: %same-text-arm %s
target triple = "armv7-linux-gnueabihf"

; CHECK-LABEL: shifted_operand:
; CHECK:       rsb r0, r1, r0, lsl #3
; CHECK-NEXT:  bx lr
define i32 @shifted_operand(i32 %a, i32 %b) {
  %shifted = shl i32 %a, 3
  %difference = sub i32 %shifted, %b
  ret i32 %difference
}

; CHECK-LABEL: scaled_index:
; CHECK:       ldr r0, [r0, r1, lsl #2]
define i32 @scaled_index(ptr %array, i32 %index) {
  %at = getelementptr i32, ptr %array, i32 %index
  %item = load i32, ptr %at
  ret i32 %item
}

; CHECK-LABEL: counted_loop:
; CHECK:       ldr {{.*}}, [r0], #4
; CHECK-NEXT:  add
; CHECK-NEXT:  subs r1, r1, #1
; CHECK-NEXT:  bne
define i32 @counted_loop(ptr %start, i32 %count) {
entry:
  br label %loop
loop:
  %at = phi ptr [%start, %entry], [%next, %loop]
  %left = phi i32 [%count, %entry], [%fewer, %loop]
  %total = phi i32 [0, %entry], [%more, %loop]
  %fewer = add i32 %left, -1
  %next = getelementptr i32, ptr %at, i32 1
  %item = load i32, ptr %at
  %more = add i32 %total, %item
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

; CHECK-LABEL: extract_field:
; CHECK:       ubfx r0, r0, #5, #11
define i32 @extract_field(i32 %word) {
  %shifted = lshr i32 %word, 5
  %field = and i32 %shifted, 2047
  ret i32 %field
}

; CHECK-LABEL: insert_field:
; CHECK:       bfi r0, r1, #4, #12
define i32 @insert_field(i32 %word, i32 %field) {
  %kept = and i32 %word, -65521
  %shifted = shl i32 %field, 4
  %masked = and i32 %shifted, 65520
  %both = or i32 %kept, %masked
  ret i32 %both
}

; CHECK-LABEL: clamp_to_byte:
; CHECK:       usat r0, #8, r0
; CHECK-NEXT:  bx lr
define i32 @clamp_to_byte(i32 %x) {
  %positive = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %byte = call i32 @llvm.umin.i32(i32 %positive, i32 255)
  ret i32 %byte
}

; CHECK-LABEL: narrow_flag:
; CHECK:       tst r0, #1024
; CHECK-NEXT:  moveq
define i32 @narrow_flag(i16 %flags, i32 %a, i32 %b) {
  %flag = and i16 %flags, 1024
  %is_clear = icmp eq i16 %flag, 0
  %choice = select i1 %is_clear, i32 %a, i32 %b
  ret i32 %choice
}

; Both halves are chosen on one comparison.
; CHECK-LABEL: choose_pair:
; CHECK:       cmp
; CHECK-NOT:   cmp
; CHECK:       bx lr
define i64 @choose_pair(i64 %a, i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %choice = select i1 %less, i64 %a, i64 -5
  ret i64 %choice
}

; CHECK-LABEL: either:
; CHECK:       cmp r0, #1
; CHECK-NEXT:  cmpne r1, #2
; CHECK-NEXT:  moveq
define i32 @either(i32 %a, i32 %b, i32 %c, i32 %d) {
  %first = icmp eq i32 %a, 1
  %second = icmp eq i32 %b, 2
  %any = or i1 %first, %second
  %choice = select i1 %any, i32 %c, i32 %d
  ret i32 %choice
}

; CHECK-LABEL: compare_pairs:
; CHECK:       cmp r0, r2
; CHECK-NEXT:  sbcs
; CHECK-NEXT:  movlt r0, #1
define i1 @compare_pairs(i64 %a, i64 %b) {
  %less = icmp slt i64 %a, %b
  ret i1 %less
}

; CHECK-LABEL: accumulate_product:
; CHECK:       umlal r0, r1, r2, r3
; CHECK-NEXT:  bx lr
define i64 @accumulate_product(i64 %sum, i32 %a, i32 %b) {
  %wide_a = zext i32 %a to i64
  %wide_b = zext i32 %b to i64
  %product = mul i64 %wide_a, %wide_b
  %total = add i64 %sum, %product
  ret i64 %total
}

; CHECK-LABEL: checked_sum:
; CHECK:       adds r0, r0, r1
; CHECK-NEXT:  bv{{s|c}}
define i32 @checked_sum(i32 %a, i32 %b) {
  %both = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %sum = extractvalue {i32, i1} %both, 0
  %overflows = extractvalue {i32, i1} %both, 1
  br i1 %overflows, label %fail, label %done
fail:
  call void @llvm.trap()
  unreachable
done:
  ret i32 %sum
}

; CHECK-LABEL: multiply_overflows:
; CHECK:       smull
; CHECK-NEXT:  {{cmp|subs}} {{.*}}, asr #31
define i1 @multiply_overflows(i32 %a, i32 %b) {
  %both = call {i32, i1} @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %overflows = extractvalue {i32, i1} %both, 1
  ret i1 %overflows
}

; CHECK-LABEL: vector_multiply_overflows:
; CHECK:       vmull.u32
; CHECK:       vmull.u32
; CHECK:       vuzp.32
define <4 x i1> @vector_multiply_overflows(<4 x i32> %a, <4 x i32> %b) "target-features"="+neon" {
  %both = call {<4 x i32>, <4 x i1>} @llvm.umul.with.overflow.v4i32(<4 x i32> %a, <4 x i32> %b)
  %overflows = extractvalue {<4 x i32>, <4 x i1>} %both, 1
  ret <4 x i1> %overflows
}

; CHECK-LABEL: without_upper_registers:
; CHECK-NOT:   {{q[0-9]|d1[6-9]|d[23][0-9]}}
; CHECK:       vadd.f32 s
; CHECK-NOT:   {{q[0-9]|d1[6-9]|d[23][0-9]}}
; CHECK:       bx lr
define <4 x float> @without_upper_registers(<4 x float> %a, <4 x float> %b) "target-features"="+neon,-d32" {
  %sum = fadd <4 x float> %a, %b
  ret <4 x float> %sum
}

; CHECK-LABEL: remainder:
; CHECK:       bl __aeabi_idivmod
; CHECK-NEXT:  mov r0, r1
define i32 @remainder(i32 %a, i32 %b) {
  %rest = srem i32 %a, %b
  ret i32 %rest
}

; CHECK-LABEL: remainder_in_hardware:
; CHECK:       sdiv
; CHECK-NEXT:  mls
define i32 @remainder_in_hardware(i32 %a, i32 %b) "target-cpu"="cortex-a15" {
  %rest = srem i32 %a, %b
  ret i32 %rest
}

; The helper takes its double in core registers.
; CHECK-LABEL: to_long:
; CHECK:       vmov r0, r1, d0
; CHECK:       __aeabi_d2lz
define i64 @to_long(double %x) {
  %integer = fptosi double %x to i64
  ret i64 %integer
}

; CHECK-LABEL: back_filled:
; CHECK:       vmov.f32 s0, s1
define float @back_filled(float %a, double %b, float %c) {
  ret float %c
}

; CHECK-LABEL: hints:
; CHECK:       yield
; CHECK-NEXT:  isb sy
define void @hints() {
  call void @llvm.arm.hint(i32 1)
  call void @llvm.arm.isb(i32 15)
  ret void
}

declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.umin.i32(i32, i32)
declare {i32, i1} @llvm.smul.with.overflow.i32(i32, i32)
declare {<4 x i32>, <4 x i1>} @llvm.umul.with.overflow.v4i32(<4 x i32>, <4 x i32>)
declare {i32, i1} @llvm.sadd.with.overflow.i32(i32, i32)
declare void @llvm.trap()
declare void @llvm.arm.hint(i32)
declare void @llvm.arm.isb(i32)
