; What one trip has copied out of a temporary outlasts the later ones.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 2

define void @make(ptr %p, i32 %i) noinline {
  store i32 %i, ptr %p, align 4
  ret void
}

define i32 @get(ptr %p) noinline {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @f(i32 %n, i32 %k) noinline {
e:
  %s = alloca [400 x i8], align 8
  %d = alloca [400 x i8], align 8
  br label %l

l:
  %i = phi i32 [ 0, %e ], [ %j, %t ]
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @make(ptr %s, i32 %i)
  %w = icmp eq i32 %i, %k
  br i1 %w, label %m, label %t

m:
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %d, ptr align 8 %s, i64 400, i1 false)
  br label %t

t:
  call void @llvm.lifetime.end.p0(ptr %s)
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %l, label %x

x:
  %r = call i32 @get(ptr %d)
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @f(i32 9, i32 2)
  ret i32 %r
}
