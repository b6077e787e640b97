; A number after an array of hidden references stays a number.
; RUN: %belay --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; RUN: %belay --optimize --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; CHECK: alloca <{ ptr addrspace(1), ptr addrspace(1), [8 x i8] }>

declare void @sp()

define void @f(ptr addrspace(1) %r, i64 %i, ptr %io) gc "statepoint-example" {
  %a = alloca { [2 x i64], double }, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %io, i64 24, i1 false)
  %p = getelementptr inbounds { [2 x i64], double }, ptr %a, i64 0, i32 0, i64 %i
  store ptr addrspace(1) %r, ptr %p, align 8
  call void @sp()
  call void @llvm.memcpy.p0.p0.i64(ptr %io, ptr %a, i64 24, i1 false)
  ret void
}
