; Optimisation has left a gc.relocate of undef and, in a dead block, a gc.result whose token is poison.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=armv7-linux-gnueabihf -filetype=obj %s -o %t.o

; Right behaviour: both are harmless and the function compiles.

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare i32 @llvm.experimental.gc.result.i32(token)

declare void @work()
declare void @use(ptr addrspace(1))

define i32 @f(i1 %c) gc "statepoint-example" {
entry:
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr elementtype(void ()) @work, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) undef) ]
  %p = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  br i1 %c, label %used, label %out
used:
  call void @use(ptr addrspace(1) %p)
  br label %out
out:
  ret i32 0
dead:
  %r = call i32 @llvm.experimental.gc.result.i32(token poison)
  ret i32 %r
}
