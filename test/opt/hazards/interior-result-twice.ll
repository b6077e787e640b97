; A leaf may give an interior pointer to a caller that soon drops it, so two such calls are not one across a safepoint.
; RUN: %run-x64 --optimize --verify-each %s %moving-gc

declare ptr addrspace(1) @gc_new(i32) "gc-leaf-function"
declare void @gc_collect()

define ptr addrspace(1) @element(ptr addrspace(1) %array, i64 %index) noinline "gc-leaf-function" {
  %address = getelementptr i32, ptr addrspace(1) %array, i64 %index
  ret ptr addrspace(1) %address
}

define i32 @main() gc "statepoint-example" {
  %array = call ptr addrspace(1) @gc_new(i32 100)
  %before = call ptr addrspace(1) @element(ptr addrspace(1) %array, i64 3)
  store i32 200, ptr addrspace(1) %before
  call void @gc_collect()
  %object = call ptr addrspace(1) @element(ptr addrspace(1) %array, i64 3)
  %value = load i32, ptr addrspace(1) %object
  %status = sub i32 %value, 200
  ret i32 %status
}
