; A bound that is never tested may be poison, and proves nothing.
; RUN: %belay --optimize --verify-each --run %s

@sink = global i32 0
@min = global i32 -2147483648
@one = global i32 1

define i32 @f(i32 %n, i32 %m) noinline {
e:
  %g = icmp slt i32 %m, %n
  br i1 %g, label %x, label %p

p:
  %first = add nsw i32 %n, -1
  %bound = add nsw i32 %m, -1
  br label %h

h:
  %j = phi i32 [ %first, %p ], [ %j1, %l ]
  %v = load volatile i32, ptr @min, align 4
  %c = icmp sge i32 %v, %m
  br i1 %c, label %t, label %l

t:
  %o = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %v, i32 1)
  %b = extractvalue { i32, i1 } %o, 1
  br i1 %b, label %out, label %u

u:
  store volatile i32 %j, ptr @sink, align 4
  %e2 = load volatile i32, ptr @one, align 4
  %e3 = icmp eq i32 %e2, 1
  br i1 %e3, label %x, label %l

l:
  %j1 = add nsw i32 %j, 1
  %d = icmp sle i32 %j1, %bound
  br i1 %d, label %h, label %x

x:
  ret i32 1

out:
  ret i32 0
}

define i32 @main() {
  %n = load volatile i32, ptr @min, align 4
  %m = load volatile i32, ptr @min, align 4
  %r = call i32 @f(i32 %n, i32 %m)
  ret i32 %r
}
