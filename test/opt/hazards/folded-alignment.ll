; Each of the objects that are made together has the alignment that its allocator promises.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK-COUNT-2: @new(i64 24

declare align 16 ptr addrspace(1) @new(i64, i64) "gc-allocator"="contiguous"
declare void @use(ptr addrspace(1), ptr addrspace(1))

define void @f() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new(i64 24, i64 1)
  %b = call ptr addrspace(1) @new(i64 24, i64 2)
  call void @use(ptr addrspace(1) %a, ptr addrspace(1) %b)
  ret void
}
