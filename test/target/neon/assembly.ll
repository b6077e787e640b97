; ARMv7 holds a vector of i64 in core registers, but inline assembly gets it in a vector register.
; RUN: %belay -mtriple=armv7-linux-gnueabihf -mattr=+neon -filetype=asm %s -o - | FileCheck %s

; CHECK-LABEL: interleaved:
; CHECK: vzip.32 d16, d17
define void @interleaved(ptr %p) {
  %before = load <2 x i64>, ptr %p
  %after = call <2 x i64> asm "vzip.32 ${0:e}, ${0:f}", "=w,0"(<2 x i64> %before)
  store <2 x i64> %after, ptr %p
  ret void
}
