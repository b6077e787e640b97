; Whatever moves or goes when a linker cuts sections at their symbols, every distance and address stays true.
; REQUIRES: macos-tools
; RUN: %run-macos %s | FileCheck %s
; RUN: %run-macos -code-model=large %s | FileCheck %s
; RUN: for arch in arm64 x86_64; do %belay -mtriple=$arch-apple-macos13 %s -o - | \
; RUN:   clang -target $arch-apple-macos13 -c -x assembler - -o %t.$arch.o && echo > %t.ll || exit; done
; RUN: %run-macos-arm64 %t.ll %t.arm64.o | FileCheck %s
; RUN: %run-macos-x86_64 %t.ll %t.x86_64.o | FileCheck %s

; CHECK: early
; CHECK-NEXT: late
; CHECK-NEXT: near
; CHECK-NEXT: far
; CHECK-NEXT: through a stub
; CHECK-NEXT: 42 7 2 100 5 2.5
; CHECK-NEXT: late
; CHECK-NEXT: early

@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @late, ptr null }, { i32, ptr, ptr } { i32 101, ptr @early, ptr null }]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @late, ptr null }, { i32, ptr, ptr } { i32 101, ptr @early, ptr null }]

@early.text = private unnamed_addr constant [6 x i8] c"early\00"
@late.text = private unnamed_addr constant [5 x i8] c"late\00"
@stub.text = private unnamed_addr constant [15 x i8] c"through a stub\00"
@format = private unnamed_addr constant [19 x i8] c"%d %d %d %g %d %g\0A\00"

@near = internal constant [5 x i8] c"near\00"
@dead = internal constant [100 x i8] c"This lies between the two ends of a distance, until the linker drops it............................\00"
@distances = internal constant { i32, i32, i64 } {
  i32 trunc (i64 sub (i64 ptrtoint (ptr @near to i64), i64 ptrtoint (ptr @distances to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @puts to i64), i64 ptrtoint (ptr @distances to i64)) to i32),
  i64 sub (i64 ptrtoint (ptr @far to i64), i64 ptrtoint (ptr @near to i64)) }
@far = internal global [4 x i8] c"far\00"
@empty = global {} zeroinitializer
@pair = thread_local global [2 x i32] [i32 4, i32 5]
@second = thread_local alias i32, getelementptr (i32, ptr @pair, i64 1)
@steps = internal constant [2 x i16] [i16 0, i16 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@step, %two) to i64),
                                                              i64 ptrtoint (ptr blockaddress(@step, %one) to i64)) to i16)]

declare i32 @puts(ptr) unnamed_addr
declare i32 @printf(ptr, ...)

define internal void @early() {
  call i32 @puts(ptr @early.text)
  ret void
}

define void @late() {
  call i32 @puts(ptr @late.text)
  ret void
}

define internal i32 @prefixed() noinline prefix i32 42 { ret i32 7 }

define internal i32 @step(i64 %index) noinline {
  %entry = getelementptr i16, ptr @steps, i64 %index
  %distance = load volatile i16, ptr %entry
  %to = getelementptr i8, ptr blockaddress(@step, %one), i16 %distance
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}

; Apple's library has another name for this.
define internal double @power(double %exponent) noinline {
  %power = call double @llvm.exp10.f64(double %exponent)
  ret double %power
}

define internal double @first_float(i32, ...) noinline {
  %list = alloca [32 x i8], align 8
  call void @llvm.va_start(ptr %list)
  %float = va_arg ptr %list, float
  %double = fpext float %float to double
  ret double %double
}

define i32 @main() {
  %to.near = load volatile i32, ptr @distances
  %near = getelementptr i8, ptr @distances, i32 %to.near
  call i32 @puts(ptr %near)
  %to.far = load volatile i64, ptr getelementptr (i8, ptr @distances, i64 8)
  %far = getelementptr i8, ptr %near, i64 %to.far
  call i32 @puts(ptr %far)
  %to.puts = load volatile i32, ptr getelementptr (i8, ptr @distances, i64 4)
  %puts = getelementptr i8, ptr @distances, i32 %to.puts
  call i32 %puts(ptr @stub.text)

  %prefix = load volatile i32, ptr getelementptr (i8, ptr @prefixed, i64 -4), align 1
  %seven = call i32 @prefixed()
  %two = call i32 @step(i64 1)
  %hundred = call double @power(double 2.0)
  %five = load i32, ptr @second
  %float = call double (i32, ...) @first_float(i32 0, float 2.5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %prefix, i32 %seven, i32 %two, double %hundred, i32 %five, double %float)
  ret i32 0
}
