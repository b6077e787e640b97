; RUN: %belay --optimize --verify-each --disable-pass=vectorize --remarks=unroll-fully,unroll,unswitch --emit=llvm %s \
; RUN:   -o %t 2>&1 | FileCheck %s --implicit-check-not="in 'never'"
; RUN: FileCheck %s --check-prefix=CODE < %t

declare void @fail() noreturn cold
declare void @work(i64)

; CHECK-DAG: in 'four': unrolled fully, for 4 trips
; CODE-LABEL: @four(
; CODE: @work(i64 0)
; CODE-NEXT: @work(i64 1)
; CODE-NEXT: @work(i64 2)
; CODE-NEXT: @work(i64 3)
; CODE-NEXT: ret void
define void @four() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @work(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, 4
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'small': unrolled by 4
define void @small(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %new = mul i32 %old, %old
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @never() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @work(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, 4
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-DAG: in 'asked': unrolled by 8
; CODE-LABEL: @asked(
; CODE-COUNT-9: call void @work
define void @asked(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @work(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; CHECK-DAG: in 'asked_fully': unrolled fully, for 100 trips
define void @asked_fully() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @work(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, 100
  br i1 %again, label %loop, label %done, !llvm.loop !4
done:
  ret void
}

; The main loop has no check, and the loop itself still fails at the right trip.
; CHECK-DAG: in 'checked': unrolled by
; CODE-LABEL: @checked(
; CODE: call void @fail
define void @checked(ptr %to, ptr %from, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %inside = icmp ult i64 %i, %length
  br i1 %inside, label %latch, label %failed
failed:
  call void @fail()
  unreachable
latch:
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %new = mul i32 %old, %old
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'two_ways': unswitched
; CODE-LABEL: @two_ways(
; CODE: freeze
; CODE-COUNT-3: call void @work
define void @two_ways(i1 %which, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %which, label %then, label %latch
then:
  call void @work(i64 -1)
  br label %latch
latch:
  call void @work(i64 %i)
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 8}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.full"}

; CHECK-DAG: in 'scaled': unrolled fully, for 3 trips
; CODE-LABEL: @scaled(
; CODE: @work(i64 64)
; CODE-NEXT: @work(i64 8)
; CODE-NEXT: @work(i64 1)
; CODE-NEXT: ret void
define void @scaled() {
entry:
  br label %loop
loop:
  %bit = phi i64 [ 64, %entry ], [ %next, %loop ]
  call void @work(i64 %bit)
  %next = lshr i64 %bit, 3
  %more = icmp ne i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The last trip is folded with the others, in time for the array to be promoted.
; CODE-LABEL: @fills_local(
; CODE-NOT: alloca
; CODE: ret i64
@order = private constant [3 x i64] [i64 1, i64 2, i64 0]
define i64 @fills_local(i64 %seed, i1 %which) {
entry:
  %array = alloca [3 x i64]
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %value = phi i64 [ %seed, %entry ], [ %square, %body ]
  %goes_on = icmp ult i64 %i, 3
  br i1 %goes_on, label %body, label %done
body:
  %entry.at = getelementptr i64, ptr @order, i64 %i
  %place = load i64, ptr %entry.at
  %slot = getelementptr i64, ptr %array, i64 %place
  store i64 %value, ptr %slot
  %square = mul i64 %value, %value
  %next = add nuw i64 %i, 1
  br label %test
done:
  %second = getelementptr i64, ptr %array, i64 1
  %a = load i64, ptr %array
  %b = load i64, ptr %second
  %sum = add i64 %a, %b
  ret i64 %sum
}
