; A phi of an unrelocated value may be listed again, and is then a root like any other.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: llvm-readobj-22 --stackmap %t.o | FileCheck %s

declare void @gc_collect()

; CHECK: 3 locations
; CHECK: 5 locations
; CHECK: #5: Indirect
define void @f(ptr addrspace(1) %p) gc "statepoint-example" {
entry:
  %first = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @gc_collect, i32 0, i32 0, i32 0, i32 0)
  br label %loop
loop:
  %q = phi ptr addrspace(1) [ %p, %entry ], [ %moved, %loop ]
  %second = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @gc_collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %q) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %second, i32 0, i32 0)
  br label %loop
}
