; A field that never changes once it is set is not the zero that its object started with.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: [[LENGTH:%[a-z0-9]+]] = load i64
; CHECK: ret i64 [[LENGTH]]

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"
declare void @construct(ptr addrspace(1))

define i64 @f() gc "statepoint-example" {
  %string = call ptr addrspace(1) @new(i64 24, i64 1)
  call void @construct(ptr addrspace(1) %string)
  %field = getelementptr i8, ptr addrspace(1) %string, i64 8
  %length = load i64, ptr addrspace(1) %field, !invariant.load !{}
  ret i64 %length
}
