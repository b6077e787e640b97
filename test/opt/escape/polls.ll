; RUN: %belay --optimize --verify-each --place-safepoints --disable-pass=unroll-fully --emit=llvm %s -o - | FileCheck %s
target triple = "x86_64-linux-gnu"

declare void @stop()
declare void @work()
declare void @leaf(i64) "gc-leaf-function"

define void @gc.safepoint_poll() {
  call void @stop()
  ret void
}

; CHECK-LABEL: @short(
; CHECK: @stop
; CHECK-NOT: @stop
; CHECK-LABEL: @long(
; CHECK-COUNT-2: @stop
; CHECK-NOT: @stop
define void @short() gc "statepoint-example" {
  call void @loop(i64 20)
  ret void
}

; The callee's entry has no poll of its own once it is inlined.
define void @long() gc "statepoint-example" {
  call void @loop(i64 100000)
  ret void
}

define internal void @loop(i64 %n) alwaysinline gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @leaf(i64 %i)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @calls(
; CHECK: @stop
; CHECK-NOT: @stop
define void @calls() gc "statepoint-example" {
entry:
  br label %loop
loop:
  call void @work()
  br label %loop
}

; A function that is over at once needs no poll, if its callers know that. They then have their own.
; CHECK-LABEL: @square(
; CHECK-NOT: @stop
; CHECK-LABEL: @calls_square(
; CHECK-COUNT-2: @stop
define internal i64 @square(i64 %x) noinline gc "statepoint-example" {
  %square = mul i64 %x, %x
  ret i64 %square
}

define i64 @calls_square(i64 %x) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ %x, %entry ], [ %next, %loop ]
  %next = call i64 @square(i64 %i)
  %more = icmp ne i64 %next, 1
  br i1 %more, label %loop, label %done
done:
  ret i64 %i
}

; CHECK-LABEL: @reuses(
; CHECK: load ptr addrspace(1), ptr addrspace(1) %object
; CHECK-NEXT: load ptr addrspace(1), ptr addrspace(1) %list
; CHECK-NOT: ptr addrspace(1) %object
define i64 @reuses(ptr addrspace(1) %object, ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %at = phi ptr addrspace(1) [ %list, %entry ], [ %next, %loop ]
  %end = load ptr addrspace(1), ptr addrspace(1) %object
  %next = load ptr addrspace(1), ptr addrspace(1) %at
  %more = icmp ne ptr addrspace(1) %next, %end
  br i1 %more, label %loop, label %done
done:
  ret i64 0
}
