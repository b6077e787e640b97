; A stackmap records a one-element vector.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=armv7-linux-gnueabihf -filetype=obj %s -o %t.o

; Right behaviour: it is recorded like its element.

declare void @llvm.experimental.stackmap(i64, i32, ...)

define void @f(ptr %in) {
  %v = load <1 x i32>, ptr %in
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, <1 x i32> %v)
  ret void
}
