; A call marked `tail` takes no stack even at -O0, as with llc. GHC's code never returns, and relies on that.
; RUN: %run-all %s

define i32 @count_down(i32 %left) {
  %done = icmp eq i32 %left, 0
  br i1 %done, label %stop, label %go
stop:
  ret i32 0
go:
  %next = sub i32 %left, 1
  %result = tail call i32 @count_down(i32 %next)
  ret i32 %result
}

define i32 @main() {
  %result = call i32 @count_down(i32 10000000)
  ret i32 %result
}
