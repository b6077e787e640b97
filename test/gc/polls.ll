; The entry gets a poll, and so does each cycle that has no safepoint.
; RUN: %belay -mtriple=x86_64-linux-gnu --place-safepoints --emit=llvm -O0 %s | FileCheck %s --implicit-check-not='call void @stop'
; RUN: %belay -mtriple=x86_64-linux-gnu --place-safepoints --rewrite-statepoints %s -o %t.s

declare void @stop()
declare void @work()
declare void @leaf() "gc-leaf-function"
@requested = global i1 false

; CHECK-LABEL: define void @gc.safepoint_poll(
; CHECK: call void @stop
define void @gc.safepoint_poll() gc "statepoint-example" {
entry:
  %requested = load volatile i1, ptr @requested
  br i1 %requested, label %stop, label %go
stop:
  call void @stop()
  ret void
go:
  ret void
}

; CHECK-LABEL: @loop_that_calls(
; CHECK: call void @stop
define void @loop_that_calls() gc "statepoint-example" {
entry:
  br label %loop
loop:
  call void @work()
  br label %loop
}

; CHECK-LABEL: @calls_only_sometimes(
; CHECK-COUNT-2: call void @stop
define void @calls_only_sometimes(i1 %c) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %calls, label %latch
calls:
  call void @work()
  br label %latch
latch:
  call void @leaf()
  %next = add i32 %i, 1
  br label %loop
}

; CHECK-LABEL: @irreducible(
; CHECK-COUNT-2: call void @stop
define void @irreducible(i1 %c) gc "statepoint-example" {
entry:
  br i1 %c, label %left, label %right
left:
  br label %right
right:
  br label %left
}

; An alloca after the entry's poll is still static.
; CHECK-LABEL: @late_alloca(
; CHECK-NEXT: 0:
; CHECK-NEXT: alloca
; CHECK: call void @stop
define void @late_alloca() gc "statepoint-example" {
  call void @work()
  %x = alloca i32
  store volatile i32 0, ptr %x
  ret void
}

; CHECK-LABEL: @is_a_leaf(
define void @is_a_leaf() "gc-leaf-function" gc "statepoint-example" {
  ret void
}

; CHECK-LABEL: @not_collected(
define void @not_collected() {
  ret void
}
