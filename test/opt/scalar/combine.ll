; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s

; CHECK-LABEL: @branch_decides(
; CHECK: icmp ult i64 %i, %n
; CHECK-NOT: @fail
; CHECK: }
define i32 @branch_decides(ptr %a, i64 %i, i64 %n, i64 %length) {
  %fits = icmp ule i64 %n, %length
  call void @llvm.assume(i1 %fits)
  %more = icmp ult i64 %i, %n
  br i1 %more, label %check, label %done
check:
  %inside = icmp ult i64 %i, %length
  br i1 %inside, label %read, label %fail
read:
  %at = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %at
  ret i32 %x
fail:
  call void @fail()
  unreachable
done:
  ret i32 0
}

; CHECK-LABEL: @null_after_access(
; CHECK-NEXT: :
; CHECK-NEXT: store
; CHECK-NEXT: ret i1 false
define i1 @null_after_access(ptr %p) {
  store i32 1, ptr %p
  %is_null = icmp eq ptr %p, null
  ret i1 %is_null
}

; CHECK-LABEL: @cannot_overflow(
; CHECK: add nuw nsw i32
; CHECK-NOT: @fail
; CHECK: }
define i32 @cannot_overflow(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %pair = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
  %overflows = extractvalue {i32, i1} %pair, 1
  br i1 %overflows, label %fail, label %done
fail:
  call void @fail()
  unreachable
done:
  %sum = extractvalue {i32, i1} %pair, 0
  ret i32 %sum
}

; A store of another type, of another scope, or to another object is passed. One that may be the same is not.
; CHECK-LABEL: @past_stores(
; CHECK-NOT: load
; CHECK: ret i32 7
define i32 @past_stores(ptr %p, ptr %typed, ptr %scoped, ptr noalias %own) {
  store i32 7, ptr %p, !tbaa !3, !alias.scope !7
  store float 0.0, ptr %typed, !tbaa !4
  store i8 0, ptr %scoped, !noalias !7
  store i8 0, ptr %own
  %x = load i32, ptr %p, !tbaa !3, !alias.scope !7
  ret i32 %x
}

; CHECK-LABEL: @not_past_alias(
; CHECK: load i32, ptr %p
define i32 @not_past_alias(ptr %p, ptr %q) {
  store i32 7, ptr %p, !tbaa !3
  store i8 0, ptr %q
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
}

; The second store gives the memory another type, though its bits stay.
; CHECK-LABEL: @changes_type(
; CHECK: load i32, ptr %p
define i32 @changes_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  store i32 2, ptr %q, !tbaa !4
  store i32 2, ptr %q, !tbaa !3
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
}

; CHECK-LABEL: @not_past_acquire(
; CHECK: load atomic
; CHECK-NEXT: load i32, ptr %p
define i32 @not_past_acquire(ptr %p, ptr %flag) {
  store i32 7, ptr %p, !tbaa !3
  %seen = load atomic float, ptr %flag acquire, align 4, !tbaa !4
  %x = load i32, ptr %p, !tbaa !3
  ret i32 %x
}

; The load moves to the one edge that does not have its value.
; CHECK-LABEL: @on_one_edge(
; CHECK: call void @unknown()
; CHECK-NEXT: load i32, ptr %p
; CHECK: phi i32
; CHECK-NEXT: ret
define i32 @on_one_edge(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %call, label %join
call:
  call void @unknown()
  br label %join
join:
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @library(
; CHECK-NOT: call
; CHECK: load i32, ptr %p
; CHECK-NEXT: icmp eq i32 %{{.*}}, 1684234849
define i1 @library(ptr %p) {
  %length = call i64 @strlen(ptr @text)
  %order = call i32 @memcmp(ptr %p, ptr @text, i64 %length)
  %same = icmp eq i32 %order, 0
  ret i1 %same
}

; CHECK-LABEL: @no_library(
; CHECK: @strlen(
define i64 @no_library() "no-builtins" {
  %length = call i64 @strlen(ptr @text)
  ret i64 %length
}

; Adding +0.0 changes -0.0.
; CHECK-LABEL: @floats(
; CHECK-NEXT: :
; CHECK-NEXT: fadd double %x
; CHECK-NEXT: fmul double
; CHECK-NEXT: ret
define double @floats(double %x) {
  %a = fadd double %x, -0.0
  %b = fadd double %a, 0.0
  %c = fmul double %b, 1.0
  %d = fdiv double %c, 4.0
  ret double %d
}

; CHECK-LABEL: @expected(
; CHECK: br i1 {{.*}} !prof
define void @expected(i64 %x) {
  %hint = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %is_set = icmp ne i64 %hint, 0
  br i1 %is_set, label %rare, label %done
rare:
  call void @unknown()
  br label %done
done:
  ret void
}

@text = constant [5 x i8] c"abcd\00"
declare void @fail() noreturn
declare void @unknown()
declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64)

!0 = !{!"root"}
!1 = !{!"int", !8, i64 0}
!2 = !{!"float", !8, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = distinct !{!5}
!6 = distinct !{!6, !5}
!7 = !{!6}
!8 = !{!"omnipotent char", !0, i64 0}

; A counter whose steps are checked for overflow does not go negative; unless the loop goes on when the check fails.
; CHECK-LABEL: @checked_counter(
; CHECK-NOT: @fail
; CHECK-LABEL: @wrapping_counter(
; CHECK: @fail
define void @checked_counter(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %negative = icmp slt i32 %i, 0
  br i1 %negative, label %fail, label %step
step:
  %sum = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i, i32 1)
  %next = extractvalue { i32, i1 } %sum, 0
  %overflow = extractvalue { i32, i1 } %sum, 1
  br i1 %overflow, label %done, label %body
body:
  store volatile i32 %next, ptr %p
  %positive = icmp sgt i32 %next, 0
  br i1 %positive, label %loop, label %fail
fail:
  call void @fail()
  unreachable
done:
  ret void
}

define void @wrapping_counter(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ], [ %next, %wraps ]
  %negative = icmp slt i32 %i, 0
  br i1 %negative, label %fail, label %step
step:
  %sum = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i, i32 1)
  %next = extractvalue { i32, i1 } %sum, 0
  %overflow = extractvalue { i32, i1 } %sum, 1
  br i1 %overflow, label %wraps, label %body
body:
  store volatile i32 %next, ptr %p
  br label %loop
wraps:
  store volatile i8 0, ptr %p
  br label %loop
fail:
  call void @fail()
  unreachable
}
