; A copy from an object that moves to the stack is no tail call.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @f(
; CHECK: alloca
; CHECK-NOT: tail call

@zero = global i64 0
@dst = global [32 x i64] zeroinitializer

declare ptr @calloc(i64, i64)

declare void @free(ptr)

define void @f(i64 %i, ptr %d) noinline {
  %x = tail call ptr @calloc(i64 256, i64 1)
  %e = getelementptr i64, ptr %x, i64 %i
  store i64 7, ptr %e, align 8
  tail call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %x, i64 256, i1 false)
  tail call void @free(ptr %x)
  ret void
}

define i32 @main() {
  %i = load volatile i64, ptr @zero, align 8
  call void @f(i64 %i, ptr @dst)
  %v = load i64, ptr @dst, align 8
  %c = icmp ne i64 %v, 7
  %r = zext i1 %c to i32
  ret i32 %r
}
