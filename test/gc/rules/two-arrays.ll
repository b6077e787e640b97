; An index that may be into either of two arrays is refused.
; RUN: not %belay --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; RUN: not %belay --optimize --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; CHECK: error: there is no telling which array

declare void @sp()

define ptr addrspace(1) @f(ptr addrspace(1) %r, i1 %c, i64 %i) gc "statepoint-example" {
  %a = alloca { [2 x ptr addrspace(1)], [2 x i64] }, align 8
  %q = getelementptr { [2 x ptr addrspace(1)], [2 x i64] }, ptr %a, i64 0, i32 1, i64 %i
  %p = getelementptr { [2 x ptr addrspace(1)], [2 x i64] }, ptr %a, i64 0, i32 0, i64 %i
  %s = select i1 %c, ptr %p, ptr %q
  store ptr addrspace(1) %r, ptr %s, align 8
  call void @sp()
  %v = load ptr addrspace(1), ptr %s, align 8
  ret ptr addrspace(1) %v
}
