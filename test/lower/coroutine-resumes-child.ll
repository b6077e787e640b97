; Resuming a child just before a suspension is no transfer, unless the state has been saved.
; RUN: %belay --run %s
; RUN: %belay --optimize --verify-each --run %s

@g = global ptr null
@r = global i32 0

declare ptr @malloc(i64)

define void @smash() noinline {
  %b = alloca [512 x i8], align 1
  call void @llvm.memset.p0.i64(ptr %b, i8 7, i64 512, i1 true)
  ret void
}

define ptr @f(i64 %n) presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %sz = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %sz)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %s0 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s0, label %end [
    i8 0, label %b0
    i8 1, label %end
  ]

b0:
  %o = call ptr @llvm.coro.noop()
  call void @llvm.coro.resume(ptr %o)
  %s1 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s1, label %end [
    i8 0, label %b1
    i8 1, label %end
  ]

b1:
  store i32 42, ptr @r, align 4
  br label %end

end:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define i32 @main() {
  %h = call ptr @f(i64 1)
  call void @smash()
  call void @llvm.coro.resume(ptr %h)
  call void @smash()
  call void @llvm.coro.resume(ptr %h)
  %v = load i32, ptr @r, align 4
  %c = icmp ne i32 %v, 42
  %z = zext i1 %c to i32
  ret i32 %z
}
