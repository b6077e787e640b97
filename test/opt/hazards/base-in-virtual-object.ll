; What is loaded from an object is a base, though the object is never made.
; RUN: %run-x64 --optimize --verify-each %s %moving-gc

declare ptr addrspace(1) @gc_new(i32) "gc-leaf-function"
declare void @gc_collect()

define internal ptr addrspace(1) @new(i64 %size, i64 %header) "gc-allocator" "gc-leaf-function" {
  ret ptr addrspace(1) @cell
}

@cell = internal addrspace(1) global [2 x i64] zeroinitializer

define i32 @main() gc "statepoint-example" {
  %box = call ptr addrspace(1) @new(i64 16, i64 0)
  %first = call ptr addrspace(1) @gc_new(i32 100)
  call ptr addrspace(1) @gc_new(i32 200)
  %second = getelementptr i8, ptr addrspace(1) %first, i64 64
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  store ptr addrspace(1) %second, ptr addrspace(1) %field
  %object = load ptr addrspace(1), ptr addrspace(1) %field
  call void @gc_collect()
  %value = load i32, ptr addrspace(1) %object
  %failed = icmp ne i32 %value, 200
  %status = zext i1 %failed to i32
  ret i32 %status
}
