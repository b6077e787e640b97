; Where Apple's conventions differ in ways that no signature shows.
; RUN: %belay -mtriple=arm64-apple-macos13 %s -o - | FileCheck %s --check-prefixes=CHECK,ARM --implicit-check-not=x18
; RUN: %belay -mtriple=x86_64-apple-macos13 %s -o - | FileCheck %s --check-prefixes=CHECK,X64

declare void @callee(ptr)
declare zeroext i1 @bit()
declare ghccc void @haskell()

; CHECK-LABEL: _narrow_result:
; ARM: sbfx w0, w0, #0, #8
; X64: movsbl
define signext i8 @narrow_result(i32 %wide) {
  %narrow = trunc i32 %wide to i8
  ret i8 %narrow
}

; On x86-64, a bit comes back in a byte alone.
; X64-LABEL: _widen_bit:
; X64: movzbl %al
define i32 @widen_bit() {
  %bit = call zeroext i1 @bit()
  %wide = zext i1 %bit to i32
  ret i32 %wide
}

; `sinl` takes a double there.
; ARM-LABEL: _sine:
; ARM: _sinf128
define fp128 @sine(fp128 %angle) {
  %sine = call fp128 @llvm.sin.f128(fp128 %angle)
  ret fp128 %sine
}

; CHECK-LABEL: _guarded:
; CHECK: ___stack_chk_guard@GOT
; CHECK-NOT: chkstk
; CHECK: ___stack_chk_fail
define void @guarded() sspreq "probe-stack"="__chkstk_darwin" {
  %room = alloca [20000 x i8]
  call void @callee(ptr %room)
  ret void
}

; Callers of C++'s wrappers for thread-local variables count on this.
; ARM-LABEL: _wrapper:
; ARM: stp x1, x2
; ARM: stp q30, q31
define cxx_fast_tlscc ptr @wrapper() {
  call void @callee(ptr null)
  ret ptr null
}

; Even this convention leaves the frame pointer alone.
; ARM-LABEL: _calls_haskell:
; ARM: add x29, sp
; ARM: bl _haskell
define void @calls_haskell() {
  call ghccc void @haskell()
  ret void
}
