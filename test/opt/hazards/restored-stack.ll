; A dynamic alloca is gone once the stack is restored.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 7

define void @fill(ptr %p) noinline {
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 4096, i1 false)
  ret void
}

define void @clobber() noinline {
  %a = alloca [8192 x i8], align 1
  call void @llvm.memset.p0.i64(ptr %a, i8 9, i64 8192, i1 true)
  ret void
}

define void @f(ptr noalias %o, i64 %n) noinline {
  %t = alloca [4096 x i8], align 8
  %sp = call ptr @llvm.stacksave.p0()
  %v = alloca i8, i64 %n, align 8
  call void @fill(ptr %v)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %t, ptr align 8 %v, i64 4096, i1 false)
  call void @llvm.stackrestore.p0(ptr %sp)
  call void @clobber()
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %o, ptr align 8 %t, i64 4096, i1 false)
  ret void
}

define i32 @main() {
  %o = alloca [4096 x i8], align 8
  call void @f(ptr %o, i64 4096)
  %v = load i8, ptr %o, align 1
  %r = zext i8 %v to i32
  ret i32 %r
}
