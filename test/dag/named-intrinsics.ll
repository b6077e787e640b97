; Constrained operations see the rounding mode of their own moment; and the rarer operations on vectors.
; RUN: %run-all %s -lm | FileCheck %s

; CHECK:      1 1 3
; CHECK-NEXT: 3 4 5 6
; CHECK-NEXT: 1 5 2 6
; CHECK-NEXT: 5 7 3 4
; CHECK-NEXT: -1 -1 -1 0

@three = private constant [10 x i8] c"%d %d %g\0A\00"
@four = private constant [13 x i8] c"%d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @fesetround(i32)

; Targets number the modes differently, and refuse each other's numbers; these all mean towards zero.
define void @round_towards_zero() {
  call i32 @fesetround(i32 u0xc00)
  call i32 @fesetround(i32 u0xc00000)
  ret void
}

define void @rounding(double %one, double %ten) strictfp noinline {
  %near = call double @llvm.experimental.constrained.fdiv.f64(double %one, double %ten, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @round_towards_zero()
  %down = call double @llvm.experimental.constrained.fdiv.f64(double %one, double %ten, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 @fesetround(i32 0)
  %less = call i1 @llvm.experimental.constrained.fcmp.f64(double %down, double %near, metadata !"olt", metadata !"fpexcept.strict")
  %whole = call i32 @llvm.experimental.constrained.fptosi.i32.f64(double %one, metadata !"fpexcept.strict")
  %root = call double @llvm.experimental.constrained.sqrt.f64(double 9.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %wide = zext i1 %less to i32
  call i32 (ptr, ...) @printf(ptr @three, i32 %wide, i32 %whole, double %root)
  ret void
}

define void @show(<4 x i32> %v) {
  %a = extractelement <4 x i32> %v, i32 0
  %b = extractelement <4 x i32> %v, i32 1
  %c = extractelement <4 x i32> %v, i32 2
  %d = extractelement <4 x i32> %v, i32 3
  call i32 (ptr, ...) @printf(ptr @four, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define void @vectors(<4 x i32> %a, <4 x i32> %b, i32 %n) noinline {
  %spliced = call <4 x i32> @llvm.vector.splice.left.v4i32(<4 x i32> %a, <4 x i32> %b, i32 2)
  call void @show(<4 x i32> %spliced)
  %zipped = call <8 x i32> @llvm.vector.interleave2.v8i32(<4 x i32> %a, <4 x i32> %b)
  %front = call <4 x i32> @llvm.vector.extract.v4i32.v8i32(<8 x i32> %zipped, i64 0)
  call void @show(<4 x i32> %front)
  %halves = call {<2 x i32>, <2 x i32>} @llvm.vector.deinterleave2.v4i32(<4 x i32> %b)
  %even = extractvalue {<2 x i32>, <2 x i32>} %halves, 0
  %patched = call <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32> %a, <2 x i32> %even, i64 0)
  call void @show(<4 x i32> %patched)
  %active = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 4, i32 %n)
  %lanes = sext <4 x i1> %active to <4 x i32>
  call void @show(<4 x i32> %lanes)
  ret void
}

define i32 @main() {
  call void @llvm.eh.unwind.init()
  call void @rounding(double 1.0, double 10.0)
  call void @vectors(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x i32> <i32 5, i32 6, i32 7, i32 8>, i32 7)
  ret i32 0
}

declare double @llvm.experimental.constrained.fdiv.f64(double, double, metadata, metadata)
declare i1 @llvm.experimental.constrained.fcmp.f64(double, double, metadata, metadata)
declare i32 @llvm.experimental.constrained.fptosi.i32.f64(double, metadata)
declare double @llvm.experimental.constrained.sqrt.f64(double, metadata, metadata)
declare <4 x i32> @llvm.vector.splice.left.v4i32(<4 x i32>, <4 x i32>, i32)
declare <8 x i32> @llvm.vector.interleave2.v8i32(<4 x i32>, <4 x i32>)
declare <4 x i32> @llvm.vector.extract.v4i32.v8i32(<8 x i32>, i64)
declare {<2 x i32>, <2 x i32>} @llvm.vector.deinterleave2.v4i32(<4 x i32>)
declare <4 x i32> @llvm.vector.insert.v4i32.v2i32(<4 x i32>, <2 x i32>, i64)
declare <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32, i32)
declare void @llvm.eh.unwind.init()
