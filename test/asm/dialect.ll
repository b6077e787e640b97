; As Crystal and Rust expect of LLVM: two slashes start a comment, except in a literal, and .intel_syntax means noprefix.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | x86_64-linux-gnu-as -o %t.o
; RUN: %run-x64 %s | FileCheck %s
; CHECK: a//"b

module asm ".section .rodata // don't"
module asm "text: .ascii \22a//\5C\22\22 /* // */ ; .byte 'b', 0 # \22"
module asm ".text // again"
module asm ".intel_syntax // bare"
module asm "unused: lea rax, [rdi + rsi]"
module asm ".intel_syntax prefix; lea %rax, [%rdi]; .att_syntax"

declare i32 @puts(ptr)

define i32 @main() {
  %text = call ptr asm "leaq text(%rip), $0 // the address", "=r"()
  call i32 @puts(ptr %text)
  ret i32 0
}
