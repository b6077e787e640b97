; RUN: %belay -mtriple=x86_64-linux-gnu --emit=dag %s | FileCheck %s

declare void @use(ptr)
declare i1 @again()

; CHECK-LABEL: dag @one_after_another
; CHECK-NEXT: slot2: 64 bytes, align 16
; CHECK-NEXT: slot3: 4 bytes
; CHECK-NEXT: b0:
define void @one_after_another() {
  %small = alloca [8 x i8], align 16
  %large = alloca [64 x i8]
  %throughout = alloca i32
  call void @llvm.lifetime.start.p0(ptr %throughout)
  call void @llvm.lifetime.start.p0(ptr %small)
  call void @use(ptr %small)
  call void @llvm.lifetime.end.p0(ptr %small)
  call void @llvm.lifetime.start.p0(ptr %large)
  call void @use(ptr %large)
  call void @llvm.lifetime.end.p0(ptr %large)
  call void @use(ptr %throughout)
  ret void
}

; %late lives round the loop, into the next life of %early.
; CHECK-LABEL: dag @round_a_loop
; CHECK-NEXT: slot2: 8 bytes
; CHECK-NEXT: slot3: 8 bytes
define void @round_a_loop() {
  %early = alloca i64
  %late = alloca i64
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %early)
  call void @use(ptr %early)
  call void @llvm.lifetime.end.p0(ptr %early)
  br label %latch
latch:
  call void @llvm.lifetime.start.p0(ptr %late)
  call void @use(ptr %late)
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}
