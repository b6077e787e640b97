; Debian's gcc makes Thumb code. Calls, tail calls and returns, direct or not, change state both ways.
; RUN: %run-arm %s %S/Inputs/interworking.c
; RUN: %run-arm -mtriple=thumbv7-linux-gnueabihf -fuse-ld=gold %s %S/Inputs/interworking.c

declare i32 @thumb_double(i32)
declare hidden i32 @thumb_hidden(i32)

define i32 @leaf(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define i32 @calls(i32 %x, ptr %function) {
  %a = call i32 @thumb_double(i32 %x)
  %b = call i32 %function(i32 %a)
  %c = add i32 %b, 1
  ret i32 %c
}

define i32 @jumps(i32 %x) {
  %y = musttail call i32 @thumb_double(i32 %x)
  ret i32 %y
}

define i32 @jumps_through(i32 %x, ptr %function) {
  %y = tail call i32 %function(i32 %x)
  ret i32 %y
}

define ptr @address_of_hidden() {
  ret ptr @thumb_hidden
}
