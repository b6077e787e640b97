; What is assumed after a call need not hold if that never returns.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 6

@start = global i32 3

declare void @exit(i32)

define void @add_up(i32 %n, i32 %sum, i1 %comes_back) {
entry:
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %stop, label %more

stop:
  call void @exit(i32 %sum)
  ret void

more:
  %less = add i32 %n, -1
  %greater = add i32 %sum, %n
  call void @add_up(i32 %less, i32 %greater, i1 %comes_back)
  call void @llvm.assume(i1 %comes_back)
  ret void
}

define i32 @main() {
  %n = load volatile i32, ptr @start
  call void @add_up(i32 %n, i32 0, i1 false)
  ret i32 0
}
