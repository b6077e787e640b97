; A copy may be read with another type by a callee that is inlined later.
; RUN: %belay --optimize --verify-each --run %s

@g = global [64 x i32] zeroinitializer
@keep = global ptr @with

define internal float @get(ptr readonly captures(none) %t, i64 %j) {
  %q = getelementptr float, ptr %t, i64 %j
  %v = load float, ptr %q, align 4, !tbaa !0
  ret float %v
}

define internal float @with(ptr %g, ptr %fn, i64 %j) {
  %t = alloca [64 x float], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %t, ptr align 4 %g, i64 256, i1 false)
  %v = call float %fn(ptr readonly captures(none) %t, i64 %j) memory(read)
  ret float %v
}

define float @f(ptr %g, i64 %i, i64 %j) noinline {
  %p = getelementptr i32, ptr %g, i64 %i
  store i32 1065353216, ptr %p, align 4, !tbaa !3
  %v = call float @with(ptr %g, ptr @get, i64 %j)
  store i32 0, ptr %p, align 4, !tbaa !3
  ret float %v
}

define i32 @main() {
  %v = call float @f(ptr @g, i64 3, i64 3)
  %c = fcmp une float %v, 1.000000e+00
  %r = zext i1 %c to i32
  ret i32 %r
}

!0 = !{!1, !1, i64 0}
!1 = !{!"float", !2, i64 0}
!2 = !{!"root"}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !2, i64 0}
