; Where only the sum of the lanes matters, narrow terms are added to their neighbours.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,X64
; RUN: %belay -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --check-prefixes=CHECK,X64
; RUN: %belay -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64
; RUN: %belay -mtriple=armv7-linux-gnueabihf -mattr=+neon %s -o - | FileCheck %s --check-prefixes=CHECK,ARM

; CHECK-LABEL: distances:
; X64: psadbw
; A64: uabd
; A64: uaddlp
; ARM: vabd.u8
; ARM: vpaddl.u8
define i32 @distances(ptr %a, ptr %b, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %totals = phi <16 x i32> [ zeroinitializer, %entry ], [ %new_totals, %loop ]
  %left_address = getelementptr i8, ptr %a, i32 %i
  %right_address = getelementptr i8, ptr %b, i32 %i
  %left = load <16 x i8>, ptr %left_address, align 1
  %right = load <16 x i8>, ptr %right_address, align 1
  %wide_left = zext <16 x i8> %left to <16 x i32>
  %wide_right = zext <16 x i8> %right to <16 x i32>
  %difference = sub <16 x i32> %wide_left, %wide_right
  %distance = call <16 x i32> @llvm.abs.v16i32(<16 x i32> %difference, i1 true)
  %new_totals = add <16 x i32> %distance, %totals
  %next = add i32 %i, 16
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  %total = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %new_totals)
  ret i32 %total
}

; CHECK-LABEL: products:
; X64: pmaddwd
; A64: smlal
; ARM: vmlal.s16
define i32 @products(<8 x i16> %a, <8 x i16> %b, <8 x i32> %totals) {
  %wide_a = sext <8 x i16> %a to <8 x i32>
  %wide_b = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %wide_a, %wide_b
  %new_totals = add <8 x i32> %totals, %product
  %total = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %new_totals)
  ret i32 %total
}

; CHECK-LABEL: lanes_are_seen:
; X64-NOT: psadbw
; A64-NOT: uaddlp
; ARM-NOT: vpaddl
define i32 @lanes_are_seen(<16 x i8> %a, <16 x i32> %totals, ptr %out) {
  %wide = zext <16 x i8> %a to <16 x i32>
  %new_totals = add <16 x i32> %totals, %wide
  %doubled = add <16 x i32> %new_totals, %new_totals
  store <16 x i32> %doubled, ptr %out
  %total = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %new_totals)
  ret i32 %total
}

; CHECK-LABEL: count:
; X64-NOT: pand
; X64: psubd
; A64: sub
define <4 x i32> @count(<4 x i32> %counts, <4 x i32> %a, <4 x i32> %b) {
  %passes = icmp sgt <4 x i32> %a, %b
  %ones = zext <4 x i1> %passes to <4 x i32>
  %result = add <4 x i32> %counts, %ones
  ret <4 x i32> %result
}

; CHECK-LABEL: four_bytes:
; X64-NOT: and
; X64: psadbw
define i32 @four_bytes(ptr %a) {
  %bytes = load <4 x i8>, ptr %a, align 1
  %wide = zext <4 x i8> %bytes to <4 x i32>
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %wide)
  ret i32 %total
}

; Those that come in a register have others beside them.
; CHECK-LABEL: four_given_bytes:
; X64: and
; X64: psadbw
define i32 @four_given_bytes(<4 x i8> %bytes) {
  %wide = zext <4 x i8> %bytes to <4 x i32>
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %wide)
  ret i32 %total
}
