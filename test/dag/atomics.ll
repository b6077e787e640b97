; Updates that no target has, and accesses that only the library can make.
; RUN: %run-all %s -latomic | FileCheck %s

; CHECK: 0 5 2 3.5 -13 77 1 0

@format = private constant [25 x i8] c"%d %d %d %g %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)
@counter = global i32 5
@sum = global double 1.0
@long = global i64 12
@wide = global i256 0

define i32 @main() {
  atomicrmw uinc_wrap ptr @counter, i32 5 seq_cst
  %wrapped = atomicrmw udec_wrap ptr @counter, i32 5 acquire
  %back = atomicrmw usub_cond ptr @counter, i32 3 release
  atomicrmw usub_cond ptr @counter, i32 3 monotonic
  %left = load atomic i32, ptr @counter acquire, align 4
  atomicrmw fadd ptr @sum, double 2.5 seq_cst
  %total = load atomic double, ptr @sum seq_cst, align 8
  atomicrmw nand ptr @long, i64 15 acq_rel
  %nand = load atomic i64, ptr @long monotonic, align 8
  %nand.low = trunc i64 %nand to i32
  store atomic i256 70, ptr @wide seq_cst, align 8
  %hit = cmpxchg ptr @wide, i256 70, i256 77 seq_cst seq_cst, align 8
  %miss = cmpxchg ptr @wide, i256 70, i256 99 seq_cst monotonic, align 8
  %now = extractvalue {i256, i1} %miss, 0
  %now.low = trunc i256 %now to i32
  %first = extractvalue {i256, i1} %hit, 1
  %second = extractvalue {i256, i1} %miss, 1
  %first.wide = zext i1 %first to i32
  %second.wide = zext i1 %second to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wrapped, i32 %back, i32 %left, double %total, i32 %nand.low,
                              i32 %now.low, i32 %first.wide, i32 %second.wide)
  ret i32 0
}
