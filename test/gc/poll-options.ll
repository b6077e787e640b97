; LLVM's options for where polls go.
; DEFINE: %{polls} = %belay --place-safepoints --emit=llvm -O0 %s
; DEFINE: %{check} = FileCheck %s --implicit-check-not='call void @stop' --check-prefixes
; RUN: %{polls} -spp-split-backedge -spp-counted-loop-trip-width=64 | %{check}=CHECK,ENTRY,IDLE
; RUN: %{polls} -spp-all-backedges | %{check}=CHECK,ENTRY,IDLE,BUSY
; RUN: %{polls} -spp-no-call | %{check}=CHECK,ENTRY,IDLE,BUSY
; RUN: %{polls} -spp-no-entry | %{check}=CHECK,IDLE
; RUN: %{polls} -spp-no-backedge -spp-all-backedges | %{check}=CHECK,ENTRY

declare void @stop()
declare void @work()

; CHECK-LABEL: define void @gc.safepoint_poll
; CHECK: call void @stop
define void @gc.safepoint_poll() {
  call void @stop()
  ret void
}

; CHECK-LABEL: define void @straight
; ENTRY: call void @stop
define void @straight() gc "statepoint-example" {
  ret void
}

; CHECK-LABEL: define void @idle
; ENTRY: call void @stop
; IDLE: call void @stop
define void @idle() gc "statepoint-example" {
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: define void @busy
; ENTRY: call void @stop
; BUSY: call void @stop
define void @busy() gc "statepoint-example" {
  br label %loop
loop:
  call void @work()
  br label %loop
}
