; An alias that cannot follow its local into the frame is refused.
; RUN: not %belay -filetype=null %s 2>&1 | FileCheck %s
; CHECK: error: an address that is computed before llvm.coro.begin

@g = global ptr null
@r = global i32 0

declare ptr @malloc(i64)

define void @smash() noinline {
  %b = alloca [512 x i8], align 1
  call void @llvm.memset.p0.i64(ptr %b, i8 7, i64 512, i1 true)
  ret void
}

define ptr @f(i64 %n) presplitcoroutine {
e:
  %a = alloca [4 x i32], align 4
  %c = icmp eq i64 %n, 1
  br i1 %c, label %x, label %y

x:
  %p1 = getelementptr i32, ptr %a, i64 1
  br label %j

y:
  %p2 = getelementptr i32, ptr %a, i64 1
  br label %j

j:
  %p = phi ptr [ %p1, %x ], [ %p2, %y ]
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %sz = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %sz)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  store i32 42, ptr %p, align 4
  %s0 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s0, label %end [
    i8 0, label %b0
    i8 1, label %end
  ]

b0:
  %v = load i32, ptr %p, align 4
  store i32 %v, ptr @r, align 4
  br label %end

end:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define i32 @main() {
  %h = call ptr @f(i64 1)
  call void @smash()
  call void @llvm.coro.resume(ptr %h)
  %v = load i32, ptr @r, align 4
  %c = icmp ne i32 %v, 42
  %z = zext i1 %c to i32
  ret i32 %z
}
