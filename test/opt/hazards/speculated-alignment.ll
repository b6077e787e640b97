; A load that moves above a branch claims no more alignment than its object has.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: load <4 x i32>, ptr %bytes, align 1{{$}}

declare void @fill(ptr)

define <4 x i32> @f(i1 %is_aligned, ptr %other) {
entry:
  %bytes = alloca [17 x i8], align 1
  call void @fill(ptr %bytes)
  br i1 %is_aligned, label %join, label %clear
clear:
  store <4 x i32> zeroinitializer, ptr %other
  br label %join
join:
  %p = phi ptr [ %bytes, %entry ], [ %other, %clear ]
  %v = load <4 x i32>, ptr %p, align 16
  ret <4 x i32> %v
}
