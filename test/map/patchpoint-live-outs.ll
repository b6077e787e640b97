; An anyregcc patchpoint is followed by an integer-to-double conversion, so its record lists live-out registers.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=obj %s -o %t.o

; Right behaviour: only registers with a DWARF number are listed.

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

define double @f(i64 %n, double %scale) {
  call anyregcc void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 16, ptr null, i32 0)
  %d = sitofp i64 %n to double
  %r = fmul double %d, %scale
  ret double %r
}
