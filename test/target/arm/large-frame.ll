; Slots beyond the reach of each kind of load and store, from the stack pointer and from the frame pointer.
; RUN: %run-arm %s | FileCheck %s
; RUN: %run-arm -mattr=+neon %s | FileCheck %s
; CHECK:      1 2 3 4.5 5.5 6
; CHECK-NEXT: 1 2 3 4.5 5.5 6

%far = type {[70000 x i8], i8, i16, i32, float, double}
@format = constant [22 x i8] c"%d %d %d %.1f %.1f %d\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define void @fixed(i8 %a, i16 %b, i32 %c, float %d, double %e, i32, i32 %on_stack) noinline {
  %far = alloca %far
  %pa = getelementptr %far, ptr %far, i32 0, i32 1
  %pb = getelementptr %far, ptr %far, i32 0, i32 2
  %pc = getelementptr %far, ptr %far, i32 0, i32 3
  %pd = getelementptr %far, ptr %far, i32 0, i32 4
  %pe = getelementptr %far, ptr %far, i32 0, i32 5
  store volatile i8 %a, ptr %pa
  store volatile i16 %b, ptr %pb
  store volatile i32 %c, ptr %pc
  store volatile float %d, ptr %pd
  store volatile double %e, ptr %pe
  %la = load volatile i8, ptr %pa
  %lb = load volatile i16, ptr %pb
  %lc = load volatile i32, ptr %pc
  %ld = load volatile float, ptr %pd
  %le = load volatile double, ptr %pe
  call void @show(i8 %la, i16 %lb, i32 %lc, float %ld, double %le, i32 %on_stack)
  ret void
}

define void @dynamic(i8 %a, i16 %b, i32 %c, float %d, double %e, i32 %count, i32 %on_stack) noinline {
  %pb = alloca i16
  %pe = alloca double
  %large = alloca [70000 x i8]
  store volatile i8 0, ptr %large
  %pa = alloca i8, i32 %count, align 64
  store volatile i8 %a, ptr %pa
  store volatile i16 %b, ptr %pb
  store volatile double %e, ptr %pe
  %address = ptrtoint ptr %pa to i8
  %misalignment = and i8 %address, 63
  %stored = load volatile i8, ptr %pa
  %la = add i8 %stored, %misalignment
  %lb = load volatile i16, ptr %pb
  %le = load volatile double, ptr %pe
  call void @show(i8 %la, i16 %lb, i32 %c, float %d, double %le, i32 %on_stack)
  ret void
}

define void @show(i8 %a, i16 %b, i32 %c, float %d, double %e, i32 %f) noinline {
  %wa = sext i8 %a to i32
  %wb = sext i16 %b to i32
  %wd = fpext float %d to double
  call i32 (ptr, ...) @printf(ptr @format, i32 %wa, i32 %wb, i32 %c, double %wd, double %e, i32 %f)
  call i32 @putchar(i32 10)
  ret void
}

define i32 @main() {
  call void @fixed(i8 1, i16 2, i32 3, float 4.5, double 5.5, i32 0, i32 6)
  call void @dynamic(i8 1, i16 2, i32 3, float 4.5, double 5.5, i32 100, i32 6)
  ret i32 0
}
