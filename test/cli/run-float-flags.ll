; A program starts with no floating-point exception raised, though compiling it has raised some.
; RUN: %belay --run %s

declare i32 @fetestexcept(i32)

define i32 @main(i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %raised = call i32 @fetestexcept(i32 -1)
  %next = add i32 %i, 1
  %goes_on = icmp slt i32 %next, %count
  br i1 %goes_on, label %loop, label %done, !prof !0
done:
  ret i32 %raised
}

!0 = !{!"branch_weights", i32 1, i32 2}
