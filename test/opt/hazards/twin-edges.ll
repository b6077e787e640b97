; Two edges from one block bring a phi the same value.
; RUN: %belay --optimize --verify-each --run %s

@z = global i8 0

define i1 @f(i1 %c) noinline {
e:
  br i1 %c, label %x, label %x

x:
  %p = phi i1 [ %c, %e ], [ %c, %e ]
  ret i1 %p
}

define i1 @g(i1 %c, i1 %d) noinline {
e:
  br i1 %d, label %a, label %b

b:
  store volatile i8 0, ptr @z, align 1
  br label %x

a:
  br i1 %c, label %x, label %x

x:
  %p = phi i1 [ %c, %a ], [ %c, %a ], [ false, %b ]
  ret i1 %p
}

define i32 @main() {
  %v = load volatile i8, ptr @z, align 1
  %c = trunc i8 %v to i1
  %r = call i1 @f(i1 %c)
  %s = call i1 @g(i1 %c, i1 true)
  %o = or i1 %r, %s
  %x = zext i1 %o to i32
  ret i32 %x
}
