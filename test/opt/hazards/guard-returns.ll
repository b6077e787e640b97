; A guard that fails is a way to return, with whatever the runtime gives.
; RUN: %run-x64 --optimize --verify-each %s

define i32 @__llvm_deoptimize() {
  ret i32 7
}

define i32 @constant(i1 %holds) noinline gc "statepoint-example" {
  call void (i1, ...) @llvm.experimental.guard(i1 %holds) [ "deopt"() ]
  ret i32 1000
}

define i32 @endless() noinline gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %holds = icmp ult i32 %i, 10
  call void (i1, ...) @llvm.experimental.guard(i1 %holds) [ "deopt"(i32 %i) ]
  %next = add i32 %i, 1
  br label %loop
}

define i32 @small(i1 %holds) gc "statepoint-example" {
  call void (i1, ...) @llvm.experimental.guard(i1 %holds) [ "deopt"() ]
  ret i32 1000
}

define i32 @product(i32 %n) noinline gc "statepoint-example" {
  %holds = icmp ne i32 %n, 1
  call void (i1, ...) @llvm.experimental.guard(i1 %holds) [ "deopt"(i32 %n) ]
  %fewer = sub i32 %n, 1
  %rest = call i32 @product(i32 %fewer)
  %result = mul i32 %rest, %n
  ret i32 %result
}

define i32 @main() gc "statepoint-example" {
  %a = call i32 @constant(i1 false)
  %b = call i32 @endless()
  %c = call i32 @small(i1 false)
  %d = call i32 @product(i32 3)
  %two = add i32 %a, %b
  %three = add i32 %two, %c
  %sum = add i32 %three, %d
  %failed = icmp ne i32 %sum, 63
  %status = zext i1 %failed to i32
  ret i32 %status
}
