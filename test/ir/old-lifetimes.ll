; Old markers of lifetimes come out in the form that LLVM 22 verifies.
; RUN: %belay -O0 --emit=llvm --bitcode %s -o - | opt-22 -S | FileCheck %s
; CHECK: call void @llvm.lifetime.start.p0(ptr %local)
; CHECK: call void @llvm.lifetime.end.p0(ptr %local)
; CHECK: call void @llvm.lifetime.end.p0(ptr poison)

declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.lifetime.end.p0i8(i64, i8*)

define void @f(i8* %other) {
  %local = alloca [4 x i8]
  %cast = bitcast [4 x i8]* %local to i8*
  %first = getelementptr [4 x i8], [4 x i8]* %local, i64 0, i64 0
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %cast)
  call void @llvm.lifetime.end.p0i8(i64 4, i8* %first)
  call void @llvm.lifetime.end.p0i8(i64 4, i8* %other)
  ret void
}
