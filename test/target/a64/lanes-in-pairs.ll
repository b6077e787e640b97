; A vector that is passed as 64-bit lanes starts at an even register or a multiple of 16, as a wide integer does.
; RUN: %belay -O2 -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: in_registers:
; CHECK: mov x0, x6
define i64 @in_registers(i64 %first, <4 x i33> %lanes, i64 %after) {
  ret i64 %after
}

; CHECK-LABEL: on_the_stack:
; CHECK: ldr x0, [sp, #48]
define i64 @on_the_stack([8 x i64] %registers, i64 %first, <4 x i33> %lanes, i64 %after) {
  ret i64 %after
}
