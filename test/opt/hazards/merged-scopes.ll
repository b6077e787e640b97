; Scopes that kept two allocas apart do not hold once they are one.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 5

define void @init(ptr %p) noinline {
  store i32 1, ptr %p, align 4
  ret void
}

define i32 @f(i64 %i, i64 %j) noinline {
  %s = alloca [16 x i32], align 8
  %d = alloca [16 x i32], align 8
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 64, i1 false)
  %p = getelementptr i32, ptr %s, i64 %i
  store i32 5, ptr %p, align 4, !alias.scope !0
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %d, ptr align 8 %s, i64 64, i1 false)
  %q = getelementptr i32, ptr %d, i64 %j
  %v = load i32, ptr %q, align 4, !noalias !0
  ret i32 %v
}

define i32 @main() {
  %r = call i32 @f(i64 3, i64 3)
  ret i32 %r
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
