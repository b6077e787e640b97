; Where every function that pops has all its arguments in registers, the callers' frames have their sizes.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o && %belay --dump-maps %t.o | FileCheck %s
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=obj %s -o %t.o && %belay --dump-maps %t.o | FileCheck %s
; RUN: %belay -mtriple=armv7-linux-gnueabihf -filetype=obj %s -o %t.o && %belay --dump-maps %t.o | FileCheck %s

declare tailcc void @few(i32, i32)

; CHECK: direct: frame size {{[0-9]+}}
define void @direct() gc "statepoint-example" {
  call tailcc void @few(i32 1, i32 2)
  ret void
}

; CHECK: indirect: frame size {{[0-9]+}}
define void @indirect(ptr %closure) gc "statepoint-example" {
  call tailcc void %closure(i32 1)
  ret void
}

; CHECK: passes_many: frame size unknown
define void @passes_many(ptr %closure) gc "statepoint-example" {
  call tailcc void %closure([14 x i64] zeroinitializer)
  ret void
}

; CHECK: allocates: frame size unknown
define void @allocates(ptr %closure, i32 %count) gc "statepoint-example" {
  %buffer = alloca i8, i32 %count
  call tailcc void %closure(ptr %buffer)
  ret void
}
