; RUN: %belay --optimize --verify-each --emit=llvm %s -o %t.ll
; RUN: FileCheck %s --input-file=%t.ll --implicit-check-not=@dead --implicit-check-not=@unread --implicit-check-not=@unwritten
; RUN: opt-22 -passes=verify -disable-output %t.ll
; RUN: %run-all --optimize %s | FileCheck %s --check-prefix=OUT
; OUT: 4 30 9 2

$group = comdat any

; CHECK-DAG: @listed =
; CHECK-DAG: @in_group =
@unwritten = internal global i32 4
@unread = internal global i32 0
@dead_table = internal constant ptr @dead_function
@listed = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"
@in_group = linkonce_odr global i32 1, comdat($group)
@group = weak_odr global i32 2, comdat
@counter = internal global i32 1

define internal void @dead_function() {
  store ptr @dead_table, ptr @sink
  ret void
}

; The first is always 3, the second is not used, the third is only read, and nobody wants the result.
; CHECK-LABEL: define internal void @reshaped({} %{{.*}}, {} %{{.*}}, { i32, i32 } %{{.*}})
define internal i32 @reshaped(i32 %factor, i32 %unused, ptr %pair) noinline {
  %a = load i32, ptr %pair
  %second = getelementptr i32, ptr %pair, i32 1
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  %product = mul i32 %sum, %factor
  store volatile i32 %product, ptr @sink
  ret i32 %sum
}

; A function that is handed to another has callers that are not known, even if that one only calls it.
; CHECK-LABEL: define internal i32 @callback(i32 %unused, i32 %x)
define internal i32 @callback(i32 %unused, i32 %x) noinline {
  %y = mul i32 %x, %x
  ret i32 %y
}
define i32 @apply(ptr %f) noinline {
  %y = call i32 %f(i32 0, i32 3)
  ret i32 %y
}

; A variable that is lent to a call may be what that call's argument points at.
define i32 @reads_after_writing(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr @counter
  %again = load i32, ptr %p
  ret i32 %again
}

; Nothing is inferred of a body that the linker may exchange for another.
; CHECK-LABEL: @effects(
; CHECK-NOT: @exact
; CHECK: @inexact
define void @effects() {
  call void @exact()
  call void @inexact()
  ret void
}
define void @exact() noinline {
  ret void
}
define weak_odr void @inexact() noinline {
  ret void
}

@sink = global i32 0
@format = constant [13 x i8] c"%d %d %d %d\0A\00"
define i32 @main(i32 %count) {
  %pair = alloca [2 x i32]
  store [2 x i32] [i32 4, i32 6], ptr %pair
  store i32 %count, ptr @unread
  %a = load i32, ptr @unwritten
  call i32 @reshaped(i32 3, i32 %count, ptr %pair)
  %b = load volatile i32, ptr @sink
  %c = call i32 @apply(ptr @callback)
  %d = call i32 @reads_after_writing(ptr @counter)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret i32 0
}
declare i32 @printf(ptr, ...)
