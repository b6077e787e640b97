; A field that is poison does not spoil its neighbours in a copy.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 5

define void @f(ptr %o) noinline {
  %a = alloca [8 x i8], align 8
  %v = insertvalue { i32, i32 } poison, i32 5, 0
  store { i32, i32 } %v, ptr %a, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %o, ptr %a, i64 8, i1 false)
  ret void
}

define i32 @main() {
  %o = alloca i64, align 8
  store i64 0, ptr %o, align 4
  call void @f(ptr %o)
  %v = load i32, ptr %o, align 4
  ret i32 %v
}
