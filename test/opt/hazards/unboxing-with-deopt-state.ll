; Whatever takes over a frame from its deopt state returns an object, and not its fields.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: define internal ptr addrspace(1) @make(

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"
declare void @may_invalidate()

define internal ptr addrspace(1) @make(i64 %value) noinline gc "statepoint-example" {
  call void @may_invalidate() [ "deopt"(i64 %value) ]
  %box = call ptr addrspace(1) @new(i64 16, i64 1)
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  store i64 %value, ptr addrspace(1) %field
  ret ptr addrspace(1) %box
}

define i64 @f(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @make(i64 %value)
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  %result = load i64, ptr addrspace(1) %field
  ret i64 %result
}
