; "stack-probe-size" sets how far apart inline probes may be.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | grep 'subq.*$1024, %%r11'
; RUN: %belay -mtriple=aarch64-linux-gnu %s -o - | grep 'sub.*x16, x16, #1024'
; RUN: %belay -mtriple=armv7-linux-gnueabihf %s -o - | grep 'subs.*#1024'
; RUN: %run-all %s

define i32 @main() "probe-stack"="inline-asm" "stack-probe-size"="1500" {
  %room = alloca [3000 x i8]
  store volatile i8 1, ptr %room
  ret i32 0
}
