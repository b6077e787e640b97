; The optimizer sees through explicit statepoints. Those with records of their own keep them, and a plain call beside
; them stays a leaf.
; RUN: %belay -mtriple=x86_64-linux-gnu --optimize --verify-each -filetype=obj %s -o %t.o
; RUN: llvm-readobj --stackmap %t.o | FileCheck %s
; CHECK: Num Records: 1
; CHECK-NEXT: Record ID: 7
; CHECK-NEXT: 6 locations
; CHECK: #4: Constant 42

declare void @collect()
declare void @plain()

define internal i32 @answer() gc "statepoint-example" {
  ret i32 42
}

define ptr addrspace(1) @f(ptr addrspace(1) %p) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 2882400000, i32 0, ptr elementtype(i32 ()) @answer, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p) ]
  %answer = call i32 @llvm.experimental.gc.result.i32(token %t)
  %q = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  call void @plain()
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 7, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "deopt"(i32 %answer), "gc-live"(ptr addrspace(1) %q) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %u, i32 0, i32 0)
  ret ptr addrspace(1) %r
}
