; Bytes that are poison do not spoil their neighbours in a copy.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 5

define void @f(ptr %o, i32 %x) noinline {
  %a = alloca [8 x i8], align 8
  store i32 %x, ptr %a, align 4
  %h = getelementptr i8, ptr %a, i64 4
  store i32 poison, ptr %h, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %o, ptr %a, i64 8, i1 false)
  ret void
}

define void @g(ptr %o, i32 %x) noinline {
  %a = alloca [8 x i8], align 8
  %v = insertvalue { i32, i32 } poison, i32 %x, 0
  store { i32, i32 } %v, ptr %a, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %o, ptr %a, i64 8, i1 false)
  ret void
}

define void @u(ptr %o, i32 %x) noinline {
  %a = alloca [8 x i8], align 8
  store i32 %x, ptr %a, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %o, ptr %a, i64 8, i1 false)
  ret void
}

define void @w(ptr %o, i16 %x) noinline {
  %a = alloca [8 x i8], align 8
  %v = insertelement <4 x i16> poison, i16 7, i32 0
  store <4 x i16> %v, ptr %a, align 8
  %l = load i16, ptr %a, align 2
  store i16 %l, ptr %o, align 2
  ret void
}

define i16 @w2(ptr %a) noinline {
  store <4 x i16> <i16 7, i16 poison, i16 3, i16 4>, ptr %a, align 8
  %l = load i16, ptr %a, align 2
  ret i16 %l
}

define i32 @main() {
  %o = alloca i64, align 8
  store i64 0, ptr %o, align 4
  call void @f(ptr %o, i32 5)
  %v = load i32, ptr %o, align 4
  ret i32 %v
}
