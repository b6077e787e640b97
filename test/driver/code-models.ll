; Variables, constants, tables and calls under each code model.
; RUN: %run-all -code-model=tiny %s | FileCheck %s
; RUN: %run-all -code-model=medium %s | FileCheck %s
; RUN: %run-all -code-model=large %s | FileCheck %s
; RUN: %run-all -code-model=large -relocation-model=static -no-pie %s | FileCheck %s
; RUN: %belay -mtriple=aarch64-linux-gnu -code-model=large %s -o - | tee %t.s | FileCheck %s --check-prefix=A64 --implicit-check-not=adrp
; RUN: aarch64-linux-gnu-as %t.s -o %t.o
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=large %s -o - | FileCheck %s --check-prefix=X64
; RUN: %run-x64 -code-model=medium -relocation-model=static -no-pie %s | FileCheck %s

; X64: movabs{{q?}} $small,
; X64: movabs{{q?}} $printf,
; X64: .section .lbss,"awl",@nobits
; CHECK: 7 2.5 30
; A64: movz [[ADDRESS:x[0-9]+]], #:abs_g0_nc:small
; A64: movk [[ADDRESS]], #:abs_g3:small

@format = private constant [10 x i8] c"%d %g %d\0A\00"
@small = dso_local global i32 3
@large = dso_local global [100000 x i8] zeroinitializer
@scale = dso_local global double 1.125

declare i32 @printf(ptr, ...)

define dso_local i32 @main(i32 %count) {
  %three = load volatile i32, ptr @small
  %last = getelementptr i8, ptr @large, i64 99996
  store volatile i32 4, ptr %last
  %four = load volatile i32, ptr %last
  %seven = add i32 %three, %four
  %scale = load volatile double, ptr @scale
  %sum = fadd double %scale, 1.375
  switch i32 %three, label %print [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e]
a:
  br label %print
b:
  br label %print
c:
  br label %print
d:
  br label %print
e:
  br label %print
print:
  %chosen = phi i32 [0, %0], [1, %a], [10, %b], [20, %c], [30, %d], [40, %e]
  call i32 (ptr, ...) @printf(ptr @format, i32 %seven, double %sum, i32 %chosen)
  ret i32 0
}
