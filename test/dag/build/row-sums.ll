; The sum of a row of bytes goes on from a scalar without passing that through a vector.
; RUN: %belay -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s
; RUN: %run-all %s | FileCheck %s --check-prefix=OUT
; OUT: 1136 1141

; CHECK-LABEL: row:
; CHECK-NOT: {{ymm|pinsr|pand}}
; CHECK: psadbw
; CHECK-NOT: {{ymm|pinsr|pand}}
; CHECK: ret
define i32 @row(ptr %row, i32 %before) {
  %start = insertelement <8 x i32> <i32 poison, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>, i32 %before, i64 0
  %further = getelementptr i8, ptr %row, i32 8
  %first = load <8 x i8>, ptr %row, align 1
  %second = load <8 x i8>, ptr %further, align 1
  %wide_first = zext <8 x i8> %first to <8 x i32>
  %wide_second = zext <8 x i8> %second to <8 x i32>
  %some = add <8 x i32> %wide_first, %start
  %all = add <8 x i32> %wide_second, %some
  %total = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %all)
  ret i32 %total
}

define i32 @row_with_more(ptr %row, i32 %before) {
  %start = insertelement <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 105>, i32 %before, i64 0
  %first = load <8 x i8>, ptr %row, align 1
  %wide_first = zext <8 x i8> %first to <8 x i32>
  %all = add <8 x i32> %wide_first, %start
  %total = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %all)
  ret i32 %total
}

@bytes = global [17 x i8] c"\01\02\03\04\05\06\07\08\09\0A\0B\0C\0D\0E\0F\10\FF"
@format = constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %a = call i32 @row(ptr @bytes, i32 1000)
  %b = call i32 @row_with_more(ptr @bytes, i32 1000)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b)
  ret i32 0
}
