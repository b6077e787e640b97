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

; CHECK-LABEL: @least(
; CHECK-NOT: select
; CHECK: @llvm.smin
define i32 @least(ptr %a, ptr %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %is_less = icmp slt i32 %y, %x
  %chosen = select i1 %is_less, ptr %b, ptr %a
  %result = load i32, ptr %chosen
  ret i32 %result
}

; CHECK-LABEL: @least_and_sum(
; CHECK: @llvm.umin(i8
define i32 @least_and_sum(i8 %a, i8 %b, ptr %out) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %sum = add i32 %x, %y
  store i32 %sum, ptr %out
  %is_less = icmp ult i8 %a, %b
  %result = select i1 %is_less, i32 %x, i32 %y
  ret i32 %result
}

; CHECK-LABEL: @ordering(
; CHECK-NOT: scmp
; CHECK: icmp slt i32 %{{.*}}, %
define void @ordering(i32 %a, i32 %b) {
entry:
  %order = call i8 @llvm.scmp.i8.i32(i32 %a, i32 %b)
  switch i8 %order, label %done [ i8 -1, label %less
                                  i8 1, label %greater ]
less:
  call void @use(i32 %a)
  br label %done
greater:
  call void @use(i32 %b)
  call void @use(i32 %b)
  br label %done
done:
  ret void
}

@blanks = private constant [3 x i8] c" \09\00"
declare ptr @strchr(ptr, i32)

; CHECK-LABEL: @is_blank(
; CHECK-NOT: call
; CHECK: ret
define i1 @is_blank(i32 %c) {
  %found = call ptr @strchr(ptr @blanks, i32 %c)
  %result = icmp ne ptr %found, null
  ret i1 %result
}

; CHECK-LABEL: @count_digit(
; CHECK: icmp ult i8 %{{.*}}, 10
; CHECK-NOT: icmp
; CHECK: ret
define i32 @count_digit(i8 %c, i32 %count, i32 %more) {
  %is_high = icmp sgt i8 %c, 47
  %is_low = icmp slt i8 %c, 58
  %inner = select i1 %is_low, i32 %more, i32 %count
  %result = select i1 %is_high, i32 %inner, i32 %count
  ret i32 %result
}

; CHECK-LABEL: @one_stride(
; CHECK: sext
; CHECK-NOT: zext
; CHECK: ret
define void @one_stride(i32 %width, ptr %out) {
entry:
  %first = sext i32 %width to i64
  store volatile i64 %first, ptr %out
  %is_positive = icmp sgt i32 %width, 0
  br i1 %is_positive, label %body, label %done
body:
  %second = sext i32 %width to i64
  store volatile i64 %second, ptr %out
  br label %done
done:
  ret void
}
