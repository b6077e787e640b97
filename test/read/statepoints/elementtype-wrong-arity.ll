; Pass a statepoint fewer call arguments than its elementtype takes.
; RUN: not %belay %s -o %t.s 2>&1 | FileCheck %s
; CHECK: .ll:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}arg

declare void @two(i32, i32)

define void @probe() gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (i32, i32)) @two, i32 1, i32 0, i32 5, i32 0, i32 0)
  ret void
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
