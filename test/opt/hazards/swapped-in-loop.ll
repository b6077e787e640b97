; A load is read from the source of the copy that wrote it. Round a loop that swaps two objects, that has no end.
; RUN: %belay --optimize --verify-each --run %s
; RUN: %belay --optimize --emit=llvm %s | FileCheck %s

@trips = global i64 5

; CHECK-LABEL: @sum(
; CHECK-COUNT-2: = phi i64
; CHECK-NOT: = phi
; CHECK-LABEL: @main(
define i64 @sum(i64 %n) noinline {
entry:
  %a = alloca [32 x i64]
  %b = alloca [32 x i64]
  %spare = alloca [32 x i64]
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 256, i1 false)
  call void @llvm.memset.p0.i64(ptr %b, i8 0, i64 256, i1 false)
  store i64 1, ptr %a
  store i64 10, ptr %b
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %more, %loop ]
  %first = load i64, ptr %a
  %more = add i64 %total, %first
  call void @llvm.memcpy.p0.p0.i64(ptr %spare, ptr %a, i64 256, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 256, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %spare, i64 256, i1 false)
  %next = add i64 %i, 1
  %goes_on = icmp ult i64 %next, %n
  br i1 %goes_on, label %loop, label %end

end:
  ret i64 %more
}

define i32 @main() {
  %n = load volatile i64, ptr @trips
  %total = call i64 @sum(i64 %n)
  %is_wrong = icmp ne i64 %total, 23
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
