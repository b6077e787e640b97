; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; RUN: %run-all --optimize %s | FileCheck %s --check-prefix=OUT
; OUT: 30 0 -1 3 1 0 500500

; CHECK: @[[TABLE:table.*]] = private {{.*}}constant [4 x i32] [i32 7, i32 30, i32 0, i32 12]

; CHECK-LABEL: @table(
; CHECK-NOT: switch
; CHECK: getelementptr i32, ptr @[[TABLE]]
define i32 @table(i32 %x) noinline {
  switch i32 %x, label %other [i32 -1, label %a  i32 0, label %b  i32 1, label %c  i32 2, label %d]
a:
  ret i32 7
b:
  ret i32 30
c:
  ret i32 0
d:
  ret i32 12
other:
  ret i32 -1
}

; CHECK-LABEL: @chain(
; CHECK-NEXT: :
; CHECK-NEXT: switch i32 %x
define void @chain(i32 %x, ptr %p) {
  %is_1 = icmp eq i32 %x, 1
  br i1 %is_1, label %one, label %second
second:
  %is_9 = icmp eq i32 %x, 9
  br i1 %is_9, label %nine, label %third
third:
  %is_50 = icmp ne i32 %x, 50
  br i1 %is_50, label %done, label %one
one:
  store volatile i32 1, ptr %p
  br label %done
nine:
  store volatile i32 9, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: @smaller(
; CHECK-NEXT: :
; CHECK-NEXT: @llvm.smin
define i32 @smaller(i32 %a, i32 %b) noinline {
  %less = icmp slt i32 %a, %b
  br i1 %less, label %first, label %second
first:
  ret i32 %a
second:
  ret i32 %b
}

; CHECK-LABEL: @digit(
; CHECK: add i8 %c, -48
; CHECK-NEXT: icmp ult i8 %{{.*}}, 10
define i32 @digit(i8 %c) noinline {
  %above = icmp sge i8 %c, 48
  br i1 %above, label %next, label %no
next:
  %below = icmp sle i8 %c, 57
  br i1 %below, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}

; The second branch is decided by the way to it.
; CHECK-LABEL: @threaded(
; CHECK: br i1
; CHECK-NOT: br i1
; CHECK: }
define void @threaded(i1 %c, ptr %p) {
  br i1 %c, label %some, label %none
some:
  %x = load volatile i32, ptr %p
  br label %join
none:
  store volatile i32 0, ptr %p
  br label %join
join:
  %tag = phi i8 [1, %some], [0, %none]
  %payload = phi i32 [%x, %some], [undef, %none]
  %is_some = icmp eq i8 %tag, 1
  br i1 %is_some, label %use, label %done
use:
  store volatile i32 %payload, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: @empty_cleanup(
; CHECK-NOT: invoke
; CHECK: }
define void @empty_cleanup(ptr %f) personality ptr @__gxx_personality_v0 {
  invoke void %f() to label %done unwind label %pad
pad:
  %exception = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %exception
done:
  ret void
}

; CHECK-LABEL: @sum(
; CHECK-NOT: call {{.*}} @sum
; CHECK: }
define i64 @sum(i64 %n) noinline {
  %is_zero = icmp eq i64 %n, 0
  br i1 %is_zero, label %base, label %step
base:
  ret i64 0
step:
  %less = sub i64 %n, 1
  %rest = call i64 @sum(i64 %less)
  %total = add i64 %rest, %n
  ret i64 %total
}

; The callee can see this frame, so it must stay.
; CHECK-LABEL: @lends_frame(
; CHECK: {{^ *}}call void @lends_frame(
define void @lends_frame(ptr %outer) {
  %inner = alloca i32
  %x = load i32, ptr %outer
  %less = sub i32 %x, 1
  store i32 %less, ptr %inner
  %done = icmp eq i32 %x, 0
  br i1 %done, label %out, label %again
again:
  call void @lends_frame(ptr %inner)
  br label %out
out:
  ret void
}

@format = constant [24 x i8] c"%d %d %d %d %d %d %lld\0A\00"
define i32 @main() {
  %a = call i32 @table(i32 0)
  %b = call i32 @table(i32 1)
  %c = call i32 @table(i32 3)
  %d = call i32 @smaller(i32 3, i32 4)
  %e = call i32 @digit(i8 57)
  %f = call i32 @digit(i8 58)
  %g = call i64 @sum(i64 1000)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i64 %g)
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)

; Slow paths that make the same call and go on alike become one; a third, with another argument, stays.
; CHECK-LABEL: @same_slow_paths(
; CHECK-COUNT-2: call i32 @slow_path(
; CHECK-NOT: call
; CHECK: }
define i32 @same_slow_paths(ptr %p, i1 %a, i1 %b, i1 %c) {
entry:
  br i1 %a, label %first, label %next
first:
  %x = load i32, ptr %p
  %first.result = call i32 @slow_path(i32 %x)
  br label %join
next:
  store volatile i32 1, ptr %p
  br i1 %b, label %second, label %last
second:
  %y = load i32, ptr %p
  %second.result = call i32 @slow_path(i32 %y)
  br label %join
last:
  br i1 %c, label %third, label %join
third:
  %third.result = call i32 @slow_path(i32 7)
  br label %join
join:
  %result = phi i32 [ %first.result, %first ], [ %second.result, %second ], [ %third.result, %third ], [ 0, %last ]
  ret i32 %result
}

define weak i32 @slow_path(i32 %x) { ret i32 %x }
