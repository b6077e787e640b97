; Whether an unsigned product with a constant overflows is a comparison of the other factor.
; RUN: %belay --optimize --verify-each --emit=llvm %s | FileCheck %s

; CHECK-LABEL: @bytes_for(
; CHECK-DAG: icmp ugt i16 %count, 2730
; CHECK-DAG: mul i16 %count, 24
define { i16, i1 } @bytes_for(i16 %count) {
  %pair = call { i16, i1 } @llvm.umul.with.overflow.i16(i16 24, i16 %count)
  ret { i16, i1 } %pair
}
