; GHC's convention passes an argument in the frame pointer's register, so inlining must not bring the two together.
; RUN: %belay --optimize --verify-each --check %s -o %t.o
; RUN: %belay --optimize --emit=llvm %s -o - | FileCheck %s

target triple = "x86_64-linux-gnu"

declare void @use(ptr)
declare ghccc void @next(i64, i64)

define internal void @aligned() {
  %buffer = alloca [64 x i8], align 64
  call void @use(ptr %buffer)
  ret void
}

define internal void @dynamic(i64 %size) alwaysinline {
  %buffer = alloca i8, i64 %size
  call void @use(ptr %buffer)
  ret void
}

define internal void @plain() {
  call void @use(ptr null)
  ret void
}

; CHECK-LABEL: define ghccc void @step(
; CHECK: call void @aligned()
; CHECK: call void @dynamic(
; CHECK: call void @use(ptr null)
define ghccc void @step(i64 %base, i64 %stack) {
  call void @aligned()
  call void @dynamic(i64 %base)
  call void @plain()
  tail call ghccc void @next(i64 %base, i64 %stack)
  ret void
}

define internal void @enter(i64 %base) {
  call ghccc void @next(i64 %base, i64 0)
  call void @use(ptr null)
  ret void
}

; CHECK-LABEL: define void @run(
; CHECK: call void @enter(
define void @run(i64 %base) "frame-pointer"="all" {
  call void @enter(i64 %base)
  ret void
}
