; RUN: %belay --optimize --verify-each -mtriple=x86_64-linux-gnu --emit=llvm %s -o - | FileCheck %s

; CHECK-LABEL: @apart(
; CHECK: load <2 x double>
; CHECK: fmul <2 x double>
; CHECK: fadd <2 x double> {{.*}}<double {{.*}}>
; CHECK: store <2 x double>
define void @apart(ptr noalias %to, ptr %from, double %k) {
  %from0 = getelementptr double, ptr %from, i64 0
  %x0 = load double, ptr %from0
  %y0 = fmul double %x0, %k
  %z0 = fadd double %y0, 1.0
  %to0 = getelementptr double, ptr %to, i64 0
  store double %z0, ptr %to0
  %from1 = getelementptr double, ptr %from, i64 1
  %x1 = load double, ptr %from1
  %y1 = fmul double %k, %x1
  %z1 = fadd double %y1, 2.0
  %to1 = getelementptr double, ptr %to, i64 1
  store double %z1, ptr %to1
  ret void
}

; The second load may read what the first store wrote.
; CHECK-LABEL: @may_overlap(
; CHECK-NOT: <2 x
define void @may_overlap(ptr %to, ptr %from, double %k) {
  %from0 = getelementptr double, ptr %from, i64 0
  %x0 = load double, ptr %from0
  %y0 = fmul double %x0, %k
  %z0 = fadd double %y0, 1.0
  %to0 = getelementptr double, ptr %to, i64 0
  store double %z0, ptr %to0
  %from1 = getelementptr double, ptr %from, i64 1
  %x1 = load double, ptr %from1
  %y1 = fmul double %k, %x1
  %z1 = fadd double %y1, 2.0
  %to1 = getelementptr double, ptr %to, i64 1
  store double %z1, ptr %to1
  ret void
}
