; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s

; CHECK-LABEL: @fill(
; CHECK-NOT: br
; CHECK: @llvm.memset{{.*}} i8 -1
; CHECK-NEXT: ret void
define void @fill(ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 -1, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @pattern(
; CHECK-NOT: @llvm.mem
define void @pattern(ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 1, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @copy(
; CHECK: @llvm.memcpy
define void @copy(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %old, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @may_overlap(
; CHECK-NOT: @llvm.mem
define void @may_overlap(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %old, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @close_up(
; CHECK: @llvm.memmove
define void @close_up(ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %after = add i64 %i, 1
  %source = getelementptr inbounds i32, ptr %to, i64 %after
  %old = load i32, ptr %source
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %old, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @smear(
; CHECK-NOT: @llvm.mem
define void @smear(ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %after = add i64 %i, 1
  %source = getelementptr inbounds i32, ptr %to, i64 %i
  %old = load i32, ptr %source
  %target = getelementptr inbounds i32, ptr %to, i64 %after
  store i32 %old, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Another thread could see half of a reference that the library was copying.
; CHECK-LABEL: @references(
; CHECK-NOT: @llvm.mem
define void @references(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds ptr addrspace(1), ptr %from, i64 %i
  %old = load ptr addrspace(1), ptr %source
  %target = getelementptr inbounds ptr addrspace(1), ptr %to, i64 %i
  store ptr addrspace(1) %old, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @memset(
; CHECK-NOT: @llvm.mem
; CHECK: ret void
define void @memset(ptr %to, i8 %byte, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %target = getelementptr inbounds i8, ptr %to, i64 %i
  store i8 %byte, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @count_ones(
; CHECK-NOT: br
; CHECK: @llvm.ctpop
; CHECK-NOT: br
; CHECK: ret
define i32 @count_ones(i64 %first) {
entry:
  br label %loop
loop:
  %x = phi i64 [ %first, %entry ], [ %rest, %loop ]
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %less = add i64 %x, -1
  %rest = and i64 %less, %x
  %next = add i32 %count, 1
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; CHECK-LABEL: @count_digits(
; CHECK-NOT: br
; CHECK: @llvm.ctlz
; CHECK-NOT: br
; CHECK: ret
define i32 @count_digits(i64 %first) {
entry:
  br label %loop
loop:
  %x = phi i64 [ %first, %entry ], [ %rest, %loop ]
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %rest = lshr i64 %x, 1
  %next = add i32 %count, 1
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
