; Constructors and destructors run by priority; ifuncs, prefix data and thread-local variables work.
; RUN: %run-all %s | FileCheck %s
; RUN: %same-text %s
; CHECK:      early
; CHECK-NEXT: late
; CHECK-NEXT: 42 77 5
; CHECK-NEXT: last

@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr null }, { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @last, ptr null }]

@early.text = private unnamed_addr constant [6 x i8] c"early\00"
@late.text = private unnamed_addr constant [5 x i8] c"late\00"
@last.text = private unnamed_addr constant [5 x i8] c"last\00"
@format = private unnamed_addr constant [10 x i8] c"%d %d %d\0A\00"
@own = thread_local global i32 5

declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)

define internal void @early() {
  call i32 @puts(ptr @early.text)
  ret void
}

define internal void @late() {
  call i32 @puts(ptr @late.text)
  ret void
}

define internal void @last() {
  call i32 @puts(ptr @last.text)
  ret void
}

define internal i32 @chosen() prefix i32 77 {
  ret i32 42
}

define internal ptr @choose() {
  ret ptr @chosen
}

@indirect = ifunc i32 (), ptr @choose

define i32 @main() {
  %result = call i32 @indirect()
  %prefix = load i32, ptr getelementptr (i32, ptr @chosen, i32 -1)
  %own = load i32, ptr @own
  call i32 (ptr, ...) @printf(ptr @format, i32 %result, i32 %prefix, i32 %own)
  ret i32 0
}
