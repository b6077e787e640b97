; Blocks that end alike share their code.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s
; RUN: %run-all %s

@seen = global i64 0

define void @note(i64 %a, i64 %b) noinline {
  %old = load i64, ptr @seen
  %shifted = mul i64 %old, 100
  %both = add i64 %a, %b
  %new = add i64 %shifted, %both
  store i64 %new, ptr @seen
  ret void
}

; CHECK-LABEL: same_calls:
; CHECK: callq note
; CHECK-NOT: callq note
; CHECK-LABEL: same_choices:
define i32 @same_calls(i32 %which) noinline {
  switch i32 %which, label %done [ i32 10, label %first
                                   i32 200, label %second
                                   i32 3000, label %third ], !prof !0
first:
  call void @note(i64 1, i64 10)
  br label %done
second:
  call void @note(i64 2, i64 10)
  br label %done
third:
  call void @note(i64 1, i64 10)
  br label %done
done:
  ret i32 0
}

; The shared part starts between a comparison and its cmov, so no constant before it may be made with xor.
; CHECK: cmov
; CHECK-NOT: cmov
; CHECK-LABEL: main:
define i64 @same_choices(i32 %which, i64 %x, i64 %y) noinline {
  switch i32 %which, label %done [ i32 10, label %first
                                   i32 200, label %second
                                   i32 3000, label %done ], !prof !0
first:
  %is_small = icmp ult i64 %x, 5
  %a = select i1 %is_small, i64 %y, i64 0
  br label %done
second:
  %is_medium = icmp ult i64 %x, 50
  %b = select i1 %is_medium, i64 %y, i64 1
  br label %done
done:
  %result = phi i64 [ 9, %0 ], [ 9, %0 ], [ %a, %first ], [ %b, %second ]
  ret i64 %result
}

define i32 @main() {
  call i32 @same_calls(i32 10)
  call i32 @same_calls(i32 200)
  call i32 @same_calls(i32 3000)
  %a = call i64 @same_choices(i32 10, i64 4, i64 7)
  %b = call i64 @same_choices(i32 200, i64 50, i64 7)
  call void @note(i64 %a, i64 %b)
  %all = load i64, ptr @seen
  %wrong = icmp ne i64 %all, 11121108
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!0 = !{!"branch_weights", i32 100, i32 1, i32 1, i32 1}
