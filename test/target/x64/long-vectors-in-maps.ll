; A stack map gives the whole size of a long vector in a register, and no more than 16 bytes for anything else.
; RUN: %belay -mtriple=x86_64-linux-gnu -mattr=+avx -filetype=obj %s -o %t.o
; RUN: llvm-readobj-22 --stackmap %t.o | FileCheck %s

; CHECK: #1: Register R#17, size: 32
; CHECK: live-outs: {{.*}}R#17 (32-bytes) R#18 (16-bytes)
define {<4 x double>, double} @live(<4 x double> %long, double %short) {
  call anyregcc void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 16, ptr null, i32 0, <4 x double> %long)
  %first = insertvalue {<4 x double>, double} poison, <4 x double> %long, 0
  %both = insertvalue {<4 x double>, double} %first, double %short, 1
  ret {<4 x double>, double} %both
}
