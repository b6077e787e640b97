; A Thumb function's assembly is Thumb, though the code around it is not.
; RUN: %run-arm %s -mattr=+thumb-mode -no-pie
; RUN: %run-arm %s -mtriple=thumbv7-linux-gnueabihf -no-pie
; RUN: %belay -mtriple=thumbv7-linux-gnueabihf -filetype=asm %s -o %t.s
; RUN: arm-linux-gnueabihf-gcc -no-pie %t.s -o %t && qemu-arm -L /usr/arm-linux-gnueabihf %t

@v = internal global [2 x i32] [i32 7, i32 8]

define private i32 @twice(i32 %n) {
  %r = shl i32 %n, 1
  ret i32 %r
}

declare i32 @abs(i32)

define i32 @naked(i32 %n) naked {
  call void asm sideeffect "adds r0, #1; b ${0:c}", "i"(ptr @twice)
  unreachable
}

define i32 @main() {
  %p = call ptr asm "ldr $0, 2f\0A1: add $0, pc\0A b 3f\0A .balign 4\0A2: .word ${1:c}-1b-4\0A3:", "=l,i"(ptr @v)
  %q = call ptr asm "movw $0, #:lower16:${1:c}+4; movt $0, #:upper16:${1:c}+4", "=r,i"(ptr @v)
  %seven = load i32, ptr %p
  %eight = load i32, ptr %q
  %pool = call i32 asm "ldr $0, =0x12345678", "=r"()
  %fourteen = call i32 asm "bl ${2:c}; negs r0, r0; bl abs", "={r0},0,i,~{r1},~{r2},~{r3},~{r12},~{lr}"(i32 %seven, ptr @twice)
  %is_less = call i32 asm "cmp $1, $2", "={@cclt},r,r"(i32 %seven, i32 %eight)
  %eighteen = call i32 @naked(i32 %eight)
  %a = add i32 %fourteen, %is_less
  %b = add i32 %a, %eighteen
  %c = add i32 %b, %pool
  %difference = sub i32 %c, 305419929
  callbr void asm "cbz $0, ${1:l}", "l,!i"(i32 %difference) to label %wrong [label %right]
wrong:
  ret i32 1
right:
  ret i32 0
}
