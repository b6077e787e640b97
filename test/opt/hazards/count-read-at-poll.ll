; A collector may read a count to learn which slots hold references. So it is up to date at each poll.
; RUN: %belay --optimize --verify-each --place-safepoints --spp-no-entry --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @fill(
; CHECK: store ptr addrspace(1) %item, ptr addrspace(1) %slot
; CHECK-NEXT: store i64 %next, ptr addrspace(1) %stack

@wanted = external global i1

declare void @collect()

define void @gc.safepoint_poll() {
  %is_wanted = load volatile i1, ptr @wanted
  br i1 %is_wanted, label %slow, label %done
slow:
  call void @collect()
  br label %done
done:
  ret void
}

define void @fill(ptr addrspace(1) noalias dereferenceable(8) %stack, ptr addrspace(1) %item, i64 %limit) nounwind gc "statepoint-example" {
entry:
  br label %push
push:
  %count = load i64, ptr addrspace(1) %stack, !tbaa !2
  %next = add i64 %count, 1
  %slot = getelementptr ptr addrspace(1), ptr addrspace(1) %stack, i64 %next
  store ptr addrspace(1) %item, ptr addrspace(1) %slot, !tbaa !4
  store i64 %next, ptr addrspace(1) %stack, !tbaa !2
  %has_room = icmp ult i64 %next, %limit
  br i1 %has_room, label %push, label %full
full:
  ret void
}

!0 = !{!"field", !5}
!1 = !{!"count", !0}
!2 = !{!1, !1, i64 0}
!3 = !{!"slot", !0}
!4 = !{!3, !3, i64 0}
!5 = !{!"heap"}
