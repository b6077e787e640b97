; RUN: %belay -mtriple=x86_64-linux-gnu -mattr=+avx2 %s -o - | FileCheck %s

; CHECK-LABEL: choose:
; CHECK: vcmp
; CHECK-NEXT: vblendvpd
define double @choose(double %a, double %b, double %c, double %d) {
  %is_less = fcmp olt double %a, %b
  %result = select i1 %is_less, double %c, double %d
  ret double %result
}

; CHECK-LABEL: reverse:
; CHECK-COUNT-3: vpshufb
define <8 x i32> @reverse(<8 x i32> %a) {
  %result = call <8 x i32> @llvm.bitreverse.v8i32(<8 x i32> %a)
  ret <8 x i32> %result
}

; CHECK-LABEL: twice:
; CHECK: vpaddd
define <8 x i32> @twice(<8 x i32> %a) {
  %result = shl <8 x i32> %a, splat (i32 1)
  ret <8 x i32> %result
}
