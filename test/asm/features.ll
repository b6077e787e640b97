; A function's features and processor, and those of the command line, enable instructions for the assembler.
; RUN: split-file %s %t
; RUN: %same-text-a64 %t/own.ll
; RUN: not %belay -mtriple=aarch64-linux-gnu %t/bare.ll -o %t/o 2>&1 | FileCheck %s
; RUN: %belay -mtriple=aarch64-linux-gnu -mattr=+sve %t/bare.ll -o %t/o
; RUN: %belay -mtriple=aarch64-linux-gnu -mcpu=neoverse-v2 %t/bare.ll -o %t/o
; RUN: %belay -mtriple=armv7-linux-gnueabihf %t/arm.ll -o %t/o
; CHECK: error: the assembler refuses this inline assembly

;--- own.ll
define i64 @sve(<2 x i64> %v) "target-features"="+sve" {
  %r = call i64 asm "cntb $0; add ${1:z}.d, ${1:z}.d, #1", "=r,w"(<2 x i64> %v)
  ret i64 %r
}

define void @later() "target-features"="+v8.7a,+sve2,+sme,+sme2,+sha3,+i8mm,+mte,+lse128" {
  call void asm "wfet x0; smstart; smstop; eor3 v0.16b, v1.16b, v2.16b, v3.16b; smmla v0.4s, v1.16b, v2.16b; irg x0, x0", "~{x0},~{v0}"()
  ret void
}

;--- bare.ll
define i64 @f() {
  %r = call i64 asm "cntb $0", "=r"()
  ret i64 %r
}

;--- arm.ll
define i32 @f(i32 %a, ptr %p) "target-features"="+armv8-a,+crc,+crypto" {
  %r = call i32 asm "crc32w $0, $1, $1; lda $0, [$2]; aese.8 q0, q1", "=&r,r,r,~{q0}"(i32 %a, ptr %p)
  ret i32 %r
}

define void @g() "target-features"="+dotprod,+fullfp16,+thumb-mode" {
  call void asm "vudot.u8 q0, q1, q2; vadd.f16 s0, s0, s0; cbz r0, 1f; nop; 1:", "~{q0}"()
  ret void
}
