; Polls are asked for, but the module does not define gc.safepoint_poll.
; RUN: not %belay --place-safepoints %s -o %t.s 2>&1 | FileCheck %s
; CHECK: .ll:{{[0-9]+}}:{{[0-9]+}}: error: {{.*}}gc.safepoint_poll

; Right behaviour: a message names the missing function; the compiler does not crash.

define void @spin(ptr %flag) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %go = load volatile i1, ptr %flag
  br i1 %go, label %loop, label %done
done:
  ret void
}
