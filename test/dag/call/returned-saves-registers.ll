; Rely on `returned` to keep a value in the result register, with no callee-saved copy, and to allow a tail call.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=armv7-linux-gnueabihf -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=armv7-linux-gnueabihf -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=widen_result %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 7
; RUN: %belay -mtriple=armv7-linux-gnueabihf -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=widen_argument %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 7
; RUN: %belay -mtriple=armv7-linux-gnueabihf -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=extension_lost %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 5
; RUN: %belay -mtriple=armv7-linux-gnueabihf -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=construct_twice %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 4
; RUN: %belay -mtriple=aarch64-linux-gnu -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=widen_result %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 7
; RUN: %belay -mtriple=aarch64-linux-gnu -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=widen_argument %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 7
; RUN: %belay -mtriple=aarch64-linux-gnu -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=extension_lost %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 6
; RUN: %belay -mtriple=aarch64-linux-gnu -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=construct_twice %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 4
; RUN: %belay -mtriple=x86_64-linux-gnu -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=construct_twice %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 5

declare i16 @same16(i16 returned)
declare i16 @same16_zext_in(i16 zeroext returned)
declare i32 @same32(i32 returned)
declare ptr @construct(ptr returned)

define i16 @widen_result(i16 %x) nounwind {
  %first = tail call i16 @same16_zext_in(i16 zeroext %x)
  %wide = zext i16 %first to i32
  %second = tail call i32 @same32(i32 %wide)
  %third = tail call i16 @same16_zext_in(i16 zeroext %first)
  ret i16 %third
}

define i16 @widen_argument(i16 %x) nounwind {
  %first = tail call i16 @same16_zext_in(i16 zeroext %x)
  %wide = zext i16 %x to i32
  %second = tail call i32 @same32(i32 %wide)
  %third = tail call i16 @same16_zext_in(i16 zeroext %first)
  ret i16 %third
}

define i16 @extension_lost(i16 zeroext %x) nounwind {
  %first = tail call i16 @same16(i16 %x)
  %wide = zext i16 %x to i32
  %second = tail call i32 @same32(i32 %wide)
  ret i16 %first
}

define ptr @construct_twice(ptr %this) nounwind {
  %base = tail call ptr @construct(ptr %this)
  %member = tail call ptr @construct(ptr %this)
  ret ptr %this
}
