; Two slashes start a comment on x86-64 too, as Crystal's and Rust's libraries expect, but not inside a literal.
; RUN: %run-x64 %s | FileCheck %s
; CHECK: a//"b

module asm ".section .rodata // don't"
module asm "text: .ascii \22a//\5C\22\22 /* // */ ; .byte 'b', 0 # \22"
module asm ".text // again"

declare i32 @puts(ptr)

define i32 @main() {
  %text = call ptr asm "leaq text(%rip), $0 // the address", "=r"()
  call i32 @puts(ptr %text)
  ret i32 0
}
