; A call with an unknown bundle may read any memory.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: store i32 1
; CHECK: store i32 2

@a = global i32 0

declare void @pure() nounwind willreturn memory(none)

define void @b() {
  store i32 1, ptr @a, align 4
  call void @pure() [ "foo"(ptr @a) ]
  store i32 2, ptr @a, align 4
  ret void
}
