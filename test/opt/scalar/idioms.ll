; What front ends write in hot loops, and what it must become for those to be quick.
; RUN: %belay --optimize --verify-each -mtriple=x86_64-linux-gnu --emit=llvm %s -o - | FileCheck %s

; CHECK-LABEL: @clamp(
; CHECK-NOT: alloca
; CHECK: @llvm.smax
; CHECK: @llvm.smin
define i32 @clamp(i32 %x) {
  %value = alloca i32
  %low = alloca i32
  %high = alloca i32
  store i32 %x, ptr %value
  store i32 0, ptr %low
  store i32 255, ptr %high
  %is_low = icmp slt i32 %x, 0
  %raised = select i1 %is_low, ptr %low, ptr %value
  %is_high = icmp sgt i32 %x, 255
  %chosen = select i1 %is_high, ptr %high, ptr %raised
  %result = load i32, ptr %chosen
  ret i32 %result
}

declare double @sqrt(double)

; CHECK-LABEL: @length(
; CHECK: @llvm.sqrt
define double @length(double %x, double %y) {
  %first = call double @llvm.powi.f64.i32(double %x, i32 2)
  %sum = call double @llvm.fmuladd.f64(double %y, double %y, double %first)
  %root = call double @sqrt(double %sum)
  ret double %root
}

; CHECK-LABEL: @may_set_errno(
; CHECK: call double @sqrt(
define double @may_set_errno(double %x, double %y) {
  %product = fmul double %x, %y
  %root = call double @sqrt(double %product)
  ret double %root
}

; CHECK-LABEL: @child(
; CHECK: select
; CHECK: load
; CHECK-NEXT: ret
define ptr @child(ptr %node, i1 %goes_left) {
entry:
  br i1 %goes_left, label %left, label %right
left:
  %left_field = getelementptr i8, ptr %node, i64 16
  %left_child = load ptr, ptr %left_field
  br label %join
right:
  %right_field = getelementptr i8, ptr %node, i64 24
  %right_child = load ptr, ptr %right_field
  br label %join
join:
  %child = phi ptr [ %left_child, %left ], [ %right_child, %right ]
  ret ptr %child
}

declare void @use(i32)

; CHECK-LABEL: @letter(
; CHECK: icmp ult i8 %{{.*}}, 26
; CHECK-NOT: icmp
define void @letter(i8 %c) {
entry:
  %is_high = icmp sgt i8 %c, 96
  br i1 %is_high, label %high, label %done
high:
  %wide = zext i8 %c to i32
  %is_letter = icmp slt i8 %c, 123
  br i1 %is_letter, label %letter, label %done
letter:
  call void @use(i32 %wide)
  br label %done
done:
  ret void
}
