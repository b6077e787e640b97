; A phi that is marked as a base stays one.
; RUN: %belay --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; RUN: %belay --optimize --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; CHECK: %s = phi
; CHECK: "gc-live"(ptr addrspace(1) %s)

declare void @sp()

define ptr addrspace(1) @f(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "statepoint-example" {
  %u = getelementptr i8, ptr addrspace(1) %a, i64 16
  br i1 %c, label %y, label %j

y:
  br label %j

j:
  %s = phi ptr addrspace(1) [ %u, %0 ], [ %b, %y ], !is_base_value !0
  call void @sp()
  ret ptr addrspace(1) %s
}

!0 = !{}
