; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s

; CHECK-LABEL: @overwritten(
; CHECK-NOT: store i32 1
; CHECK: }
define void @overwritten(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 2, ptr %p
  call void @unknown()
  ret void
b:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 100, i1 false)
  ret void
}

; Whoever catches the exception can read it.
; CHECK-LABEL: @seen_on_unwinding(
; CHECK: store i32 1
define void @seen_on_unwinding(ptr %p) {
  store i32 1, ptr %p
  call void @only_throws()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @never_read(
; CHECK-NEXT: :
; CHECK-NEXT: ret void
define void @never_read(i64 %i) {
  %array = alloca [100 x i32]
  %at = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %at
  ret void
}

; CHECK-LABEL: @made_in_place(
; CHECK-NEXT: :
; CHECK-NEXT: call void @make(ptr {{.*}}%result)
; CHECK-NEXT: ret void
define void @made_in_place(ptr dead_on_unwind noalias sret([50 x i64]) align 8 %result) {
  %first = alloca [50 x i64], align 8
  %second = alloca [50 x i64], align 8
  call void @make(ptr %first)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %second, ptr align 8 %first, i64 400, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %result, ptr align 8 %second, i64 400, i1 false)
  ret void
}

; The old value is still needed while the new one is made.
; CHECK-LABEL: @both_are_live(
; CHECK: call void @next(ptr %new, ptr %old)
define void @both_are_live() {
  %old = alloca [50 x i64]
  %new = alloca [50 x i64]
  call void @make(ptr %old)
  call void @next(ptr %new, ptr %old)
  call void @llvm.memcpy.p0.p0.i64(ptr %old, ptr %new, i64 400, i1 false)
  call void @next(ptr %old, ptr null)
  ret void
}

; CHECK-LABEL: @constant_table(
; CHECK-NEXT: :
; CHECK-NEXT: getelementptr i32, ptr @primes
define i32 @constant_table(i64 %i) {
  %copy = alloca [5 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 @primes, i64 20, i1 false)
  %at = getelementptr i32, ptr %copy, i64 %i
  %x = load i32, ptr %at
  ret i32 %x
}

; CHECK-LABEL: @source_changes(
; CHECK: @llvm.memcpy
; CHECK: call void @look(ptr %copy)
define void @source_changes(ptr %p) {
  %copy = alloca [50 x i64], align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %p, i64 400, i1 false)
  store i8 1, ptr %p
  call void @look(ptr %copy)
  ret void
}

@primes = constant [5 x i32] [i32 2, i32 3, i32 5, i32 7, i32 11], align 4
declare void @unknown()
declare void @only_throws() memory(none)
declare void @make(ptr captures(none))
declare void @next(ptr captures(none), ptr readonly captures(none))
declare void @look(ptr readonly captures(none)) memory(argmem: readwrite, inaccessiblemem: write)
