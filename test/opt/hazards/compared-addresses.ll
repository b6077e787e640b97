; A copy has an address of its own, for a callee that compares.
; RUN: %belay --optimize --verify-each --run %s

define i32 @same(ptr %p, ptr %q) noinline {
  %c = icmp eq ptr %p, %q
  %r = zext i1 %c to i32
  ret i32 %r
}

define i32 @main() {
  %s = alloca [64 x i8], align 8
  %d = alloca [64 x i8], align 8
  call void @llvm.memset.p0.i64(ptr %s, i8 1, i64 64, i1 false)
  %r = call i32 @f(ptr %s)
  ret i32 %r
}

define i32 @f(ptr %s) noinline {
  %d = alloca [64 x i8], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %d, ptr align 8 %s, i64 64, i1 false)
  %r = call i32 @same(ptr %d, ptr %s)
  ret i32 %r
}
