; An alloca that is accessed both as vectors and as their lanes becomes vectors.
; RUN: %belay -mtriple=x86_64-linux-gnu --verify-each --emit=llvm %s | FileCheck %s
; RUN: %run-all %s

; CHECK-LABEL: @doubled(
; CHECK-NOT:     alloca
; CHECK-COUNT-2: insertelement <2 x double>
; CHECK:         extractelement <2 x double> %{{.*}}, i32 1
define double @doubled(double %x, double %y, double %z) {
  %point = alloca [3 x double]
  %second = getelementptr double, ptr %point, i32 1
  %third = getelementptr double, ptr %point, i32 2
  store double %x, ptr %point
  store double %y, ptr %second
  store double %z, ptr %third
  %old = load <2 x double>, ptr %point, align 8
  %new = fadd <2 x double> %old, %old
  store <2 x double> %new, ptr %point, align 8
  %a = load double, ptr %second
  %b = load double, ptr %third
  %sum = fadd double %a, %b
  ret double %sum
}

; Lanes of other sizes and types. The copy moves the vector whole.
; CHECK-LABEL: @regrouped(
; CHECK-NOT: alloca
; CHECK:     load <4 x i32>, ptr %from
define i64 @regrouped(ptr %from, <2 x float> %pair) {
  %bytes = alloca [16 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %bytes, ptr %from, i64 16, i1 false)
  store <2 x float> %pair, ptr %bytes
  %ninth = getelementptr i8, ptr %bytes, i32 9
  store i8 -1, ptr %ninth
  %old = load <4 x i32>, ptr %bytes
  %new = add <4 x i32> %old, <i32 1, i32 1, i32 1, i32 1>
  store <4 x i32> %new, ptr %bytes
  %half = getelementptr i8, ptr %bytes, i32 8
  %low = load i64, ptr %bytes
  %high = load i64, ptr %half
  %both = xor i64 %low, %high
  ret i64 %both
}

; CHECK-LABEL: @overlapping(
; CHECK: alloca
define i32 @overlapping(<4 x i32> %v) {
  %words = alloca [5 x i32]
  %second = getelementptr i32, ptr %words, i32 1
  store <4 x i32> %v, ptr %words, align 4
  store <4 x i32> %v, ptr %second, align 4
  %word = load i32, ptr %second
  ret i32 %word
}

; CHECK-LABEL: @straddling(
; CHECK: alloca
define i32 @straddling(<4 x i32> %v) {
  %words = alloca <4 x i32>
  %between = getelementptr i8, ptr %words, i32 2
  store <4 x i32> %v, ptr %words
  %word = load i32, ptr %between, align 2
  ret i32 %word
}

@source = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]

; CHECK-LABEL: @main(
define i32 @main() {
  %a = call double @doubled(double 1.0, double 2.0, double 3.0)
  %b = call i64 @regrouped(ptr @source, <2 x float> <float 1.0, float 2.0>)
  %c = call i32 @overlapping(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %d = call i32 @straddling(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  %a.wrong = fcmp une double %a, 7.0
  %b.wrong = icmp ne i64 %b, u0x400000043F80FF05
  %c.wrong = icmp ne i32 %c, 1
  %d.wrong = icmp ne i32 %d, u0x20000
  %ab = or i1 %a.wrong, %b.wrong
  %cd = or i1 %c.wrong, %d.wrong
  %wrong = or i1 %ab, %cd
  %status = zext i1 %wrong to i32
  ret i32 %status
}
