; A source that is copied on each trip is not done with after the first.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 2

define void @init(ptr %p) noinline {
  store i32 1, ptr %p, align 4
  ret void
}

define i32 @bump(ptr %p) noinline {
  %v = load i32, ptr %p, align 4
  %w = add i32 %v, 1
  store i32 %w, ptr %p, align 4
  ret i32 %w
}

define i32 @f(i32 %n) noinline {
e:
  %s = alloca [64 x i8], align 8
  %d = alloca [64 x i8], align 8
  call void @init(ptr %s)
  br label %l

l:
  %i = phi i32 [ 0, %e ], [ %j, %l ]
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %d, ptr align 8 %s, i64 64, i1 false)
  %r = call i32 @bump(ptr %d)
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %x

x:
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i32 5)
  ret i32 %r
}
