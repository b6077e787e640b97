; The bits of a local's address stay true from one trip to the next.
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
  %a = alloca [64 x i32], align 4
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %sz = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %sz)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %i = ptrtoint ptr %a to i64
  br label %loop

loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 42, ptr %a, align 4
  %q = inttoptr i64 %i to ptr
  %v = load volatile i32, ptr %q, align 4
  store i32 %v, ptr @r, align 4
  call void @llvm.lifetime.end.p0(ptr %a)
  %s0 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s0, label %end [
    i8 0, label %b0
    i8 1, label %end
  ]

b0:
  br label %loop

dead:                                             ; No predecessors!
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
