; Read a statepoint's result at a type other than the one its elementtype returns.
; RUN: not %belay %s -o %t.s 2>&1 | FileCheck %s
; CHECK: .ll:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}gc.result

declare i32 @count()

define double @probe() gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i32 ()) @count, i32 0, i32 0, i32 0, i32 0)
  %result = call double @llvm.experimental.gc.result.f64(token %token)
  ret double %result
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare double @llvm.experimental.gc.result.f64(token)
