; A byte that is once read as an i1 keeps its other bits.
; RUN: %belay --optimize --verify-each --run %s

@src = global [3 x i64] [i64 254, i64 6, i64 7]
@dst = global [3 x i64] zeroinitializer

declare ptr @malloc(i64)

declare void @free(ptr)

define void @f(i1 %c, i1 %d) noinline {
e:
  br i1 %c, label %l, label %r

l:
  %x = call ptr @malloc(i64 24)
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr @src, i64 24, i1 false)
  br label %a

r:
  %y = call ptr @malloc(i64 24)
  store i1 %d, ptr %y, align 1
  br label %a

a:
  %o = phi ptr [ %x, %l ], [ %y, %r ]
  call void @llvm.memcpy.p0.p0.i64(ptr @dst, ptr %o, i64 24, i1 false)
  call void @free(ptr %o)
  ret void
}

define i32 @main() {
  call void @f(i1 true, i1 true)
  %v = load i64, ptr @dst, align 8
  %c = icmp ne i64 %v, 254
  %r = zext i1 %c to i32
  ret i32 %r
}
