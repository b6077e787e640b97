; Invokes that share a pad land on it, with no jump each.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: three:
; CHECK-NOT: jmp
; CHECK: call{{.*}}clean
; CHECK-NOT: jmp
; CHECK: .cfi_endproc

declare void @work()
declare void @clean()
declare i32 @__gxx_personality_v0(...)

define void @three() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %second unwind label %pad
second:
  invoke void @work() to label %third unwind label %pad
third:
  invoke void @work() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @clean()
  unreachable
}
