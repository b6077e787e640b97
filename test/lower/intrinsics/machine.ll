; Rounding modes, the environment, trampolines and patterns, on every target.
; RUN: %run-all %s -lm -Wl,--no-warn-execstack | FileCheck %s
; RUN: %same-text %s

@format = private constant [4 x i8] c"%x\0A\00"
@one = global float 1.0
declare i32 @printf(ptr, ...)

define void @show(i32 %number) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %number)
  ret void
}

define void @show_rounding() {
  %mode = call i32 @llvm.get.rounding()
  call void @show(i32 %mode)
  %one = load volatile float, ptr @one
  %third = fdiv float %one, 3.0
  %bits = bitcast float %third to i32
  call void @show(i32 %bits)
  ret void
}

define i32 @inner(ptr nest %chain, i32 %addend) {
  %outer = load i32, ptr %chain
  %sum = add i32 %outer, %addend
  ret i32 %sum
}

define i32 @main(i32 %count) {
; CHECK: 1
; CHECK-NEXT: 3eaaaaab
  call void @show_rounding()
; CHECK-NEXT: 3
; CHECK-NEXT: 3eaaaaaa
  call void @llvm.set.rounding(i32 3)
  call void @show_rounding()
  %downward = call i64 @llvm.get.fpmode.i64()
; CHECK-NEXT: 2
; CHECK-NEXT: 3eaaaaab
  %two = add i32 %count, 1
  call void @llvm.set.rounding(i32 %two)
  call void @show_rounding()
; CHECK-NEXT: 3
  call void @llvm.set.fpmode.i64(i64 %downward)
  call void @show_rounding()
; CHECK: {{^}}1
  call void @llvm.reset.fpenv()
  call void @show_rounding()

; CHECK: 2a
  %outer = alloca i32
  %room = alloca [32 x i8], align 16
  store i32 40, ptr %outer
  call void @llvm.init.trampoline(ptr %room, ptr @inner, ptr %outer)
  %closure = call ptr @llvm.adjust.trampoline(ptr %room)
  %sum = call i32 %closure(i32 2)
  call void @show(i32 %sum)

; CHECK-NEXT: 12341234
; CHECK-NEXT: {{^}}0
  %halves = alloca [2 x i32]
  store [2 x i32] zeroinitializer, ptr %halves
  %second = getelementptr i32, ptr %halves, i32 1
  %none = sub i32 %count, 1
  call void @llvm.experimental.memset.pattern.p0.i16.i32(ptr %halves, i16 4660, i32 %two, i1 false)
  call void @llvm.experimental.memset.pattern.p0.i16.i32(ptr %second, i16 4660, i32 %none, i1 false)
  %filled = load i32, ptr %halves
  %spared = load i32, ptr %second
  call void @show(i32 %filled)
  call void @show(i32 %spared)
  ret i32 0
}
