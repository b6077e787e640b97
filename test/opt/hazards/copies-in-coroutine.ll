; A reference that a coroutine copies through allocas of bytes is still one.
; RUN: %run-x64 --optimize --verify-each %s %moving-gc

declare ptr addrspace(1) @gc_new(i32) "gc-leaf-function"
declare void @gc_collect()
declare ptr @malloc(i64)

@status = global i32 1

define ptr @coroutine() presplitcoroutine gc "statepoint-example" {
  %a = alloca [16 x i8], align 8
  %b = alloca [16 x i8], align 8
  %c = alloca [16 x i8], align 8
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %new = call ptr addrspace(1) @gc_new(i32 200)
  store ptr addrspace(1) %new, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  call void @gc_collect()
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 16, i1 false)
  %object = load ptr addrspace(1), ptr %c
  %value = load i32, ptr addrspace(1) %object
  %failed = icmp ne i32 %value, 200
  %status = zext i1 %failed to i32
  store i32 %status, ptr @status
  call i8 @llvm.coro.suspend(token none, i1 true)
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

define i32 @main() gc "statepoint-example" {
  call ptr @coroutine()
  %status = load i32, ptr @status
  ret i32 %status
}
