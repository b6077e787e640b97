; -stack-size-section lists each frame that has a fixed size, and -align-all-functions aligns each function.
; RUN: %belay -mtriple=x86_64-linux-gnu -stack-size-section -align-all-functions=7 -filetype=obj %s -o %t.o
; RUN: llvm-readobj-22 --stack-sizes --symbols %t.o | FileCheck %s -DSIZE=0x3E8
; RUN: %belay -mtriple=aarch64-linux-gnu -stack-size-section -align-all-functions=7 -filetype=obj %s -o %t.o
; RUN: llvm-readobj-22 --stack-sizes --symbols %t.o | FileCheck %s -DSIZE=0x400
; RUN: %belay -mtriple=x86_64-linux-gnu -stack-size-section -function-sections %s -o %t.s && as %t.s -o %t.o
; RUN: llvm-readobj-22 --stack-sizes %t.o | FileCheck %s --check-prefix=TEXT

; CHECK: Name: leaf
; CHECK-NEXT: Value: 0x0
; CHECK: Name: buffered
; CHECK-NEXT: Value: 0x80
; CHECK: Name: growing
; CHECK-NEXT: Value: 0x100
; CHECK: Functions: [leaf]
; CHECK-NEXT: Size: 0x0
; CHECK: Functions: [buffered]
; CHECK-NEXT: Size: [[SIZE]]
; CHECK-NOT: growing

; TEXT: Functions: [leaf]
; TEXT: Functions: [buffered]
; TEXT-NEXT: Size: 0x3E8

define void @leaf() {
  ret void
}

define void @buffered() {
  %buffer = alloca [1000 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @growing(i32 %count) {
  %buffer = alloca i8, i32 %count
  call void @use(ptr %buffer)
  ret void
}

declare void @use(ptr)
