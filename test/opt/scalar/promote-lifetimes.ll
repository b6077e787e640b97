; What an alloca held before its life started again is not carried round a loop.
; RUN: %belay -mtriple=x86_64-linux-gnu --verify-each --emit=llvm %s | FileCheck %s

declare i1 @poll(ptr)
declare i64 @take()

; CHECK-LABEL: loop:
; CHECK-NOT:   phi
; CHECK:       call i1 @poll
define void @drain(ptr %out) {
entry:
  %option = alloca { i64, i64 }
  %payload = getelementptr i64, ptr %option, i32 1
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %option)
  store i64 0, ptr %option
  %is_ready = call i1 @poll(ptr %out)
  br i1 %is_ready, label %some, label %join
some:
  %value = call i64 @take()
  store i64 1, ptr %option
  store i64 %value, ptr %payload
  br label %join
join:
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %option, i64 16, i1 false)
  call void @llvm.lifetime.end.p0(ptr %option)
  br label %loop
}
