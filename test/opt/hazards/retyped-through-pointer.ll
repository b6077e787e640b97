; A copy may be read with another type than its source was given through a pointer.
; RUN: %belay --optimize --verify-each --run %s

@one = global i64 1
@zero = global i64 0

define ptr @at(ptr %p, i64 %i) noinline {
  %q = getelementptr float, ptr %p, i64 %i
  ret ptr %q
}

define i32 @main() {
  %s = alloca [64 x float], align 4
  %t = alloca [64 x i32], align 4
  %i = load volatile i64, ptr @zero, align 4
  %j = load volatile i64, ptr @zero, align 4
  call void @llvm.lifetime.start.p0(ptr %s)
  %q = call ptr @at(ptr %s, i64 %j)
  %h = getelementptr i32, ptr %s, i64 %i
  store float 2.000000e+00, ptr %h, align 4, !tbaa !0
  store float 1.000000e+00, ptr %q, align 4, !tbaa !0
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %t, ptr align 4 %s, i64 256, i1 false)
  call void @llvm.lifetime.end.p0(ptr %s)
  %g = getelementptr i32, ptr %t, i64 %i
  %u = load i32, ptr %g, align 4, !tbaa !4
  %c = icmp ne i32 %u, 1065353216
  %r = zext i1 %c to i32
  ret i32 %r
}

declare void @exit(i32)

!0 = !{!1, !1, i64 0}
!1 = !{!"float", !2, i64 0}
!2 = !{!"char", !3, i64 0}
!3 = !{!"root"}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !2, i64 0}
