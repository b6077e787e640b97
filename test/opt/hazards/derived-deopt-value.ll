; A derived pointer in deopt state keeps the base that its statepoint gave it.
; RUN: %belay --optimize --verify-each --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s
; CHECK: [[DERIVED:%[0-9]+]] = getelementptr i8, ptr addrspace(1) %b
; CHECK: "deopt"(ptr addrspace(1) [[DERIVED]])

declare void @gc()

define ptr addrspace(1) @a(ptr addrspace(1) %b, ptr addrspace(1) %d) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 7, i32 0, ptr elementtype(void ()) @gc, i32 0, i32 0, i32 0, i32 0) [ "deopt"(ptr addrspace(1) %d), "gc-live"(ptr addrspace(1) %b, ptr addrspace(1) %d) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1) ; (%b, %d)
  ret ptr addrspace(1) %r
}
