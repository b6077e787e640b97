; A number that is copied from a constant is not reported.
; RUN: not %belay --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; RUN: not %belay --optimize --rewrite-statepoints --emit=llvm %s -o - 2>&1 | FileCheck %s
; CHECK: error: there is no telling whether

@k = constant { i64, i64 } { i64 0, i64 4096 }

declare void @sp()

define void @f(ptr addrspace(1) %r, i1 %c, ptr %out) gc "statepoint-example" {
  %a = alloca { i64, i64 }, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @k, i64 16, i1 false)
  br i1 %c, label %y, label %j

y:
  store i64 1, ptr %a, align 4
  %p = getelementptr i8, ptr %a, i64 8
  store ptr addrspace(1) %r, ptr %p, align 8
  br label %j

j:
  call void @sp()
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %a, i64 16, i1 false)
  ret void
}
