; A closure is a two-field struct passed by value, and a statepoint calls the code pointer in its second field.
; RUN: %run-all %s

; Right behaviour: the second field is called.

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare i32 @llvm.experimental.gc.result.i32(token)

define i32 @unrelated(i32 %x) {
  ret i32 -1
}

define i32 @triple(i32 %x) {
  %r = mul i32 %x, 3
  ret i32 %r
}

define i32 @apply({ ptr, ptr } %closure, i32 %x) noinline gc "statepoint-example" {
  %code = extractvalue { ptr, ptr } %closure, 1
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr elementtype(i32 (i32)) %code, i32 1, i32 0, i32 %x, i32 0, i32 0)
  %r = call i32 @llvm.experimental.gc.result.i32(token %t)
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @apply({ ptr, ptr } { ptr @unrelated, ptr @triple }, i32 14)
  %ok = icmp eq i32 %r, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
