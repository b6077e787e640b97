; The caller sees the old contents of a result that is not copied, or after an exception.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @f(
; CHECK: @llvm.memcpy
; CHECK-LABEL: @g(
; CHECK: @llvm.memcpy

declare void @fill(ptr captures(none))

declare i1 @maythrow()

define void @f(ptr noalias sret([64 x i8]) align 8 %o) {
  %s = alloca [64 x i8], align 8
  call void @fill(ptr %s)
  %c = call i1 @maythrow()
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %o, ptr align 8 %s, i64 64, i1 false)
  ret void
}

define void @g(ptr dead_on_unwind noalias sret([64 x i8]) align 8 %o, i1 %c) {
  %s = alloca [64 x i8], align 8
  call void @fill(ptr %s) nounwind
  br i1 %c, label %a, label %b

a:
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %o, ptr align 8 %s, i64 64, i1 false)
  ret void

b:
  ret void
}
