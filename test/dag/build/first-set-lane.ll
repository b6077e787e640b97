; The least or greatest of lane numbers narrower than bytes is found without taking the mask apart.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=asm %s -o - | FileCheck %s
; RUN: %run-all %s

; CHECK-LABEL: first_zero:
; CHECK-NOT:   cmov
; CHECK:       pminub
define i4 @first_zero(ptr %text) {
  %bytes = load <16 x i8>, ptr %text, align 1
  %is_zero = icmp eq <16 x i8> %bytes, zeroinitializer
  %places = select <16 x i1> %is_zero, <16 x i4> <i4 0, i4 1, i4 2, i4 3, i4 4, i4 5, i4 6, i4 7, i4 8, i4 9, i4 10, i4 11,
                                                  i4 12, i4 13, i4 14, i4 15>, <16 x i4> splat (i4 15)
  %first = call i4 @llvm.vector.reduce.umin.v16i4(<16 x i4> %places)
  ret i4 %first
}

define i2 @last_zero(ptr %words) {
  %all = load <4 x i32>, ptr %words, align 1
  %is_zero = icmp eq <4 x i32> %all, zeroinitializer
  %places = select <4 x i1> %is_zero, <4 x i2> <i2 0, i2 1, i2 2, i2 3>, <4 x i2> zeroinitializer
  %last = call i2 @llvm.vector.reduce.umax.v4i2(<4 x i2> %places)
  ret i2 %last
}

@text = global [16 x i8] c"ten bytes.\00ab\00cd"
@words = global [4 x i32] [i32 0, i32 1, i32 0, i32 1]

define i32 @main() {
  %first = call i4 @first_zero(ptr @text)
  %last = call i2 @last_zero(ptr @words)
  %first.wrong = icmp ne i4 %first, 10
  %last.wrong = icmp ne i2 %last, 2
  %wrong = or i1 %first.wrong, %last.wrong
  %status = zext i1 %wrong to i32
  ret i32 %status
}
