; Each copy of a poll gets its own copy of the assembly in it.
; RUN: %belay --place-safepoints --rewrite-statepoints %s -o - | FileCheck %s
; RUN: %same-text --place-safepoints --rewrite-statepoints %s

declare void @stop()

define void @gc.safepoint_poll() {
  call void asm sideeffect ".Lpoll${:uid}: nop", ""()
  call void @stop()
  ret void
}

; CHECK-LABEL: spin:
; CHECK-COUNT-2: poll{{[0-9]+}}: nop
define void @spin() gc "statepoint-example" {
  br label %loop
loop:
  br label %loop
}
