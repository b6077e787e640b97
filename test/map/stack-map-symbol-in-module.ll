; A module finds its own stack map table by declaring __LLVM_StackMaps, to register it with the runtime.
; RUN: %run-all %s

; Right behaviour: the name binds to the table of this object file.

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)

@__LLVM_StackMaps = external dso_local constant i8

define void @nothing() noinline {
  ret void
}

define i32 @main() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0)
  %version = load i8, ptr @__LLVM_StackMaps
  %at = getelementptr i8, ptr @__LLVM_StackMaps, i32 12
  %records = load i32, ptr %at
  %v = icmp eq i8 %version, 3
  %n = icmp eq i32 %records, 1
  %ok = and i1 %v, %n
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
