; What a statepoint lists as a base is one, however it was computed.
; RUN: %belay --optimize --verify-each --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s
; CHECK: [[BASE:%[0-9]+]] = getelementptr {{.*}} !is_base_value
; CHECK: "gc-live"(ptr addrspace(1) [[BASE]])

declare void @gc()

define ptr addrspace(1) @a(ptr addrspace(1) %top) gc "statepoint-example" {
  %o = getelementptr i8, ptr addrspace(1) %top, i64 32
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 7, i32 0, ptr elementtype(void ()) @gc, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %o) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0) ; (%o, %o)
  ret ptr addrspace(1) %r
}
