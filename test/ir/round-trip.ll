; What belay prints of the form that passes work on: LLVM accepts it, and belay reads it back to the same text.
; RUN: %belay --print-after=verify %s -o %t.ll
; RUN: FileCheck --match-full-lines %s < %t.ll
; RUN: llvm-as-22 %t.ll -o /dev/null
; RUN: %belay --print-after=verify %t.ll -o %t.again.ll
; RUN: diff %t.ll %t.again.ll

source_filename = "round-trip"
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl first"
; CHECK: module asm ".globl first"

%pair = type <{ i8, ptr }>
%"no body" = type opaque
$group = comdat any
; CHECK-DAG: %pair = type <{ i8, ptr }>
; CHECK-DAG: %"no body" = type opaque

@"odd\0Aname" = weak hidden thread_local(initialexec) global [3 x i8] c"a\22\FF", section "s", comdat($group), align 8
; CHECK: @"odd\0Aname" = weak dso_local hidden thread_local(initialexec) global [3 x i8] c"a\22\FF", section "s", comdat($group), align 8
@wide = constant i128 -2
; CHECK: @wide = constant i128 -2
@floats = global { half, float, float, x86_fp80, fp128 } { half 1.0, float 0x36A0000000000000, float 0x7FF4000000000000, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000 }
; CHECK: @floats = {{.*}} { half 0xH3C00, float 0x36A0000000000000, float 0x7FF4000000000000, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000 }
@inside = global ptr addrspace(1) addrspacecast (ptr getelementptr (%pair, ptr @wide, i32 1, i32 1) to ptr addrspace(1))
; CHECK: @inside = global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) addrspacecast (ptr @wide to ptr addrspace(1)), i64 10)
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @wide to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
; CHECK: @distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @wide to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@lanes = global <2 x i16> bitcast (i32 131073 to <2 x i16>)
; CHECK: @lanes = global <2 x i16> <i16 1, i16 2>
@label = global ptr blockaddress(@control, %taken)
@opaque = external global %"no body"
@half = alias i64, getelementptr (i8, ptr @wide, i64 8)
; CHECK: @half = alias i64, getelementptr (i8, ptr @wide, i64 8)

declare coldcc zeroext i8 @callee(ptr byval(%pair) align 2) nounwind "key"="value"
; CHECK: declare coldcc zeroext i8 @callee(ptr byval(%pair) align 2) nounwind "key"="value"
declare { i32, double } @work(i8 signext)

define void @memory(ptr %p, i32 %n, <4 x float> %v) {
  %a = alloca %pair, i32 %n, align 32
  %x = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4
  %y = cmpxchg ptr %a, i32 %x, i32 -1 acq_rel monotonic
  %z = atomicrmw umax ptr %p, i32 %n seq_cst
  %s = shufflevector <4 x float> %v, <4 x float> poison, <2 x i32> <i32 3, i32 poison>
  %f = fmul nnan <2 x float> %s, %s
  store <2 x float> %f, ptr %p
  fence release
  call void asm sideeffect "", "r,~{memory}"(i32 %z)
  ret void
}
; CHECK: %a = alloca %pair, i32 %n, align 32
; CHECK: %x = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4
; CHECK: {{.*}} = cmpxchg ptr %a, i32 %x, i32 -1 acq_rel monotonic, align 4
; CHECK: {{.*}} = atomicrmw umax ptr %p, i32 %n seq_cst, align 4
; CHECK: %s = shufflevector <4 x float> %v, <4 x float> poison, <2 x i32> <i32 3, i32 poison>
; CHECK: {{.*}} = fmul nnan <2 x float> %s, %s

define i32 @control(ptr %p, i32 %n) {
entry:
  switch i32 %n, label %jump [ i32 7, label %taken ], !prof !0
jump:
  indirectbr ptr %p, [label %taken]
taken:
  %r = phi i32 [ 1, %entry ], [ %n, %jump ]
  ret i32 %r
}
!0 = !{!"branch_weights", i32 1, i32 9}
; CHECK: ], !prof !{!"branch_weights", i32 1, i32 9}
; CHECK: indirectbr ptr %p, [label %taken1]

define ptr addrspace(1) @statepoint(ptr addrspace(1) %r, ptr %out) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 5, i32 8, ptr elementtype({ i32, double } (i8)) @work, i32 1, i32 0, i8 signext 1, i32 0, i32 0) [ "deopt"(i32 3), "gc-live"(ptr addrspace(1) %r) ]
  %pair = call { i32, double } @llvm.experimental.gc.result.sl_i32f64s(token %t)
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  store { i32, double } %pair, ptr %out
  ret ptr addrspace(1) %moved
}
; CHECK: %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 5, i32 8, ptr elementtype({ i32, double } (i8)) @work, i32 1, i32 0, i8 signext 1, i32 0, i32 0) [ "deopt"(i32 3), "gc-live"(ptr addrspace(1) %r) ]
; CHECK-DAG: {{.*}} = call { i32, double } @llvm.experimental.gc.result.sl_i32f64s(token %t)
; CHECK-DAG: {{.*}} = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
