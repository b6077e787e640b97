; Undef does not become a value that may be poison.
; RUN: %belay --optimize --verify-each --run %s

@z = global i32 0

define i32 @f(i1 %c, i32 %x, i32 %m) {
e:
  %s = add nsw i32 %x, 1
  br i1 %c, label %a, label %b

a:
  store volatile i32 0, ptr @z, align 4
  br label %b

b:
  %p = phi i32 [ %s, %a ], [ undef, %e ]
  %r = or i32 %p, %m
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i1 false, i32 2147483647, i32 -1)
  %c = icmp eq i32 %r, -1
  br i1 %c, label %ok, label %bad

ok:
  ret i32 0

bad:
  store volatile i32 1, ptr @z, align 4
  ret i32 1
}
