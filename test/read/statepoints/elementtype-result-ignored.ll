; Call a function with a large result through a statepoint and read no gc.result; the callee still needs its hidden
; result pointer.
; RUN: %run-all %s

%wide = type { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 }

@seen = global i32 0

define %wide @record(i32 %n) noinline {
  store i32 %n, ptr @seen
  ret %wide { i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10 }
}

define i32 @main(i32 %argc) gc "statepoint-example" {
  %n = add i32 %argc, 41
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(%wide (i32)) @record, i32 1, i32 0, i32 %n, i32 0, i32 0)
  %seen = load i32, ptr @seen
  %wrong = icmp ne i32 %seen, %n
  %status = zext i1 %wrong to i32
  ret i32 %status
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
