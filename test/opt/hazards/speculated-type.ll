; A load that is speculated loses its type.
; RUN: %belay --optimize --verify-each --run %s

@g = global i32 0
@pp = global ptr @g
@zero = global i32 0
@sink = global i32 0

define i32 @f(ptr align 4 dereferenceable(4) %p, ptr %q, i32 %m, ptr noalias %a) noinline {
e:
  store i32 2, ptr %q, align 4, !tbaa !0
  br label %h

h:
  %i = phi i32 [ 0, %e ], [ %i1, %l ]
  %s = phi i32 [ 0, %e ], [ %s1, %l ]
  %c = icmp eq i32 %i, 77
  br i1 %c, label %t, label %l

t:
  %v = load i32, ptr %p, align 4, !tbaa !3
  %w = udiv i32 %v, %m
  br label %l

l:
  %k = phi i32 [ %w, %t ], [ 0, %h ]
  %s1 = add i32 %s, %k
  %i1 = add i32 %i, 1
  %d = icmp ult i32 %i1, %m
  br i1 %d, label %h, label %x

x:
  %z = load i32, ptr %p, align 4, !tbaa !0
  store i32 3, ptr %q, align 4, !tbaa !0
  %r = add i32 %z, %s1
  ret i32 %r
}

define i32 @main() {
  %p = load volatile ptr, ptr @pp, align 8
  %q = load volatile ptr, ptr @pp, align 8
  %m = load volatile i32, ptr @zero, align 4
  %r = call i32 @f(ptr %p, ptr %q, i32 %m, ptr @sink)
  %x = sub i32 %r, 2
  ret i32 %x
}

!0 = !{!1, !1, i64 0}
!1 = !{!"b", !2, i64 0}
!2 = !{!"root"}
!3 = !{!4, !4, i64 0}
!4 = !{!"a", !2, i64 0}
