; A volatile access has its type's width where the target has such an instruction, and touches each byte once.
; RUN: %belay -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 -filetype=asm %s -o - | FileCheck %s --check-prefixes=CHECK,X64
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=asm %s -o - | FileCheck %s --check-prefixes=CHECK,A64
; RUN: %belay -mtriple=armv7-linux-gnueabihf -mattr=+neon -filetype=asm %s -o - | FileCheck %s --check-prefixes=CHECK,ARM
; RUN: %same-text %s
; RUN: %run-all %s
; RUN: %run-arm %s -mattr=+neon
; RUN: %run-x64 %s -mcpu=x86-64-v3

; CHECK-LABEL: doubleword:
; ARM: ldrd r2, r3, [r0]
; ARM-NEXT: strd r2, r3, [r1]
define void @doubleword(ptr %from, ptr %to) {
  %v = load volatile i64, ptr %from, align 4
  store volatile i64 %v, ptr %to, align 4
  ret void
}

; CHECK-LABEL: quadword:
; A64: ldp {{.*}}, [x0]
; A64-NEXT: stp {{.*}}, [x1]
define void @quadword(ptr %from, ptr %to) {
  %v = load volatile i128, ptr %from, align 8
  store volatile i128 %v, ptr %to, align 8
  ret void
}

; CHECK-LABEL: eight_words:
; X64: vmovups (%rdi), %ymm
define void @eight_words(ptr %from, ptr %to) {
  %v = load volatile i256, ptr %from, align 8
  store volatile i256 %v, ptr %to, align 8
  ret void
}

; CHECK-LABEL: double_at_four:
; ARM: vldr d0, [r0]
; ARM-NEXT: vstr d0, [r1]
define void @double_at_four(ptr %from, ptr %to) {
  %v = load volatile double, ptr %from, align 4
  store volatile double %v, ptr %to, align 4
  ret void
}

; CHECK-LABEL: double_anywhere:
; ARM: vld1.8 {d0}, [r0]
; ARM-NEXT: vst1.8 {d0}, [r1]
define void @double_anywhere(ptr %from, ptr %to) {
  %v = load volatile double, ptr %from, align 1
  store volatile double %v, ptr %to, align 1
  ret void
}

; CHECK-LABEL: double_constant:
; ARM: vstr d0, [r0]
define void @double_constant(ptr %to) {
  store volatile double 1.5, ptr %to
  ret void
}

; CHECK-LABEL: wide_lanes:
; ARM: vld1.8 {d16, d17}, [r0]
; ARM-NEXT: vst1.8 {d16, d17}, [r1]
define void @wide_lanes(ptr %from, ptr %to) {
  %v = load volatile <2 x double>, ptr %from, align 8
  store volatile <2 x double> %v, ptr %to, align 8
  ret void
}

; CHECK-LABEL: halves:
; X64: movq (%rdi), %r
; X64-NOT: (%rdi)
; A64: ldr x{{[0-9]+}}, [x0]
; A64-NOT: [x0
; CHECK: .size
define void @halves(ptr %from, ptr %to) {
  %v = load volatile <4 x half>, ptr %from, align 8
  store volatile <4 x half> %v, ptr %to, align 8
  ret void
}

; CHECK-LABEL: seven_bytes:
; X64: movl (%rdi)
; X64: movzwl 4(%rdi)
; X64: movzbl 6(%rdi)
define void @seven_bytes(ptr %from, ptr %to) {
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 7, i1 true)
  ret void
}

; CHECK-LABEL: members:
; X64: movl $0, (%rdi)
; X64-NEXT: movl $0, 4(%rdi)
define void @members(ptr %to) {
  store volatile { i32, i32 } zeroinitializer, ptr %to
  ret void
}

@source = global [32 x i8] c"abcdefghijklmnopqrstuvwxyz012345", align 32
@copiers = constant [8 x { ptr, i32 }] [
  { ptr, i32 } { ptr @doubleword, i32 8 }, { ptr, i32 } { ptr @quadword, i32 16 },
  { ptr, i32 } { ptr @eight_words, i32 32 }, { ptr, i32 } { ptr @double_at_four, i32 8 },
  { ptr, i32 } { ptr @double_anywhere, i32 8 }, { ptr, i32 } { ptr @wide_lanes, i32 16 },
  { ptr, i32 } { ptr @halves, i32 8 }, { ptr, i32 } { ptr @seven_bytes, i32 7 }]

define i32 @main() {
entry:
  %buffer = alloca [40 x i8], align 32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %go_on ]
  %row = getelementptr { ptr, i32 }, ptr @copiers, i32 %i
  %copier = load { ptr, i32 }, ptr %row
  %function = extractvalue { ptr, i32 } %copier, 0
  %bytes = extractvalue { ptr, i32 } %copier, 1
  store [40 x i8] zeroinitializer, ptr %buffer
  call void %function(ptr @source, ptr %buffer)
  %got = load i256, ptr %buffer
  %all = load i256, ptr @source
  %bits = shl i32 %bytes, 3
  %spare = sub i32 256, %bits
  %count = zext i32 %spare to i256
  %mask = lshr i256 -1, %count
  %wanted = and i256 %all, %mask
  %is_right = icmp eq i256 %got, %wanted
  %next = add i32 %i, 1
  br i1 %is_right, label %go_on, label %done
go_on:
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  %status = phi i32 [ %next, %loop ], [ 0, %go_on ]
  ret i32 %status
}
