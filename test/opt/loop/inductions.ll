; RUN: %belay --optimize --verify-each -mtriple=x86_64-linux-gnu --disable-pass=unroll --disable-pass=vectorize \
; RUN:   --emit=llvm %s -o - | FileCheck %s

declare void @fail() noreturn cold

; The length is known to be at least the count, the index cannot overflow, and it ends up as wide as a pointer.
; CHECK-LABEL: @checked(
; CHECK-NOT: {{@fail|overflow}}
; CHECK: phi i64
; CHECK-NOT: {{@fail|overflow|ext }}
; CHECK: ret i32
define i32 @checked(ptr %array, i32 %length, i32 %n) {
entry:
  %fits = icmp sle i32 %n, %length
  br i1 %fits, label %head, label %done
head:
  %i = phi i32 [ 0, %entry ], [ %next, %step ]
  %sum = phi i32 [ 0, %entry ], [ %more, %step ]
  %goes_on = icmp slt i32 %i, %n
  br i1 %goes_on, label %check, label %done
check:
  %inside = icmp ult i32 %i, %length
  br i1 %inside, label %body, label %failed
body:
  %at = getelementptr i32, ptr %array, i32 %i
  %element = load i32, ptr %at
  %more = add i32 %sum, %element
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i, i32 1)
  %overflows = extractvalue { i32, i1 } %pair, 1
  br i1 %overflows, label %failed, label %step
step:
  %next = extractvalue { i32, i1 } %pair, 0
  br label %head
failed:
  call void @fail()
  unreachable
done:
  %result = phi i32 [ -1, %entry ], [ %sum, %head ]
  ret i32 %result
}

; CHECK-LABEL: @downwards(
; CHECK-NOT: @fail
; CHECK: ret void
define void @downwards(ptr %array, i64 %length) {
entry:
  br label %head
head:
  %left = phi i64 [ %length, %entry ], [ %i, %body ]
  %goes_on = icmp ne i64 %left, 0
  br i1 %goes_on, label %check, label %done
check:
  %i = add i64 %left, -1
  %inside = icmp ult i64 %i, %length
  br i1 %inside, label %body, label %failed
body:
  %at = getelementptr i64, ptr %array, i64 %i
  store i64 %i, ptr %at
  br label %head
failed:
  call void @fail()
  unreachable
done:
  ret void
}

; CHECK-LABEL: @one_too_far(
; CHECK: call void @fail
define void @one_too_far(ptr %array, i64 %length) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %goes_on = icmp ult i64 %i, %length
  br i1 %goes_on, label %check, label %done
check:
  %next = add i64 %i, 1
  %inside = icmp ult i64 %next, %length
  br i1 %inside, label %body, label %failed
body:
  %at = getelementptr i64, ptr %array, i64 %next
  store i64 %i, ptr %at
  br label %head
failed:
  call void @fail()
  unreachable
done:
  ret void
}

; CHECK-LABEL: @only_counts(
; CHECK-NOT: br
; CHECK: ret i32
define i32 @only_counts(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 7, %entry ], [ %more, %loop ]
  %more = add i32 %sum, 5
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

; It never ends if the bound is odd.
; CHECK-LABEL: @may_not_end(
; CHECK: br i1
define void @may_not_end(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @must_end(
; CHECK-NOT: br i1
; CHECK: ret void
define void @must_end(ptr %list) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %again = icmp ne ptr %next, null
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
