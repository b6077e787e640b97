; A collector steps from frame to frame by the recorded stack size while a call passes arguments on the stack.
; RUN: %run-all --rewrite-statepoints %s %S/Inputs/frame-size.c

; Right behaviour: at every safepoint of a fixed-size frame, the recorded size is the
; real size.

declare i32 @frame_sizes_wrong()

define i32 @wide(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, i64 %k, i64 %l) noinline gc "statepoint-example" {
  %r = call i32 @frame_sizes_wrong()
  ret i32 %r
}

define i32 @main() gc "statepoint-example" {
  %r = call i32 @wide(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12)
  ret i32 %r
}
