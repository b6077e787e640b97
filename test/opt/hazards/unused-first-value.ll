; A counter's first value that is unused may be poison, and proves nothing.
; RUN: %belay --optimize --verify-each --run %s

@sink = global i32 0
@big = global i32 2147483647
@zero = global i32 0

define i32 @f(i32 %n, i32 %m) noinline {
e:
  %first = add nsw i32 %n, 1
  br label %h

h:
  %j = phi i32 [ %first, %e ], [ %j1, %l ]
  %i = phi i32 [ 0, %e ], [ %i1, %l ]
  %r = phi i32 [ 0, %e ], [ %r1, %l ]
  %v = load volatile i32, ptr @big, align 4
  %c = icmp sle i32 %v, %n
  br i1 %c, label %t, label %l

t:
  %o = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %v, i32 1)
  %b = extractvalue { i32, i1 } %o, 1
  br i1 %b, label %out, label %u

u:
  store volatile i32 %j, ptr @sink, align 4
  br label %l

l:
  %r1 = add i32 %r, 1
  %j1 = add nsw i32 %j, 1
  %i1 = add i32 %i, 1
  %d = icmp ult i32 %i1, %m
  br i1 %d, label %h, label %x

x:
  ret i32 1

out:
  ret i32 0
}

define i32 @main() {
  %n = load volatile i32, ptr @big, align 4
  %m = load volatile i32, ptr @zero, align 4
  %r = call i32 @f(i32 %n, i32 %m)
  ret i32 %r
}
