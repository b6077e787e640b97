; Inlining must not bring assembly that takes the frame's registers together with a frame that needs them.
; RUN: %belay --optimize --verify-each --check %s -o %t.o
; RUN: %belay --optimize --emit=llvm %s -o - | FileCheck %s

target triple = "x86_64-linux-gnu"

declare void @use(ptr, ptr)

define internal void @clobbers() {
  call void asm sideeffect "nop", "~{rbx},~{RBP}"()
  ret void
}

define internal void @passes(i64 %value) alwaysinline {
  call void asm sideeffect "nop", "{r15}"(i64 %value)
  ret void
}

define internal void @harmless() {
  call void asm sideeffect "pause", "~{rbx},~{memory}"()
  ret void
}

; CHECK-LABEL: define void @framed(
; CHECK: call void @clobbers()
; CHECK: call void @passes(
; CHECK: call void asm sideeffect "pause"
define void @framed(i64 %size) {
  %dynamic = alloca i8, i64 %size
  %aligned = alloca i8, align 64
  call void @clobbers()
  call void @passes(i64 %size)
  call void @harmless()
  call void @use(ptr %dynamic, ptr %aligned)
  ret void
}

define internal void @aligned() {
  %buffer = alloca [64 x i8], align 64
  call void @use(ptr %buffer, ptr null)
  ret void
}

define internal void @with_constant(i32 %value) alwaysinline {
  call void asm sideeffect "movl $0, %ebp", "i,~{rbp}"(i32 %value)
  ret void
}

; CHECK-LABEL: define void @frameless(
; CHECK: call void @aligned()
; CHECK: call void asm sideeffect "movl $0, %ebp", "i,~{rbp}"(i32 7)
define void @frameless() {
  call void asm sideeffect "nop", "~{rbp}"()
  call void @aligned()
  call void @with_constant(i32 7)
  ret void
}
