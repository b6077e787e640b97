; What differs between systems: the stack protector's guard, the registers that they keep, and thread-local variables.
; RUN: split-file-22 %s %t
; RUN: %belay -mtriple=x86_64-linux-musl < %t/guard.ll | grep -F '40(%%r'
; RUN: %belay -mtriple=x86_64-linux-android < %t/guard.ll | grep -F '40(%%r'
; RUN: %belay -mtriple=x86_64-fuchsia < %t/guard.ll | grep -F '16(%%r'
; RUN: %belay -mtriple=x86_64-unknown-freebsd < %t/guard.ll | grep __stack_chk_guard
; RUN: %belay -mtriple=x86_64-unknown-netbsd < %t/guard.ll | grep __stack_chk_guard
; RUN: %belay -mtriple=x86_64-unknown-none < %t/guard.ll | grep __stack_chk_guard
; RUN: %belay -mtriple=aarch64-linux-android < %t/guard.ll | FileCheck %s -DOFFSET=40
; RUN: %belay -mtriple=aarch64-fuchsia < %t/guard.ll | FileCheck %s -DOFFSET=-16
; RUN: cat %t/guard.ll %t/sysreg.ll | %belay -mtriple=aarch64-linux | FileCheck %s -DOFFSET=24
; CHECK: mrs [[THREAD:x[0-9]+]], tpidr_el0
; CHECK: {{ldu?r x[0-9]+}}, [[[THREAD]], #[[OFFSET]]]

; RUN: cat %t/guard.ll %t/tls-guard.ll | not %belay -mtriple=armv7-linux-gnueabihf 2>&1 | grep guard-offset
; RUN: cat %t/guard.ll %t/tls-guard.ll | %belay -mtriple=x86_64-linux | grep -F '40(%%r'

; RUN: %belay -mtriple=aarch64-linux-gnu < %t/pressure.ll | grep x18
; RUN: %belay -mtriple=aarch64-linux-android < %t/pressure.ll | not grep x18
; RUN: %belay -mtriple=aarch64-fuchsia -mattr=-reserve-x18 < %t/pressure.ll | not grep x18

; RUN: not %belay -mtriple=aarch64-linux-android28 %t/tls.ll -o - 2>&1 | grep 'tls.ll:1:1: error: before version 29'
; RUN: %belay -mtriple=aarch64-linux-android29 < %t/tls.ll | grep .tbss
; RUN: %belay -mtriple=aarch64-linux-android -emulated-tls=false < %t/tls.ll | grep .tbss

; RUN: %belay -mtriple=armv7-linux-gnueabihf < %t/aggregate.ll | grep -F '[sp, #4]'
; RUN: %belay -mtriple=armv7-none-eabihf < %t/aggregate.ll | grep -F '[sp, #8]'

; RUN: %belay -mtriple=x86_64-linux-android < %t/quad.ll | grep -w sinl
; RUN: %belay -mtriple=x86_64-linux-gnu < %t/quad.ll | grep -w sinf128

;--- quad.ll
define fp128 @f(fp128 %x) {
  %sine = call fp128 @llvm.sin.f128(fp128 %x)
  ret fp128 %sine
}

;--- guard.ll
define void @f() sspreq { ret void }

;--- tls-guard.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"stack-protector-guard", !"tls"}

;--- sysreg.ll
!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 1, !"stack-protector-guard", !"sysreg"}
!1 = !{i32 1, !"stack-protector-guard-reg", !"tpidr_el0"}
!2 = !{i32 1, !"stack-protector-guard-offset", i32 24}

;--- pressure.ll
define void @f(ptr %p) {
  %all = load volatile i1920, ptr %p
  store volatile i1920 %all, ptr %p
  ret void
}

;--- tls.ll
@own = thread_local global i32 0

;--- aggregate.ll
define i32 @f([4 x i32], i32, [2 x i32] alignstack(8) %pair) {
  %first = extractvalue [2 x i32] %pair, 0
  ret i32 %first
}
