; A negative constant that enters a narrow phi has ones above it, so the phi still needs its zero extension.
; RUN: %run-all %s | FileCheck %s
; CHECK:      65280 192
; CHECK-NEXT: 255 12

@format = private constant [7 x i8] c"%u %u\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  br label %loop
loop:
  %half = phi i16 [ -256, %entry ], [ %next.half, %loop ]
  %byte = phi i8 [ -64, %entry ], [ %next.byte, %loop ]
  %wide.half = zext i16 %half to i32
  %wide.byte = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide.half, i32 %wide.byte)
  %next.half = lshr i16 %half, 8
  %next.byte = lshr i8 %byte, 4
  %done = icmp ult i32 %wide.half, 256
  br i1 %done, label %exit, label %loop
exit:
  ret i32 0
}
