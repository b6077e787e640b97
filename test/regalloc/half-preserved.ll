; On AArch64 a call keeps only the low halves of v8 to v15, so a whole vector gains nothing by being in one. What
; clobbers no vector register keeps them all whole.

; RUN: %belay --check -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

declare void @callee()

; CHECK-LABEL: across_call:
; CHECK-NOT:   {{[dqv](8|9|1[0-5])}}
; CHECK:       ret
define <4 x i32> @across_call(<4 x i32> %a, ptr %p) {
  %b = load volatile <4 x i32>, ptr %p
  call void @callee()
  %sum = add <4 x i32> %a, %b
  ret <4 x i32> %sum
}

; CHECK-LABEL: across_assembly:
; CHECK:       ldr q8,
; CHECK-NOT:   {{q[0-9]+}}, [sp
; CHECK:       str q8, [x0
define void @across_assembly(ptr %p) {
  %many = load volatile <112 x i32>, ptr %p
  call void asm sideeffect "", ""()
  store volatile <112 x i32> %many, ptr %p
  ret void
}
