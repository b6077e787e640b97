; As with llc, three halves are returned in registers and four are not; and on Windows too, floats go on into x87's.
; RUN: %belay -mtriple=x86_64-linux %s -o - | FileCheck %s
; RUN: %belay -mtriple=x86_64-windows %s -o - | FileCheck %s

; CHECK-LABEL: halves:
; CHECK-NOT: %xmm3
; CHECK: ret
define [4 x half] @halves() { ret [4 x half] [half 1.0, half 2.0, half 3.0, half 4.0] }

; CHECK-LABEL: floats:
; CHECK: fld
define [3 x float] @floats() { ret [3 x float] [float 1.0, float 2.0, float 3.0] }
