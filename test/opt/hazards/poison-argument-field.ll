; A field that only later proves to be poison does not spoil its neighbours in a copy, here or in LLVM.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 5
; RUN: %belay --optimize --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @pair(
; CHECK-DAG: freeze i32 %first
; CHECK-DAG: freeze i32 %second

define void @pair(ptr %o, i32 %first, i32 %second) {
  %a = alloca [8 x i8], align 8
  %upper = getelementptr i8, ptr %a, i64 4
  store i32 %first, ptr %a, align 4
  store i32 %second, ptr %upper, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %o, ptr %a, i64 8, i1 false)
  ret void
}

define i32 @main() {
  %o = alloca i64, align 8
  call void @pair(ptr %o, i32 5, i32 poison)
  %v = load i32, ptr %o, align 4
  ret i32 %v
}
