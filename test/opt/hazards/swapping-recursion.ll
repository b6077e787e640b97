; A function that passes its pointers to itself may write through any.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 7

define i32 @f(ptr captures(none) %p, ptr captures(none) %q, i32 %n) noinline {
  %c = icmp eq i32 %n, 0
  br i1 %c, label %a, label %b

a:
  store i32 7, ptr %p, align 4
  ret i32 1

b:
  %m = sub i32 %n, 1
  %r = call i32 @f(ptr %q, ptr %p, i32 %m)
  %s = sdiv i32 %n, %r
  ret i32 %s
}

define i32 @main() {
  %a = alloca i32, align 4
  %b = alloca i32, align 4
  store i32 0, ptr %b, align 4
  %1 = call i32 @f(ptr %a, ptr %b, i32 1)
  %v = load i32, ptr %b, align 4
  ret i32 %v
}
