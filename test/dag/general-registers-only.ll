; Without float registers, integer code works and names none. What needs one is refused at its line.
; RUN: split-file %s %t
; RUN: %run-x64 %t/integers.ll -mattr=-sse,-x87,+cx16
; RUN: %run-x64 %t/integers.ll -mattr=+soft-float -mcpu=x86-64-v3
; RUN: %run-a64 %t/integers.ll -mattr=-fp-armv8
; RUN: %run-arm %t/integers.ll -mattr=+soft-float,+neon
; RUN: %belay -mtriple=x86_64-linux-gnu -mattr=-sse,+cx16 -filetype=asm %t/integers.ll -o - | not grep mm[0-9]
; RUN: %belay -mtriple=aarch64-linux-gnu -mattr=-fp-armv8 -filetype=asm %t/integers.ll -o - | not grep -E '[ 	][vqds][0-9]'
; RUN: %belay -mtriple=armv7-linux-gnueabihf -mattr=-fpregs -filetype=asm %t/integers.ll -o - | not grep -E '^	v'

; RUN: not %belay -mtriple=x86_64-linux-gnu -mattr=-sse2 %t/sum.ll -o %t/o 2>&1 | FileCheck %s --check-prefix=SUM
; RUN: not %belay -mtriple=aarch64-linux-gnu -mattr=-neon %t/sum.ll -o %t/o 2>&1 | FileCheck %s --check-prefix=SUM
; RUN: not %belay -mtriple=armv7-linux-gnueabihf -mattr=+soft-float %t/sum.ll -o %t/o 2>&1 | FileCheck %s --check-prefix=SUM
; SUM: sum.ll:3:{{.*}} error: this needs a float or vector register, which {{.*}} forbids
; RUN: not %belay -mtriple=armv7-linux-gnueabihf -mattr=+soft-float %t/unread.ll -o %t/o 2>&1 | FileCheck %s --check-prefix=UNREAD
; UNREAD: unread.ll:1:{{.*}} which '+soft-float' forbids
; RUN: not %belay -mtriple=x86_64-linux-gnu -mattr=-x87 %t/long.ll -o %t/o 2>&1 | FileCheck %s --check-prefix=LONG
; LONG: long.ll:2:{{.*}} which '-x87' forbids
; RUN: %belay -mtriple=x86_64-linux-gnu -mattr=-x87 %t/sum.ll -o %t/o

;--- integers.ll
@from = global [8 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8], align 16
@to = global [8 x i64] zeroinitializer, align 16

define i32 @second(i32 %count, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  %v = va_arg ptr %list, i32
  call void @llvm.va_end(ptr %list)
  ret i32 %v
}

define i32 @main() "zero-call-used-regs"="all" {
  call void @llvm.memcpy.p0.p0.i32(ptr @to, ptr @from, i32 64, i1 false)
  call void @llvm.memset.p0.i32(ptr @from, i8 0, i32 64, i1 false)
  %moved = load double, ptr getelementptr (i64, ptr @to, i32 6)
  store double %moved, ptr @from
  store float 1.0, ptr getelementptr (i64, ptr @from, i32 2)
  %vector = load <4 x i32>, ptr @to
  %doubled = add <4 x i32> %vector, %vector
  %six = call i32 @llvm.vector.reduce.add(<4 x i32> %doubled)
  %seven = atomicrmw add ptr @from, i64 1 seq_cst
  %three = call i64 @llvm.ctpop(i64 %seven)
  %narrow = trunc i64 %three to i32
  %passed = call i32 (i32, ...) @second(i32 1, i32 %narrow)
  %status = sub i32 %six, %passed
  %zero = sub i32 %status, 3
  ret i32 %zero
}

;--- sum.ll
define i32 @f(i32 %n) {
  %m = add i32 %n, 1
  %x = sitofp i32 %m to float
  %r = bitcast float %x to i32
  ret i32 %r
}

;--- unread.ll
define i32 @f(double %unread, i32 %n) {
  ret i32 %n
}

;--- long.ll
define void @f(i32 %n, ptr %p) {
  %x = sitofp i32 %n to x86_fp80
  store x86_fp80 %x, ptr %p
  ret void
}
