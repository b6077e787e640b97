; A register that a feature or graalcc reserves is never allocated, and can be named.
; RUN: split-file-22 %s %t
; RUN: sed s/THREAD/r15/ %t/global.ll > %t/x64.ll && %run-x64 %t/x64.ll -mattr=+reserve-r15 && %same-text-x64 %t/x64.ll -mattr=+reserve-r15
; RUN: sed s/THREAD/r12/ %t/global.ll > %t/x64.ll && %run-x64 %t/x64.ll -mattr=+reserve-r12,+reserve-r14,+reserve-r15
; RUN: sed s/THREAD/x28/ %t/global.ll > %t/a64.ll && %run-a64 %t/a64.ll -mattr=+reserve-x28
; RUN: sed s/THREAD/x18/ %t/global.ll > %t/a64.ll && %run-a64 %t/a64.ll -mattr=+reserve-x18
; RUN: sed 's/THREAD/r9/; s/i64/i32/g' %t/global.ll > %t/arm.ll && %run-arm %t/arm.ll -mattr=+reserve-r9

; With graalcc a function allocates neither register, though it saves one that it writes by name, as with llc.
; RUN: sed s/THREAD/r15/ %t/graal.ll | %belay -mtriple=x86_64-linux-gnu | FileCheck %s --check-prefixes=GRAAL,X64
; RUN: sed s/THREAD/x28/ %t/graal.ll | %belay -mtriple=aarch64-linux-gnu | FileCheck %s --check-prefixes=GRAAL,A64
; GRAAL-LABEL: busy:
; GRAAL-NOT: {{r14|r15|x27|x28}}
; GRAAL-LABEL: set:
; X64: pushq %r15
; X64: mov %rax, %r15
; A64: stp x28, x30
; A64: mov x28, x0

; RUN: not %belay -mtriple=x86_64-linux-gnu -mattr=+reserve-r13 %t/taken.ll -o - 2>&1 | FileCheck %s --check-prefix=TAKEN
; RUN: not %belay -mtriple=aarch64-linux-gnu -mattr=+reserve-x20 %t/taken.ll -o - 2>&1 | FileCheck %s --check-prefix=TAKEN
; TAKEN: taken.ll:3:{{.*}}in a register that is reserved
; RUN: not %belay -mtriple=x86_64-linux-gnu -mattr=+reserve-r11 %t/taken.ll -o - 2>&1 | grep "'reserve-r11' is not supported"

;--- global.ll
@wide = global i1920 1

; The frame needs a base pointer, and the copy every register.
define i64 @busy(i32 %count) noinline {
  %aligned = alloca i1920, align 64
  %dynamic = alloca i8, i32 %count
  store volatile i8 0, ptr %dynamic
  %all = load volatile i1920, ptr @wide
  %thread = call i64 @llvm.read_register.i64(metadata !0)
  store volatile i1920 %all, ptr %aligned
  ret i64 %thread
}

define void @set(i64 %thread) noinline {
  call void @llvm.write_register.i64(metadata !0, i64 %thread)
  ret void
}

define i32 @main() {
  %old = call i64 @llvm.read_register.i64(metadata !0)
  call void @set(i64 99)
  %thread = call i64 @busy(i32 5)
  call void @set(i64 %old)
  %wrong = icmp ne i64 %thread, 99
  %status = zext i1 %wrong to i32
  ret i32 %status
}
!0 = !{!"THREAD"}

;--- graal.ll
define graalcc void @busy(ptr %from, i32 %count) {
  %aligned = alloca i1920, align 64
  %dynamic = alloca i8, i32 %count
  store volatile i8 0, ptr %dynamic
  %all = load volatile i1920, ptr %from
  store volatile i1920 %all, ptr %aligned
  ret void
}

define graalcc void @set(i64 %thread) {
  call void @llvm.write_register.i64(metadata !0, i64 %thread)
  ret void
}
!0 = !{!"THREAD"}

;--- taken.ll
declare swiftcc void @method(ptr swiftself)
define void @f(ptr %self) {
  call swiftcc void @method(ptr swiftself %self)
  ret void
}
