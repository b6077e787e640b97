; Assembly text goes through MinGW's assembler, and so has COFF's directives.
; REQUIRES: wine
; RUN: %run-windows %s
; RUN: %belay -mtriple=x86_64-windows-gnu -filetype=obj %s -o - | llvm-readobj --unwind - | FileCheck %s

; CHECK: StartAddress: by_hand
; CHECK: ALLOC_SMALL size=40

module asm ".section .text$by_hand,\22xr\22"
module asm ".linkonce discard"
module asm ".globl by_hand"
module asm ".def by_hand; .scl 2; .type 32; .endef"
module asm ".seh_proc by_hand"
module asm "by_hand: subq $40, %rsp"
module asm ".seh_stackalloc 40"
module asm ".seh_endprologue"
module asm "call forty"
module asm "addl two(%rip), %eax"
module asm "addq $40, %rsp"
module asm "ret"
module asm ".seh_endproc"
module asm ".section .rdata,\22dr\22"
module asm ".long 0"
module asm "two: .long 2"

@bias = global [2 x i32] [i32 0, i32 42]

declare i32 @by_hand()
define i32 @forty() { ret i32 40 }

define i32 @main() {
  %sum = call i32 @by_hand()
  %zero = call i32 asm "subl bias+4(%rip), $0", "=r,0,~{xmm6}"(i32 %sum)
  ret i32 %zero
}
