; A target whose life starts on one trip only is still read on the next.
; RUN: %belay --optimize --verify-each --run %s

@p = global ptr null
@one = global i64 1
@zero = global i64 0

define void @next(ptr noalias %o) noinline {
  %p = load ptr, ptr @p, align 8
  store volatile i64 100, ptr %o, align 4
  %n = icmp eq ptr %p, null
  br i1 %n, label %a, label %b

a:
  store i64 1, ptr %o, align 4
  ret void

b:
  %v = load volatile i64, ptr %p, align 4
  %w = add i64 %v, 1
  store i64 %w, ptr %o, align 4
  ret void
}

define i64 @keep(ptr %t) noinline {
  store ptr %t, ptr @p, align 8
  %v = load i64, ptr %t, align 4
  ret i64 %v
}

define i1 @no() noinline {
  %v = load volatile i64, ptr @zero, align 4
  %c = icmp ne i64 %v, 0
  ret i1 %c
}

define i32 @main() {
e:
  %s = alloca [32 x i64], align 8
  %t = alloca [32 x i64], align 8
  br label %i

i:
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @next(ptr %s)
  %p = load volatile ptr, ptr @p, align 8
  %n = icmp eq ptr %p, null
  br i1 %n, label %b, label %m

b:
  call void @llvm.lifetime.start.p0(ptr %t)
  store volatile i64 1, ptr @one, align 4
  br label %m

m:
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %t, ptr align 8 %s, i64 256, i1 false)
  call void @llvm.lifetime.end.p0(ptr %s)
  %v = call i64 @keep(ptr %t)
  %c = icmp ult i64 %v, 3
  br i1 %c, label %i, label %x

x:
  %z = icmp ne i64 %v, 3
  %r = zext i1 %z to i32
  ret i32 %r
}

declare void @exit(i32)
