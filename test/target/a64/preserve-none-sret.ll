; As with llc, the address for a result is just the first argument.
; RUN: %belay -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; CHECK: str x21, [x20]
define preserve_nonecc void @stated(ptr sret(i64) %result, i64 %value) {
  store i64 %value, ptr %result
  ret void
}

; CHECK: str d0, [x20, #64]
define preserve_nonecc [9 x double] @hidden(double %value) {
  %result = insertvalue [9 x double] poison, double %value, 8
  ret [9 x double] %result
}
