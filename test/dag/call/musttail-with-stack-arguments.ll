; A tailcc function makes a musttail call with ten new arguments, some of which go on the stack.
; RUN: %run-all %s

; Right behaviour: every argument arrives.

define tailcc i32 @last_two(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h, i32 %i, i32 %j) noinline {
  %r = sub i32 %j, %i
  ret i32 %r
}

define tailcc i32 @swap(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h, i32 %i, i32 %j) noinline {
  %r = musttail call tailcc i32 @last_two(i32 %b, i32 %a, i32 %d, i32 %c, i32 %f, i32 %e, i32 %h, i32 %g, i32 %j, i32 %i)
  ret i32 %r
}

define i32 @main() {
  %r = call tailcc i32 @swap(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 50, i32 8)
  %ok = icmp eq i32 %r, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
