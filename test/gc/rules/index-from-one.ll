; A number before an array that is indexed from 1 stays a number.
; RUN: %belay --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; RUN: %belay --optimize --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; CHECK: alloca { i64, [4 x ptr addrspace(1)] }

declare void @sp()

define void @f(ptr addrspace(1) %r, i64 %i, ptr %io) gc "statepoint-example" {
  %a = alloca { i64, [4 x ptr addrspace(1)] }, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %io, i64 40, i1 false)
  %j = add nsw i64 %i, -1
  %p = getelementptr inbounds { i64, [4 x ptr addrspace(1)] }, ptr %a, i64 0, i32 1, i64 %j
  store ptr addrspace(1) %r, ptr %p, align 8
  call void @sp()
  call void @llvm.memcpy.p0.p0.i64(ptr %io, ptr %a, i64 40, i1 false)
  ret void
}
