; Lanes that the mask or the length disables are neither divided, loaded, stored nor counted.
; RUN: %run-all %s | FileCheck %s
; CHECK: 105 7 9 -1

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@numbers = global <4 x i32> <i32 10, i32 20, i32 30, i32 40>
@out = global <4 x i32> splat (i32 -1)
declare i32 @printf(ptr, ...)

define i32 @main(i32 %count) {
  %three = add i32 %count, 2
  %mask = icmp ne <4 x i32> <i32 1, i32 0, i32 1, i32 1>, zeroinitializer
  %numbers = call <4 x i32> @llvm.vp.load.v4i32.p0(ptr @numbers, <4 x i1> %mask, i32 %three)
  %quotients = call <4 x i32> @llvm.vp.sdiv.v4i32(<4 x i32> %numbers, <4 x i32> <i32 5, i32 0, i32 10, i32 0>, <4 x i1> %mask, i32 %three)
  %sum = call i32 @llvm.vp.reduce.add.v4i32(i32 100, <4 x i32> %quotients, <4 x i1> %mask, i32 %three)
  %least = call <4 x i32> @llvm.vp.smax.v4i32(<4 x i32> %quotients, <4 x i32> splat (i32 7), <4 x i1> %mask, i32 %three)
  %merged = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %mask, <4 x i32> %least, <4 x i32> splat (i32 9), i32 %three)
  call void @llvm.vp.store.v4i32.p0(<4 x i32> %merged, ptr @out, <4 x i1> splat (i1 true), i32 %three)
  %out = load <4 x i32>, ptr @out
  %a = extractelement <4 x i32> %out, i32 0
  %b = extractelement <4 x i32> %out, i32 1
  %d = extractelement <4 x i32> %out, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum, i32 %a, i32 %b, i32 %d)
  ret i32 0
}
