; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=asm %s -o - | FileCheck %s
; RUN: %same-text-a64 %s

; CHECK-LABEL: pair_apart:
; CHECK: ldp [[LOW:x[0-9]+]], [[HIGH:x[0-9]+]], [x0, #8]
; CHECK: stp {{x[0-9]+}}, [[HIGH]], [x0, #32]
define void @pair_apart(ptr %p) {
  %at8 = getelementptr i8, ptr %p, i64 8
  %at16 = getelementptr i8, ptr %p, i64 16
  %at32 = getelementptr i8, ptr %p, i64 32
  %at40 = getelementptr i8, ptr %p, i64 40
  %a = load i64, ptr %at8
  %sum = add i64 %a, 1
  store i64 %sum, ptr %at32
  %b = load i64, ptr %at16
  store i64 %b, ptr %at40
  ret void
}

; The store may change what the second load reads.
; CHECK-LABEL: no_pair_past_alias:
; CHECK-NOT: ldp
; CHECK: ret
define i64 @no_pair_past_alias(ptr %p, ptr %q) {
  %at8 = getelementptr i8, ptr %p, i64 8
  %a = load i64, ptr %p
  store i64 %a, ptr %q
  %b = load i64, ptr %at8
  ret i64 %b
}

; CHECK-LABEL: stepping:
; CHECK: ldrb {{w[0-9]+}}, [{{x[0-9]+}}], #1
define ptr @stepping(ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %byte = load i8, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  %is_end = icmp eq i8 %byte, 0
  br i1 %is_end, label %done, label %loop
done:
  ret ptr %next
}

; CHECK-LABEL: one_subtraction:
; CHECK: subs
; CHECK-NEXT: csel
define i64 @one_subtraction(i64 %a, i64 %b) {
  %r = call i64 @llvm.usub.sat.i64(i64 %a, i64 %b)
  ret i64 %r
}

; CHECK-LABEL: extended_already:
; CHECK: add w0, w0, w1
; CHECK-NEXT: ret
define i64 @extended_already(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  %r = zext i32 %sum to i64
  ret i64 %r
}

; CHECK-LABEL: not_extended_yet:
; CHECK: add
; CHECK-NEXT: ubfx w0, {{w[0-9]+}}, #0, #8
define i64 @not_extended_yet(i8 %a, i8 %b) {
  %sum = add i8 %a, %b
  %r = zext i8 %sum to i64
  ret i64 %r
}

; CHECK-LABEL: saturating:
; CHECK: fcvtzs w0, d0
; CHECK-NEXT: ret
define i32 @saturating(double %x) {
  %r = call i32 @llvm.fptosi.sat.i32.f64(double %x)
  ret i32 %r
}

; CHECK-LABEL: fields:
; CHECK: ld3 {[[RED:v[0-9]+]].8b, v{{[0-9]+}}.8b, [[BLUE:v[0-9]+]].8b}, [x0]
; CHECK-NEXT: uaddl v0.8h, [[RED]].8b, [[BLUE]].8b
define <8 x i16> @fields(ptr %p) {
  %all = load <24 x i8>, ptr %p, align 1
  %red = shufflevector <24 x i8> %all, <24 x i8> poison, <8 x i32> <i32 0, i32 3, i32 6, i32 9, i32 12, i32 15, i32 18, i32 21>
  %blue = shufflevector <24 x i8> %all, <24 x i8> poison, <8 x i32> <i32 2, i32 5, i32 8, i32 11, i32 14, i32 17, i32 20, i32 23>
  %wide_red = zext <8 x i8> %red to <8 x i16>
  %wide_blue = zext <8 x i8> %blue to <8 x i16>
  %sum = add <8 x i16> %wide_red, %wide_blue
  ret <8 x i16> %sum
}
