; half and bfloat round to nearest even, once, with no help from a runtime library; and the rarer functions of floats.
; RUN: %run-all %s -lm | FileCheck %s

; CHECK:      3c00 3f80 1{{$}}
; CHECK-NEXT: 3c01 3f80 1.00098
; CHECK-NEXT: 3c04 3f80 1.00391
; CHECK-NEXT: 3c0c 3f82 1.01172
; CHECK-NEXT: 7c00 4780 inf
; CHECK-NEXT: 8001 b380 -5.96046e-08
; CHECK-NEXT: 0000 0001 0{{$}}
; CHECK-NEXT: 0.625 3 40 125 5 3

@format = private constant [14 x i8] c"%04x %04x %g\0A\00"
@others = private constant [19 x i8] c"%g %d %g %g %d %g\0A\00"
declare i32 @printf(ptr, ...)
declare double @sqrt(double)

define void @show(double %x) noinline {
  %h = fptrunc double %x to half
  %b = fptrunc double %x to bfloat
  %h.bits = bitcast half %h to i16
  %b.bits = bitcast bfloat %b to i16
  %h.wide = zext i16 %h.bits to i32
  %b.wide = zext i16 %b.bits to i32
  %back = fpext half %h to double
  call i32 (ptr, ...) @printf(ptr @format, i32 %h.wide, i32 %b.wide, double %back)
  ret void
}

define void @functions(double %five, double %nine) noinline {
  %parts = call {double, i32} @llvm.frexp.f64.i32(double %five)
  %fraction = extractvalue {double, i32} %parts, 0
  %exponent = extractvalue {double, i32} %parts, 1
  %scaled = call double @llvm.ldexp.f64.i32(double %five, i32 %exponent)
  %cube = call double @llvm.powi.f64.i32(double %five, i32 %exponent)
  %rounded = call i32 @llvm.lround.i32.f64(double %five)
  %root = call double @sqrt(double %nine)
  call i32 (ptr, ...) @printf(ptr @others, double %fraction, i32 %exponent, double %scaled, double %cube, i32 %rounded,
                              double %root)
  ret void
}

define i32 @main() {
  call void @show(double 0x3FF0020000000000) ; a tie for half
  call void @show(double 0x3FF0020000000001) ; just past it, though not as a float
  call void @show(double 0x3FF0100000000000) ; ties for bfloat
  call void @show(double 0x3FF0300000000000)
  call void @show(double 65520.0)
  call void @show(double 0xBE70000000000000) ; the least subnormals
  call void @show(double 0x37A0000000000000)
  call void @functions(double 5.0, double 9.0)
  ret i32 0
}
