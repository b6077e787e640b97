; The AArch64 forms that save instructions.
; RUN: %belay -O2 -mtriple=aarch64-linux-gnu -relocation-model=pic %s -o - | FileCheck %s

; CHECK-LABEL: indexed:
; CHECK:       ldrsw x0, [x0, w1, sxtw #2]
define i64 @indexed(ptr %array, i32 %index) {
  %address = getelementptr i32, ptr %array, i32 %index
  %item = load i32, ptr %address
  %wide = sext i32 %item to i64
  ret i64 %wide
}

; CHECK-LABEL: paired:
; CHECK:       ldp [[A:x[0-9]+]], [[B:x[0-9]+]], [x0]
; CHECK-NEXT:  stp [[B]], [[A]], [x1]
define void @paired(ptr %from, ptr %to) {
  %second.from = getelementptr i64, ptr %from, i64 1
  %second.to = getelementptr i64, ptr %to, i64 1
  %first = load i64, ptr %from
  %second = load i64, ptr %second.from
  store i64 %second, ptr %to
  store i64 %first, ptr %second.to
  ret void
}

; CHECK-LABEL: volatile_is_not_paired:
; CHECK-NOT:   stp
; CHECK:       ret
define void @volatile_is_not_paired(ptr %to, i64 %word) {
  %second = getelementptr i64, ptr %to, i64 1
  store volatile i64 %word, ptr %to
  store volatile i64 %word, ptr %second
  ret void
}

; CHECK-LABEL: multiply_add:
; CHECK:       smaddl x0, w0, w1, x2
define i64 @multiply_add(i32 %a, i32 %b, i64 %c) {
  %wide.a = sext i32 %a to i64
  %wide.b = sext i32 %b to i64
  %product = mul i64 %wide.a, %wide.b
  %sum = add i64 %product, %c
  ret i64 %sum
}

; CHECK-LABEL: bit_field:
; CHECK:       ubfx w0, w0, #7, #5
define i32 @bit_field(i32 %word) {
  %shifted = lshr i32 %word, 7
  %field = and i32 %shifted, 31
  ret i32 %field
}

; CHECK-LABEL: both:
; CHECK:       cmp w0, w1
; CHECK-NEXT:  ccmp w2, #3, #0, lt
; CHECK-NEXT:  csinc w0, w0, w1, eq
define i32 @both(i32 %a, i32 %b, i32 %c) {
  %less = icmp slt i32 %a, %b
  %three = icmp eq i32 %c, 3
  %both = and i1 %less, %three
  %more = add i32 %b, 1
  %chosen = select i1 %both, i32 %a, i32 %more
  ret i32 %chosen
}

; CHECK-LABEL: high_halves:
; CHECK:       umull {{v[0-9]+}}.2d
; CHECK:       umull2 {{v[0-9]+}}.2d
; CHECK:       uzp2
define <4 x i1> @high_halves(<4 x i32> %a, <4 x i32> %b) {
  %both = call { <4 x i32>, <4 x i1> } @llvm.umul.with.overflow.v4i32(<4 x i32> %a, <4 x i32> %b)
  %overflows = extractvalue { <4 x i32>, <4 x i1> } %both, 1
  ret <4 x i1> %overflows
}

; CHECK-LABEL: spin:
; CHECK:       isb #15
; CHECK-NEXT:  hint #1
; CHECK-NEXT:  dmb #9
define void @spin() {
  call void @llvm.aarch64.isb(i32 15)
  call void @llvm.aarch64.hint(i32 1)
  fence acquire
  ret void
}
