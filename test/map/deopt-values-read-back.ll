; A runtime reads integers, a double and small and large constants out of the "deopt" state of a frame.
; RUN: %run-all --rewrite-statepoints %s %S/Inputs/deopt-state.c

; Right behaviour: each value has one location, in order, holding its bits.

%state = type <{ i32, i64, double, i8, i32, i64 }>
@sizes = constant [7 x i8] c"488148\00"
@expected = global %state <{ i32 -7, i64 81985529216486895, double 1.5, i8 9, i32 -3, i64 1099511627776 }>

declare i32 @deopt_state_differs(ptr, ptr)

define i32 @check(i32 %a, i64 %b, double %c, i8 %d) noinline gc "statepoint-example" {
  %r = call i32 @deopt_state_differs(ptr @sizes, ptr @expected) [ "deopt"(i32 %a, i64 %b, double %c, i8 %d, i32 -3, i64 1099511627776) ]
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @check(i32 -7, i64 81985529216486895, double 1.5, i8 9)
  ret i32 %r
}
