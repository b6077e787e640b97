; An expression stays on the x87's stack, takes its leaves from memory, and never overflows the eight places.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=asm %s -o - | FileCheck %s
; RUN: %run-x64 %s

; CHECK-LABEL: accumulate:
; CHECK:      fldt (%rdi)
; CHECK-NEXT: fldl (%rsi)
; CHECK-NEXT: fildll (%rdx)
; CHECK-NEXT: fdivrp
; CHECK-NEXT: faddp
; CHECK-NEXT: fstpt (%rdi)
define void @accumulate(ptr %sum, ptr %real, ptr %count) {
  %old = load x86_fp80, ptr %sum
  %r = load double, ptr %real
  %n = load i64, ptr %count
  %wide.r = fpext double %r to x86_fp80
  %wide.n = sitofp i64 %n to x86_fp80
  %share = fdiv x86_fp80 %wide.r, %wide.n
  %new = fadd x86_fp80 %old, %share
  store x86_fp80 %new, ptr %sum
  ret void
}

; The load is not moved past the store. The result is read back in the pieces in which it was written.
; CHECK-LABEL: take_and_square:
; CHECK:      fstpt
; CHECK-NEXT: movq
; CHECK-NEXT: pinsrw
define x86_fp80 @take_and_square(ptr %at) {
  %old = load x86_fp80, ptr %at
  %more = fadd x86_fp80 %old, 0xK3FFF8000000000000000
  store x86_fp80 0xK00000000000000000000, ptr %at
  %twice = fadd x86_fp80 %more, 0xK3FFF8000000000000000
  %square = fmul x86_fp80 %twice, %twice
  ret x86_fp80 %square
}

; 2 - (2.25 - (2.5 - ... (4 - 4.5))), times x.
define x86_fp80 @nested(x86_fp80 %x) {
  %v0 = fmul x86_fp80 %x, 0xK40008000000000000000
  %v1 = fmul x86_fp80 %x, 0xK40009000000000000000
  %v2 = fmul x86_fp80 %x, 0xK4000A000000000000000
  %v3 = fmul x86_fp80 %x, 0xK4000B000000000000000
  %v4 = fmul x86_fp80 %x, 0xK4000C000000000000000
  %v5 = fmul x86_fp80 %x, 0xK4000D000000000000000
  %v6 = fmul x86_fp80 %x, 0xK4000E000000000000000
  %v7 = fmul x86_fp80 %x, 0xK4000F000000000000000
  %v8 = fmul x86_fp80 %x, 0xK40018000000000000000
  %v9 = fmul x86_fp80 %x, 0xK40019000000000000000
  %s8 = fsub x86_fp80 %v8, %v9
  %s7 = fsub x86_fp80 %v7, %s8
  %s6 = fsub x86_fp80 %v6, %s7
  %s5 = fsub x86_fp80 %v5, %s6
  %s4 = fsub x86_fp80 %v4, %s5
  %s3 = fsub x86_fp80 %v3, %s4
  %s2 = fsub x86_fp80 %v2, %s3
  %s1 = fsub x86_fp80 %v1, %s2
  %s0 = fsub x86_fp80 %v0, %s1
  ret x86_fp80 %s0
}

@sum = global x86_fp80 0xK3FFF8000000000000000
@real = global double 6.0
@count = global i64 3

define i32 @main() {
  call void @accumulate(ptr @sum, ptr @real, ptr @count)
  %square = call x86_fp80 @take_and_square(ptr @sum)
  %nested = call x86_fp80 @nested(x86_fp80 %square)
  %result = fptrunc x86_fp80 %nested to double
  %differs = fcmp une double %result, -37.5
  %status = zext i1 %differs to i32
  ret i32 %status
}
