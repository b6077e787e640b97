; What holds only by default, or only on one path, is not assumed.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @strict(
; CHECK-COUNT-2: call {{.*}}rint
; CHECK-LABEL: @at_null(
; CHECK: icmp
; CHECK-LABEL: @maybe_poison(
; CHECK: select
; CHECK-LABEL: @speculated(
; CHECK: load i32, ptr %p, align 1

declare double @rint(double)

declare i32 @fesetround(i32)

declare void @use(double, double)

define void @strict(double %x) strictfp {
  %a = call double @rint(double %x) strictfp
  %1 = call i32 @fesetround(i32 2048) strictfp
  %b = call double @rint(double %x) strictfp
  call void @use(double %a, double %b) strictfp
  ret void
}

define i1 @at_null(ptr dereferenceable(4) %p) null_pointer_is_valid {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i32 @maybe_poison(i1 %c, i32 %x) {
  %s = select i1 %c, i32 %x, i32 undef
  ret i32 %s
}

define i32 @speculated(i1 %c, ptr dereferenceable(4) %p) {
entry:
  br i1 %c, label %a, label %b

a:
  %v = load i32, ptr %p, align 64
  br label %b

b:
  %r = phi i32 [ 0, %entry ], [ %v, %a ]
  ret i32 %r
}
