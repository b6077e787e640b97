; In IR that is printed, a loop may yet be given a poll, which reads references and may change an object's age.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s

; CHECK-LABEL: @initialized(
; CHECK: store ptr addrspace(1) null
define void @initialized(ptr addrspace(1) %object, ptr addrspace(1) %value, i64 %count) gc "statepoint-example" {
entry:
  store ptr addrspace(1) null, ptr addrspace(1) %object
  br label %loop
loop:
  %n = phi i64 [ %count, %entry ], [ %next, %loop ]
  %next = mul i64 %n, 6
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  store ptr addrspace(1) %value, ptr addrspace(1) %object
  ret void
}

; CHECK-LABEL: @aged(
; CHECK-COUNT-2: load i8
define i8 @aged(ptr addrspace(1) %object, i64 %count) gc "statepoint-example" {
entry:
  %before = load i8, ptr addrspace(1) %object
  br label %loop
loop:
  %n = phi i64 [ %count, %entry ], [ %next, %loop ]
  %next = mul i64 %n, 6
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  %after = load i8, ptr addrspace(1) %object
  %growth = sub i8 %after, %before
  ret i8 %growth
}
