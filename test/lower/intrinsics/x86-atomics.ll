; llvm.x86.atomic.* are locked instructions that give one flag.
; RUN: %run-x64 %s
; RUN: %same-text-x64 %s
; RUN: sed 's/i8 15)/i8 16)/' %s | not %belay -mtriple=x86_64-linux-gnu -o %t 2>&1 | FileCheck %s
; CHECK: error: llvm.x86.atomic.bts.i16 needs a constant that is in range

@word = global [2 x i64] zeroinitializer
declare void @abort()

define void @expect(i64 %got, i64 %wanted, i64 %memory) {
  %now = load i64, ptr @word
  %a = icmp eq i64 %got, %wanted
  %b = icmp eq i64 %now, %memory
  %both = and i1 %a, %b
  br i1 %both, label %right, label %wrong
wrong:
  call void @abort()
  unreachable
right:
  ret void
}

define i32 @main() {
  %r0 = call i16 @llvm.x86.atomic.bts.i16(ptr @word, i8 15)
  %w0 = zext i16 %r0 to i64
  call void @expect(i64 %w0, i64 0, i64 32768)
  %r1 = call i32 @llvm.x86.atomic.bts.i32(ptr @word, i8 15)
  %w1 = zext i32 %r1 to i64
  call void @expect(i64 %w1, i64 32768, i64 32768)
  %r2 = call i64 @llvm.x86.atomic.btc.i64(ptr @word, i8 40)
  call void @expect(i64 %r2, i64 0, i64 1099511660544)
  %r3 = call i64 @llvm.x86.atomic.btr.i64(ptr @word, i8 40)
  call void @expect(i64 %r3, i64 1099511627776, i64 32768)
  %r4 = call i8 @llvm.x86.atomic.btc.rm.i16(ptr @word, i16 15)
  %w4 = zext i8 %r4 to i64
  call void @expect(i64 %w4, i64 1, i64 0)
  %r5 = call i8 @llvm.x86.atomic.bts.rm.i64(ptr @word, i64 1)
  %w5 = zext i8 %r5 to i64
  call void @expect(i64 %w5, i64 0, i64 2)
  %r6 = call i8 @llvm.x86.atomic.btr.rm.i32(ptr @word, i32 1)
  %w6 = zext i8 %r6 to i64
  call void @expect(i64 %w6, i64 1, i64 0)
  %r7 = call i8 @llvm.x86.atomic.sub.cc.i8(ptr @word, i8 1, i32 2)
  %w7 = zext i8 %r7 to i64
  call void @expect(i64 %w7, i64 1, i64 255)
  %r8 = call i8 @llvm.x86.atomic.add.cc.i16(ptr @word, i16 32767, i32 0)
  %w8 = zext i8 %r8 to i64
  call void @expect(i64 %w8, i64 1, i64 33022)
  %r9 = call i8 @llvm.x86.atomic.or.cc.i32(ptr @word, i32 1, i32 8)
  %w9 = zext i8 %r9 to i64
  call void @expect(i64 %w9, i64 0, i64 33023)
  %r10 = call i8 @llvm.x86.atomic.and.cc.i64(ptr @word, i64 256, i32 4)
  %w10 = zext i8 %r10 to i64
  call void @expect(i64 %w10, i64 1, i64 0)
  %r11 = call i8 @llvm.x86.atomic.xor.cc.i64(ptr @word, i64 -1, i32 15)
  %w11 = zext i8 %r11 to i64
  call void @expect(i64 %w11, i64 0, i64 -1)
  ret i32 0
}
