; RUN: %belay --optimize --verify-each -mtriple=x86_64-linux-gnu --emit=llvm %s -o - | FileCheck %s

; What is known to be small is divided in narrow lanes.
; CHECK-LABEL: @mean(
; CHECK: udiv <{{[0-9]+}} x i16>
define void @mean(ptr noalias %to, ptr %a, ptr %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %left_address = getelementptr inbounds i8, ptr %a, i64 %i
  %right_address = getelementptr inbounds i8, ptr %b, i64 %i
  %left = load i8, ptr %left_address
  %right = load i8, ptr %right_address
  %wide_left = zext i8 %left to i32
  %wide_right = zext i8 %right to i32
  %sum = add i32 %wide_left, %wide_right
  %third = udiv i32 %sum, 3
  %byte = trunc i32 %third to i8
  %target = getelementptr inbounds i8, ptr %to, i64 %i
  store i8 %byte, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, 1024
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @vowels(
; CHECK-COUNT-3: icmp eq <{{[0-9]+}} x i8>
define i32 @vowels(ptr %text) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %count = phi i32 [ 0, %entry ], [ %new_count, %join ]
  %address = getelementptr inbounds i8, ptr %text, i64 %i
  %letter = load i8, ptr %address
  switch i8 %letter, label %join [ i8 97, label %vowel  i8 101, label %vowel  i8 105, label %vowel ]
vowel:
  %more = add i32 %count, 1
  br label %join
join:
  %new_count = phi i32 [ %count, %loop ], [ %more, %vowel ]
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, 1024
  br i1 %again, label %loop, label %done
done:
  ret i32 %new_count
}

; A short sum is left for the vectorizer, and not unrolled.
; CHECK-LABEL: @row(
; CHECK: load <8 x i8>
; CHECK-NOT: br
; CHECK: ret
define i32 @row(ptr %bytes) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new_sum, %loop ]
  %address = getelementptr inbounds i8, ptr %bytes, i64 %i
  %byte = load i8, ptr %address
  %wide = zext i8 %byte to i32
  %new_sum = add i32 %sum, %wide
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, 8
  br i1 %again, label %loop, label %done
done:
  ret i32 %new_sum
}
