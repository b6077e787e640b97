; .cfi directives in a statement describe the function around it.
; RUN: split-file %s %t
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %t/x64.ll -o %t.o
; RUN: llvm-dwarfdump-22 --eh-frame %t.o | FileCheck %s
; RUN: %same-text-x64 %t/x64.ll
; RUN: %same-text-a64 %t/arm.ll
; RUN: %same-text-arm %t/arm.ll
; RUN: not %belay -mtriple=x86_64-linux-gnu %t/bad.ll -o - 2>&1 | FileCheck %s --check-prefix=BAD

; CHECK: 0x1: CFA=RSP+8: RIP=undefined
; CHECK: 0x10: CFA=RSP+8: RIP=[CFA-8]
; CHECK-NEXT: CFA=RSP+16: RBX=[CFA-16], RIP=[CFA-8]
; CHECK-NEXT: CFA=RSP+8: RIP=[CFA-8]
; BAD: bad.ll:2:3: error: '.cfi_lsda 0, x' is not supported in inline assembly

;--- x64.ll
define void @start() naked nounwind {
  call void asm sideeffect "nop\0A .cfi_undefined %rip\0A xorl %ebp, %ebp", ""()
  unreachable
}

define void @pushes() {
  call void asm sideeffect "push %rbx; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbx, 0 # saved\0Anop", ""()
  call void asm sideeffect "pop %rbx\0A.cfi_restore rbx\0A.cfi_adjust_cfa_offset -8\0Anop", ""()
  ret void
}

;--- arm.ll
define void @start() naked {
  call void asm sideeffect "nop\0A.cfi_undefined lr\0Anop\0A.cfi_def_cfa sp, 32\0Anop", ""()
  unreachable
}

;--- bad.ll
define void @f() {
  call void asm sideeffect "nop; .cfi_lsda 0, x", ""()
  ret void
}
