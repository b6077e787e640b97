; IDs, stack objects and deopt values, read frame by frame; and a native entry's stack arguments.
; RUN: %run-all %s %S/Inputs/details.c %runtime | FileCheck %s
; RUN: %run-all --gc-map=compact %s %S/Inputs/details.c %runtime | FileCheck %s

@real = global double 2.0

declare void @describe(i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, double)

; CHECK: arguments 78 0.5
; CHECK-NEXT: id ffffffffff objects 11 22 deopt 4:33 8:-1 8:5000000000
define void @inner(i32 %value) gc "statepoint-example" {
  %a = alloca i32
  %b = alloca i32
  %busy = load volatile double, ptr @real ; It takes the register that the caller's value is in.
  store i32 11, ptr %a
  store i32 22, ptr %b
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1099511627775, i32 0,
      ptr elementtype(void (i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, double)) @describe, i32 13,
      i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, double 0.5,
      i32 0, i32 0) [ "deopt"(i32 %value, i1 true, i64 5000000000), "gc-live"(ptr %a, ptr %b) ]
  store volatile double %busy, ptr @real
  ret void
}

; CHECK-NEXT: id abcdef0f objects deopt 4:44 8:4607182418800017408
; CHECK-NEXT: 2 frames, or 1 if stopped
define void @outer(i32 %value, double %real) {
  call void @inner(i32 33) [ "deopt"(i32 %value, double %real) ]
  ret void
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
