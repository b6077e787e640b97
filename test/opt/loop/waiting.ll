; What one trip need not wait for from the trip before.
; RUN: %belay -mtriple=x86_64-linux-gnu --verify-each --print-after=branch-selects %s | FileCheck %s --check-prefix=PLAIN
; RUN: %belay -mtriple=x86_64-linux-gnu --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; RUN: %run-all %s | FileCheck %s --check-prefix=OUT
; RUN: %run-all --optimize %s | FileCheck %s --check-prefix=OUT
; OUT: 9 -4

; PLAIN-LABEL: @wide_records(
; PLAIN-NOT: call
; PLAIN: icmp sgt i128 %most, %item
; PLAIN-NOT: call
; PLAIN: icmp slt i128 %item, %least
; PLAIN-NOT: call
; PLAIN-LABEL: @fall_back(
define void @wide_records(ptr %items, i32 %count, ptr %greatest, ptr %smallest) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %most = phi i128 [ 0, %entry ], [ %new_most, %loop ]
  %least = phi i128 [ 0, %entry ], [ %new_least, %loop ]
  %at = getelementptr inbounds i128, ptr %items, i32 %i
  %item = load i128, ptr %at, align 8
  %new_most = call i128 @llvm.smax.i128(i128 %most, i128 %item)
  %new_least = call i128 @llvm.smin.i128(i128 %item, i128 %least)
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  store i128 %new_most, ptr %greatest, align 8
  store i128 %new_least, ptr %smallest, align 8
  ret void
}

; CHECK-LABEL: @fall_back(
; CHECK: phi i32 {{.*}}[ 0, %further ]
define i32 @fall_back(ptr %links, i32 %start, i32 %limit) {
entry:
  br label %loop
loop:
  %state = phi i32 [ %start, %entry ], [ %link, %further ]
  %ends = icmp eq i32 %state, 0
  br i1 %ends, label %done, label %try
try:
  %fits = icmp slt i32 %state, %limit
  br i1 %fits, label %done, label %further
further:
  %at = getelementptr inbounds i32, ptr %links, i32 %state
  %link = load i32, ptr %at
  br label %loop
done:
  ret i32 %state
}

; CHECK-LABEL: @frozen_halves(
; CHECK: [[WHOLE:%.*]] = freeze i64 %word
; CHECK-NEXT: ret i64 [[WHOLE]]
define i64 @frozen_halves(i64 %word) {
  %low = trunc i64 %word to i32
  %shifted = lshr i64 %word, 32
  %high = trunc i64 %shifted to i32
  %frozen_low = freeze i32 %low
  %frozen_high = freeze i32 %high
  %wide_low = zext i32 %frozen_low to i64
  %wide_high = zext i32 %frozen_high to i64
  %raised = shl i64 %wide_high, 32
  %whole = or i64 %wide_low, %raised
  ret i64 %whole
}

; CHECK-LABEL: @masked_halves(
; CHECK: ret i64 %word
define i64 @masked_halves(i64 %word, ptr %out) {
  %low = trunc i64 %word to i32
  store i32 %low, ptr %out
  %wide_low = zext i32 %low to i64
  %high = and i64 %word, -4294967296
  %whole = or i64 %wide_low, %high
  ret i64 %whole
}

@items = global [5 x i128] [i128 3, i128 -4, i128 9, i128 -1, i128 8]
@format = constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %greatest = alloca i128
  %smallest = alloca i128
  call void @wide_records(ptr @items, i32 5, ptr %greatest, ptr %smallest)
  %a = load i32, ptr %greatest
  %b = load i32, ptr %smallest
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b)
  ret i32 0
}
