; swifterror, and variadic arguments passed on by musttail.
; RUN: %run-all %s | FileCheck %s

; CHECK:      7 then 42
; CHECK-NEXT: 1 2.5 3 4 5 6 7 8 9 10.5

@two = private constant [12 x i8] c"%d then %d\0A\00"
@many = private constant [31 x i8] c"%d %g %d %d %d %d %d %d %d %g\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @getpid()

define swiftcc i32 @fail(ptr swifterror %error) noinline {
  %before = load ptr, ptr %error
  store ptr inttoptr (i32 42 to ptr), ptr %error
  %number = ptrtoint ptr %before to i32
  ret i32 %number
}

define swiftcc i32 @relay(ptr swifterror %error) noinline {
  call i32 @getpid()
  %number = tail call swiftcc i32 @fail(ptr swifterror %error)
  ret i32 %number
}

define i32 @thunk(ptr %format, ...) noinline {
  call i32 @getpid()
  %count = musttail call i32 (ptr, ...) @printf(ptr %format, ...)
  ret i32 %count
}

define i32 @main() {
  %error = alloca swifterror ptr
  store ptr inttoptr (i32 7 to ptr), ptr %error
  %before = call swiftcc i32 @relay(ptr swifterror %error)
  %thrown = load ptr, ptr %error
  %after = ptrtoint ptr %thrown to i32
  call i32 (ptr, ...) @printf(ptr @two, i32 %before, i32 %after)
  call i32 (ptr, ...) @thunk(ptr @many, i32 1, double 2.5, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, double 10.5)
  ret i32 0
}

; A register that the caller must preserve can still be passed on as it came.
define swiftcc void @forward_self(ptr swiftself %self) {
  musttail call swiftcc void @forward_self(ptr swiftself %self)
  ret void
}
