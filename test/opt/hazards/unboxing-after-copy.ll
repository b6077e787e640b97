; Fields that a copy has filled reach the callee.
; RUN: %belay --optimize --verify-each --run %s

@src = global [3 x i64] [i64 5, i64 6, i64 7]

declare ptr @calloc(i64, i64)

define ptr addrspace(1) @new(i64 %n, i64 %h) noinline "gc-allocator" gc "statepoint-example" {
  %p = call ptr @calloc(i64 %n, i64 1)
  store i64 %h, ptr %p, align 8
  %r = addrspacecast ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

define internal i64 @get(ptr addrspace(1) %o) noinline gc "statepoint-example" {
  %f = getelementptr i8, ptr addrspace(1) %o, i64 8
  %v = load i64, ptr addrspace(1) %f, align 8
  ret i64 %v
}

define i32 @main() gc "statepoint-example" {
  %o = call ptr addrspace(1) @new(i64 32, i64 1)
  %f = getelementptr i8, ptr addrspace(1) %o, i64 8
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %f, ptr @src, i64 24, i1 false)
  %v = call i64 @get(ptr addrspace(1) %o)
  %c = icmp ne i64 %v, 5
  %r = zext i1 %c to i32
  ret i32 %r
}
