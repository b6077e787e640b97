; An empty statement that only hides a value leaves it in the register where it is, and still hides it.
; RUN: %belay -O2 -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: hidden:
; CHECK-NOT:   mov
; CHECK:       add [[X:w[0-9]+]], w2, #1
; CHECK-NEXT:  sub {{w[0-9]+}}, [[X]], #1
define void @hidden(ptr %p, i32 %unused, i32 %x) nounwind {
  %more = add i32 %x, 1
  %same = call i32 asm sideeffect "", "=r,0"(i32 %more)
  %less = sub i32 %same, 1
  store i32 %less, ptr %p
  ret void
}
