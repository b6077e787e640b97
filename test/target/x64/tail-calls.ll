; Tail calls whose stack arguments take more or less room than the caller's, a million deep.
; RUN: %run-x64 %s
; RUN: %run-x64 -frame-pointer=all %s
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; As with llc, the arguments and the return address together are a multiple of 16 bytes.
; CHECK-LABEL: pops_padding:
; CHECK: retq $8
define tailcc i64 @pops_padding(i64 %x) noinline {
  ret i64 %x
}

define tailcc i64 @few(i64 %n, i64 %sum) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %more
stop:
  ret i64 %sum
more:
  %same = call tailcc i64 @pops_padding(i64 %sum)
  %r = musttail call tailcc i64 @many(i64 %n, i64 %same, i64 0, i64 0, i64 0, i64 0, i64 1, i64 2, i64 3, i64 4)
  ret i64 %r
}

define tailcc i64 @many(i64 %n, i64 %sum, i64, i64, i64, i64, i64 %a, i64 %b, i64 %c, i64 %d) noinline {
  %r = musttail call tailcc i64 @some(i64 %n, i64 %sum, i64 %a, i64 %b, i64 0, i64 0, i64 %d, i64 %c)
  ret i64 %r
}

define tailcc i64 @some(i64 %n, i64 %sum, i64 %a, i64 %b, i64, i64, i64 %d, i64 %c) noinline {
  %ab = add i64 %a, %b
  %dc = sub i64 %d, %c
  %step = mul i64 %ab, %dc
  %next = add i64 %sum, %step
  %fewer = add i64 %n, -1
  %r = musttail call tailcc i64 @few(i64 %fewer, i64 %next)
  ret i64 %r
}

define i32 @main() {
  %sum = call tailcc i64 @few(i64 1000000, i64 0)
  %wrong = icmp ne i64 %sum, 3000000
  %status = zext i1 %wrong to i32
  ret i32 %status
}
