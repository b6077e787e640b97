; A memory operand survives text that writes %eax and %edx and does not say so, as D's standard library has.
; RUN: %run-x64 %s

define i32 @main() {
  %status = alloca i32
  store i32 1, ptr %status
  call void asm sideeffect "xorl %eax, %eax; cltd; movl %edx, $0", "=*m,~{flags}"(ptr elementtype(i32) %status)
  %result = load i32, ptr %status
  ret i32 %result
}
