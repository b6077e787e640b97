; A tail call may pass on what came in a preserved register, which the epilogue restores.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; CHECK: pop{{q?}} %r13
; CHECK: jmp method
declare void @method(ptr swiftself)

define void @forward(ptr swiftself %self) {
  call void asm sideeffect "", "~{r13}"()
  musttail call void @method(ptr swiftself %self)
  ret void
}
