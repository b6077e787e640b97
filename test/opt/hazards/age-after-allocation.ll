; An inlined barrier reads its object's age again after an allocation or a poll, whatever its tags say.
; RUN: %belay --optimize --verify-each --place-safepoints --emit=llvm %s -o - | FileCheck %s

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"
declare void @collect()

define void @gc.safepoint_poll() {
  call void @collect()
  ret void
}

define internal void @barrier(ptr addrspace(1) %object) "gc-barrier" "gc-leaf-function" {
  %age = load i8, ptr addrspace(1) %object, !tbaa !3
  %is_old = icmp eq i8 %age, 1
  br i1 %is_old, label %remember, label %done
remember:
  store i8 2, ptr addrspace(1) %object, !tbaa !3
  br label %done
done:
  ret void
}

; CHECK-LABEL: @allocates(
; CHECK-COUNT-2: @new(
; CHECK: load i8
define ptr addrspace(1) @allocates(i64 %size, i64 %index) gc "statepoint-example" {
  %array = call ptr addrspace(1) @new(i64 %size, i64 0)
  %young = call ptr addrspace(1) @new(i64 16, i64 0)
  %field = getelementptr i8, ptr addrspace(1) %array, i64 8
  store ptr addrspace(1) %young, ptr addrspace(1) %field
  call void @barrier(ptr addrspace(1) %array)
  call void @collect()
  %element = getelementptr ptr addrspace(1), ptr addrspace(1) %array, i64 %index
  %result = load ptr addrspace(1), ptr addrspace(1) %element
  ret ptr addrspace(1) %result
}

; CHECK-LABEL: @polls(
; CHECK-COUNT-2: load i8
define void @polls(ptr addrspace(1) %object, i64 %count) gc "statepoint-example" {
entry:
  call void @barrier(ptr addrspace(1) %object)
  br label %loop
loop:
  %n = phi i64 [ %count, %entry ], [ %next, %loop ]
  %next = mul i64 %n, 6
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  call void @barrier(ptr addrspace(1) %object)
  ret void
}

!0 = !{!"root"}
!1 = !{!"bytes", !0}
!2 = !{!"age", !1}
!3 = !{!2, !2, i64 0}
