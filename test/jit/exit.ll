; Under --run, the C library may use the program's memory after its destructors have run.
; RUN: %belay --run %s | FileCheck %s
; CHECK: buffered

@stdout = external global ptr
@buffer = internal global [4096 x i8] zeroinitializer
@text = private constant [9 x i8] c"buffered\00"

declare void @setbuffer(ptr, ptr, i64)
declare i32 @puts(ptr)

define i32 @main() {
  %stream = load ptr, ptr @stdout
  call void @setbuffer(ptr %stream, ptr @buffer, i64 4096)
  call i32 @puts(ptr @text)
  ret i32 0
}
