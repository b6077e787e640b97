; RUN: %belay -mtriple=x86_64-linux-gnu --emit=dag %s | FileCheck %s

declare void @work()

; The second test is made only if the first passes; each gets its share of the measured weights.
; CHECK-LABEL: dag @both
; CHECK-NOT:  and
; CHECK:      branch
; CHECK-NEXT: to b[[SECOND:[0-9]+]] (150), b[[NO:[0-9]+]] (50)
; CHECK-NEXT: b[[SECOND]]:
; CHECK-NEXT: branch
; CHECK-NEXT: to b{{[0-9]+}} (100), b[[NO]] (50)
define void @both(i32 %a, i32 %b) {
  %x = icmp ult i32 %a, 10
  %y = icmp ult i32 %b, 10
  %both = select i1 %x, i1 %y, i1 false
  br i1 %both, label %yes, label %no, !prof !0
yes:
  call void @work()
  br label %no
no:
  ret void
}
!0 = !{!"branch_weights", i32 100, i32 100}

; CHECK-LABEL: dag @dense
; CHECK:     compare.i8 %{{[0-9]+}}, 4 ule
; CHECK:     table_jump
define i32 @dense(i32 %x) {
  switch i32 %x, label %other [i32 10, label %a  i32 11, label %b  i32 12, label %c  i32 14, label %d]
a: ret i32 1
b: ret i32 5
c: ret i32 2
d: ret i32 8
other: ret i32 0
}

; CHECK-LABEL: dag @is_space
; CHECK:     lshr.i64 4294977024,
; CHECK-NOT: table_jump
define i1 @is_space(i8 %c) {
  switch i8 %c, label %no [i8 32, label %yes  i8 9, label %yes  i8 10, label %yes  i8 13, label %yes]
yes: ret i1 true
no: ret i1 false
}

; A call whose block only jumps to a return is still a tail call.
; CHECK-LABEL: dag @shared_return
; CHECK: call tail @dense
define i32 @shared_return(i1 %c) {
entry:
  br i1 %c, label %call, label %done
call:
  %answer = tail call i32 @dense(i32 1)
  br label %done
done:
  %result = phi i32 [0, %entry], [%answer, %call]
  ret i32 %result
}

; But not if the function returns something else.
; CHECK-LABEL: dag @other_result
; CHECK-NOT: tail
; CHECK:     return
define i32 @other_result(i1 %c) {
entry:
  br i1 %c, label %call, label %done
call:
  %answer = tail call i32 @dense(i32 1)
  br label %done
done:
  %result = phi i32 [0, %entry], [1, %call]
  ret i32 %result
}
