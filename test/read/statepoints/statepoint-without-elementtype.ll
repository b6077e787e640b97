; A front end written before opaque pointers leaves elementtype off the callee of a statepoint.
; RUN: not %belay %s -o %t.s 2>&1 | FileCheck %s
; CHECK: .ll:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}elementtype

; Right behaviour: a message names the missing attribute.

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)

declare void @work()

define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr @work, i32 0, i32 0, i32 0, i32 0)
  ret void
}
