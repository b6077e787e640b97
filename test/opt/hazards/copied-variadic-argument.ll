; The call itself reads what it copies, though its callee says that it reads no memory.
; RUN: %belay --optimize --verify-each --emit=llvm %s | FileCheck %s

define i64 @third(i32 %n, ...) noinline nounwind willreturn memory(none) {
  %list = alloca [4 x ptr]
  call void @llvm.va_start(ptr %list)
  %field = getelementptr i8, ptr %list, i64 8
  %area = load ptr, ptr %field
  %place = getelementptr i64, ptr %area, i64 2
  %value = load i64, ptr %place
  ret i64 %value
}

; CHECK-LABEL: @caller(
; CHECK: store i64 42
; CHECK: call i64 (i32, ...) @third(
define i64 @caller() {
  %record = alloca [4 x i64]
  %place = getelementptr i64, ptr %record, i64 2
  store i64 42, ptr %place
  %value = call i64 (i32, ...) @third(i32 0, ptr byval([4 x i64]) %record)
  ret i64 %value
}
