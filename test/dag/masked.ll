; Masked accesses touch only the lanes that are enabled: the others here are null, or must keep their values.
; RUN: %run-all %s | FileCheck %s

; CHECK:      10 -1 30 -1
; CHECK-NEXT: 10 -1 20 -1
; CHECK-NEXT: 40 -1 20 -1
; CHECK-NEXT: 1 20 3 40
; CHECK-NEXT: 5 7 3 40
; CHECK-NEXT: 5 3 3 1

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@numbers = global [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@mask = global <4 x i1> <i1 true, i1 false, i1 true, i1 false>
@places = global <4 x ptr> <ptr getelementptr (i32, ptr @numbers, i32 3), ptr null,
                            ptr getelementptr (i32, ptr @numbers, i32 1), ptr null>
declare i32 @printf(ptr, ...)

define void @show(<4 x i32> %v) {
  %a = extractelement <4 x i32> %v, i32 0
  %b = extractelement <4 x i32> %v, i32 1
  %c = extractelement <4 x i32> %v, i32 2
  %d = extractelement <4 x i32> %v, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define void @show_numbers() {
  %v = load <4 x i32>, ptr @numbers, align 4
  call void @show(<4 x i32> %v)
  ret void
}

define i32 @main() {
  %m = load <4 x i1>, ptr @mask
  %p = load <4 x ptr>, ptr @places
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 @numbers, <4 x i1> %m, <4 x i32> splat (i32 -1))
  call void @show(<4 x i32> %loaded)
  %expanded = call <4 x i32> @llvm.masked.expandload.v4i32(ptr @numbers, <4 x i1> %m, <4 x i32> splat (i32 -1))
  call void @show(<4 x i32> %expanded)
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %p, <4 x i1> %m, <4 x i32> splat (i32 -1))
  call void @show(<4 x i32> %gathered)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr align 4 @numbers, <4 x i1> %m)
  call void @show_numbers()
  call void @llvm.masked.compressstore.v4i32(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr @numbers, <4 x i1> %m)
  call void @show_numbers()
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr> align 4 %p, <4 x i1> %m)
  call void @show_numbers()
  ret i32 0
}
