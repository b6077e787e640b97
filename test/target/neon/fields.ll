; One shuffle may look both like a field of what is loaded and like fields that are put together to be stored.
; RUN: %run-all %s | FileCheck %s

@pairs = global [8 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17]
@evens = global [4 x i32] zeroinitializer
@format = constant [7 x i8] c"%d %d\0A\00"

declare i32 @printf(ptr, ...)

define void @copy_evens(ptr %from, ptr %to) noinline {
  %all = load <8 x i32>, ptr %from, align 4
  %some = shufflevector <8 x i32> %all, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 poison, i32 poison>
  store <4 x i32> %some, ptr %to, align 4
  ret void
}

; CHECK: 10 12
define i32 @main() {
  call void @copy_evens(ptr @pairs, ptr @evens)
  %first = load i32, ptr @evens
  %second = load i32, ptr getelementptr (i32, ptr @evens, i32 1)
  call i32 (ptr, ...) @printf(ptr @format, i32 %first, i32 %second)
  ret i32 0
}
