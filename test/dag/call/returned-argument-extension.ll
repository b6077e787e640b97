; A call has a zeroext returned i16 argument, and its result, which has no extension promise, is then widened.
; RUN: %run-all %s

; Right behaviour: the caller extends the result itself; only the low 16 bits are known
; to be the argument.

; The real callee leaves junk above bit 15. It is reached through a volatile
; pointer, the way a callee written in assembly would be out of sight.
define i32 @junk_above(i32 %x) noinline {
  %r = or i32 %x, -65536
  ret i32 %r
}

@callee = global ptr @junk_above

define i32 @widen(i32 returned %x) noinline {
  store volatile i32 %x, ptr @seen
  ret i32 %x
}

@seen = global i32 0

define i16 @chain(i16 %x) noinline {
  %f = load volatile ptr, ptr @callee
  %y = call i16 %f(i16 zeroext returned %x)
  %wide = zext i16 %y to i32
  %z = call i32 @widen(i32 returned %wide)
  ret i16 %y
}

define i32 @main() {
  %r = call i16 @chain(i16 -2)
  %seen = load volatile i32, ptr @seen
  %a = icmp eq i16 %r, -2
  %b = icmp eq i32 %seen, 65534
  %ok = and i1 %a, %b
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
