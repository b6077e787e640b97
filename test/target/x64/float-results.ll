; As with llc, fastcc and tailcc return a third float in %xmm2, where C puts it on the x87 stack.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: fast:
; CHECK-NOT: fld
; CHECK: movss 8(%rdi), %xmm2
; CHECK-NOT: fld
; CHECK-LABEL: plain:
; CHECK: flds
define fastcc [3 x float] @fast(ptr %p) {
  %floats = load [3 x float], ptr %p
  ret [3 x float] %floats
}

define [3 x float] @plain(ptr %p) {
  %floats = load [3 x float], ptr %p
  ret [3 x float] %floats
}
