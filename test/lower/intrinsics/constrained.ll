; Constrained operations are neither folded, merged nor moved past a change of the rounding mode.
; RUN: %run-all %s %S/Inputs/rounding.c -lm

declare void @round_up()
declare void @round_down()

define i32 @main() strictfp {
  call void @round_up() strictfp
  %high = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %three = call i32 @llvm.experimental.constrained.lrint.i32.f64(double 2.25, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %above = call float @llvm.experimental.constrained.sitofp.f32.i32(i32 16777217, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @round_down() strictfp
  %low = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %differ = call i1 @llvm.experimental.constrained.fcmps.f64(double %high, double %low, metadata !"ogt", metadata !"fpexcept.strict")
  %is.three = icmp eq i32 %three, 3
  %whole = call i32 @llvm.experimental.constrained.fptosi.i32.f32(float %above, metadata !"fpexcept.strict")
  %is.above = icmp eq i32 %whole, 16777218
  %both = and i1 %differ, %is.three
  %all = and i1 %both, %is.above
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
