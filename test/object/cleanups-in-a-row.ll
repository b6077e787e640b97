; A forced unwind passes two of C++'s cleanups. ARM's runtime aborts at the second unless it is told that the first ended.
; RUN: %run-all %s -pthread | FileCheck %s
; CHECK:      inner
; CHECK-NEXT: outer

@inner.text = private constant [6 x i8] c"inner\00"
@outer.text = private constant [6 x i8] c"outer\00"

declare i32 @__gxx_personality_v0(...)
declare i32 @puts(ptr) nounwind
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(ptr, ptr)
declare void @pthread_exit(ptr)

define void @guard(ptr %callee, ptr %text) personality ptr @__gxx_personality_v0 {
  invoke void %callee(ptr null) to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call i32 @puts(ptr %text)
  resume { ptr, i32 } %exception
}

define void @inner(ptr %unused) {
  call void @guard(ptr @pthread_exit, ptr @inner.text)
  ret void
}

define ptr @outer(ptr %unused) {
  call void @guard(ptr @inner, ptr @outer.text)
  ret ptr null
}

define i32 @main() {
  %place = alloca ptr
  call i32 @pthread_create(ptr %place, ptr null, ptr @outer, ptr null)
  %thread = load ptr, ptr %place
  %status = call i32 @pthread_join(ptr %thread, ptr null)
  ret i32 %status
}
