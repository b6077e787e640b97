; A patch point calls through r12, and its constant target is a movw and a movt that a runtime can rewrite.
; RUN: %belay -O2 %s -o - | FileCheck %s
; RUN: %run-arm %s
target triple = "armv7-linux-gnueabihf"

; CHECK-LABEL: constant_target:
; CHECK:       movw r12, #4
; CHECK-NEXT:  movt r12, #0
; CHECK-NEXT:  blx r12
; CHECK-NEXT:  nop
; CHECK-NEXT:  pop
define void @constant_target() {
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 16, ptr inttoptr (i32 4 to ptr), i32 0)
  ret void
}

define i64 @subtract(i64 %a, i32 %b, i32 %c, i32 %on_stack) {
  %wide = zext i32 %on_stack to i64
  %difference = sub i64 %a, %wide
  ret i64 %difference
}

define i32 @main() {
  %result = call i64 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i64(i64 2, i32 24, ptr @subtract, i32 4,
                                                                                i64 4294967296, i32 0, i32 0, i32 1)
  %is_wrong = icmp ne i64 %result, 4294967295
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}

declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
declare i64 @llvm.experimental.patchpoint.i64(i64, i32, ptr, i32, ...)
