; An alloca that holds references is reported after its lifetime too, so the store that clears it stays.
; RUN: %run-x64 --optimize --verify-each %s %moving-gc

declare ptr addrspace(1) @gc_new(i32) "gc-leaf-function"
declare void @gc_collect()

define void @find(ptr addrspace(1) %array, ptr %found) noinline "gc-leaf-function" {
  %element = getelementptr i32, ptr addrspace(1) %array, i64 2
  store ptr addrspace(1) %element, ptr %found
  ret void
}

define i32 @main() gc "statepoint-example" {
  %found = alloca ptr addrspace(1)
  %array = call ptr addrspace(1) @gc_new(i32 100)
  call void @llvm.lifetime.start.p0(ptr %found)
  call void @find(ptr addrspace(1) %array, ptr %found)
  %element = load ptr addrspace(1), ptr %found
  %value = load i32, ptr addrspace(1) %element
  store ptr addrspace(1) null, ptr %found
  call void @llvm.lifetime.end.p0(ptr %found)
  call void @gc_collect()
  %status = sub i32 %value, 102
  ret i32 %status
}
