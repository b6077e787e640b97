; Crystal names a string after its contents. Assembly text gives such a private symbol a number.
; RUN: %same-text %s
; RUN: %run-all %s | FileCheck %s
; CHECK: line

@"'line\0A'" = private constant [5 x i8] c"line\00"
@pointer = global ptr @"'line\0A'"

declare i32 @puts(ptr)

define private void @"say, \22it\22\0A"() {
  call i32 @puts(ptr @"'line\0A'")
  ret void
}

define i32 @main() {
  call void @"say, \22it\22\0A"()
  ret i32 0
}
