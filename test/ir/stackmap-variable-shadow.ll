; The shadow byte count of a stackmap is a variable by mistake.
; RUN: not %belay %s -o %t.s 2>&1 | FileCheck %s
; CHECK: .ll:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}llvm.experimental.stackmap

; Right behaviour: a message names the intrinsic.

declare void @llvm.experimental.stackmap(i64, i32, ...)

define void @f(i32 %bytes) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 %bytes)
  ret void
}
