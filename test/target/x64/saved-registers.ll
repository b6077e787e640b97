; The attributes by which a function preserves no register, or all.
; RUN: %run-x64 %s
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

@seed = global i64 21
@pointer = global ptr @spoil

; CHECK-LABEL: spoil:
; CHECK-NOT: push
; CHECK: ret
define void @spoil() noinline "no_callee_saved_registers" {
  call void asm sideeffect "xorl %ebx, %ebx; xorl %ebp, %ebp; xorl %r12d, %r12d; xorl %r13d, %r13d; xorl %r14d, %r14d; xorl %r15d, %r15d; xorl %ecx, %ecx; xorps %xmm3, %xmm3", "~{rbx},~{rbp},~{r12},~{r13},~{r14},~{r15},~{rcx},~{xmm3}"()
  ret void
}

; The call cannot be a jump, since this function's caller expects its registers back.
define void @last() noinline {
  tail call void @spoil()
  ret void
}

define i64 @indirect() noinline {
  %kept = load volatile i64, ptr @seed
  %callee = load volatile ptr, ptr @pointer
  call void %callee() "no_callee_saved_registers"
  ret i64 %kept
}

define internal void @careful() noinline "no_caller_saved_registers" {
  call void @spoil()
  ret void
}
@llvm.used = appending global [1 x ptr] [ptr @careful]

define i32 @main() {
  %kept = load volatile i64, ptr @seed
  call void @last()
  %other = call i64 @indirect()
  %both = call i64 asm sideeffect alignstack "movl $$3, %ecx; movq %rcx, %xmm3; call careful; movq %xmm3, %rax; addq %rcx, %rax", "={rax},~{rcx},~{xmm3}"()
  %sum = add i64 %kept, %other
  %all = add i64 %sum, %both
  %wrong = icmp ne i64 %all, 48
  %status = zext i1 %wrong to i32
  ret i32 %status
}
