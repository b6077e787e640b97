; Indirect branches with the same targets share one jump; one with others compares addresses.
; RUN: %run-all %s
; RUN: %belay --emit=dag %s | FileCheck %s

; CHECK-LABEL: dag @main
; A variable has one phi before the jump, however many targets it is live in.
; CHECK-COUNT-5: = phi
; CHECK-NOT: = phi
; CHECK:     indirect_jump
; CHECK-NOT: indirect_jump

@program = private constant [6 x ptr] [
  ptr blockaddress(@main, %increment), ptr blockaddress(@main, %double), ptr blockaddress(@main, %increment),
  ptr blockaddress(@main, %double), ptr blockaddress(@main, %double), ptr blockaddress(@main, %stop)]
@verdict = global ptr blockaddress(@main, %right)

define i32 @main() {
entry:
  %first = load volatile ptr, ptr @program
  indirectbr ptr %first, [label %increment, label %double, label %stop]
increment:
  %a = phi i32 [1, %entry], [%sum, %increment], [%twice, %double]
  %a.at = phi ptr [@program, %entry], [%a.next, %increment], [%b.next, %double]
  %sum = add i32 %a, 1
  %a.next = getelementptr ptr, ptr %a.at, i32 1
  %a.to = load ptr, ptr %a.next
  indirectbr ptr %a.to, [label %increment, label %double, label %stop]
double:
  %b = phi i32 [100, %entry], [%sum, %increment], [%twice, %double]
  %b.at = phi ptr [@program, %entry], [%a.next, %increment], [%b.next, %double]
  %twice = shl i32 %b, 1
  %b.next = getelementptr ptr, ptr %b.at, i32 1
  %b.to = load ptr, ptr %b.next
  indirectbr ptr %b.to, [label %increment, label %double, label %stop]
stop:
  %result = phi i32 [0, %entry], [%sum, %increment], [%twice, %double]
  %status = sub i32 %result, 20
  %to = load volatile ptr, ptr @verdict
  indirectbr ptr %to, [label %wrong, label %right]
wrong:
  ret i32 99
right:
  ret i32 %status
}
