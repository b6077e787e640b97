; A lane wider than a word takes as many registers as the next power of two would, as it does in llc's calls.
; RUN: split-file-22 %s %t
; RUN: llc-22 -mtriple=x86_64-linux-gnu -filetype=obj %t/caller.ll -o %t/x64.o && %run-x64 %t/callee.ll -Wl,%t/x64.o
; RUN: llc-22 -mtriple=aarch64-linux-gnu -filetype=obj %t/caller.ll -o %t/a64.o && %run-a64 %t/callee.ll -Wl,%t/a64.o
; RUN: llc-22 -mtriple=armv7-linux-gnueabihf -filetype=obj %t/caller.ll -o %t/arm.o && %run-arm %t/callee.ll -Wl,%t/arm.o

;--- callee.ll
define i32 @sum(<2 x i129> %wide, <2 x i96> %narrower, i32 %last) {
  %a = extractelement <2 x i129> %wide, i32 1
  %a.top = lshr i129 %a, 100
  %a.word = trunc i129 %a.top to i32
  %b = extractelement <2 x i96> %narrower, i32 1
  %b.top = lshr i96 %b, 64
  %b.word = trunc i96 %b.top to i32
  %both = add i32 %a.word, %b.word
  %all = add i32 %both, %last
  ret i32 %all
}

;--- caller.ll
declare i32 @sum(<2 x i129>, <2 x i96>, i32)

define i32 @main() {
  %sum = call i32 @sum(<2 x i129> <i129 0, i129 u0x50000000000000000000000000>, <2 x i96> <i96 0, i96 u0x70000000000000000>, i32 30)
  %is_wrong = icmp ne i32 %sum, 42
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
