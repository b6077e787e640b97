; Passes call intrinsics with no declarations and no suffixes, and bitcode must have one declaration for each type.
; RUN: %belay -O0 --emit=llvm --bitcode %s -o %t.bc && opt-22 -S %t.bc | FileCheck %s
; RUN: %belay -filetype=null %t.bc
; CHECK: call i8 @llvm.umax.i8(i8 %narrow, i8 1)
; CHECK: call i32 @llvm.umax.i32(i32 %wide, i32 2)
; CHECK: call i8 @llvm.umax.i8(i8 %narrow, i8 3)
; CHECK: call <2 x i64> @llvm.umax.v2i64(

define void @first(i8 %narrow, i32 %wide) {
  call i8 @llvm.umax(i8 %narrow, i8 1)
  call i32 @llvm.umax(i32 %wide, i32 2)
  call i8 @llvm.umax(i8 %narrow, i8 3)
  ret void
}

define <2 x i64> @second(<2 x i64> %lanes) {
  %most = call <2 x i64> @llvm.umax(<2 x i64> %lanes, <2 x i64> zeroinitializer)
  ret <2 x i64> %most
}
