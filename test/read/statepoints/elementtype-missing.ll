; Give a statepoint an opaque callee and no elementtype, so the callee's signature is unknown.
; RUN: not %belay %s -o %t.s 2>&1 | FileCheck %s
; CHECK: .ll:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}elementtype

declare i1 @flag()

define void @probe() gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr @flag, i32 0, i32 0, i32 0, i32 0)
  ret void
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
