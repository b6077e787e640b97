; Selects that hold up the next trip become branches, on x86-64.
; RUN: %belay -mtriple=x86_64-linux-gnu --verify-each --print-after=branch-selects -filetype=null %s 2>&1 | FileCheck %s
; RUN: %run-all %s | FileCheck %s --check-prefix=OUT
; OUT: 5 3 3 3 3 3 7

; CHECK-LABEL: @search(
; CHECK-NOT: select
; CHECK: br i1 %less
; CHECK-NOT: select
define i32 @search(ptr %array, i32 %count, i32 %key) {
entry:
  br label %loop
loop:
  %low = phi i32 [ 0, %entry ], [ %new_low, %loop ]
  %high = phi i32 [ %count, %entry ], [ %new_high, %loop ]
  %sum = add i32 %low, %high
  %middle = lshr i32 %sum, 1
  %address = getelementptr i32, ptr %array, i32 %middle
  %element = load i32, ptr %address
  %less = icmp slt i32 %element, %key
  %new_high = select i1 %less, i32 %high, i32 %middle
  %above = add i32 %middle, 1
  %new_low = select i1 %less, i32 %above, i32 %low
  %again = icmp ult i32 %new_low, %new_high
  br i1 %again, label %loop, label %done
done:
  ret i32 %new_low
}

; CHECK-LABEL: @through_memory(
; CHECK: br i1 %less, {{.*}}i32 1, i32 15}
define i32 @through_memory(ptr %array, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = phi i32 [ 0, %entry ], [ %new_at, %loop ]
  %address = getelementptr i32, ptr %array, i32 %i
  %element = load i32, ptr %address
  %least_address = getelementptr i32, ptr %array, i32 %at
  %least = load i32, ptr %least_address
  %less = icmp slt i32 %element, %least
  %new_at = select i1 %less, i32 %i, i32 %at
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i32 %new_at
}

; CHECK-LABEL: @record(
; CHECK: br i1 %stays, {{.*}}i32 15, i32 1}
; CHECK: %new_least = phi i32 [ %least, %loop ], [ %element,
define i32 @record(ptr %array, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = phi i32 [ 0, %entry ], [ %new_at, %loop ]
  %least = phi i32 [ 99, %entry ], [ %new_least, %loop ]
  %address = getelementptr i32, ptr %array, i32 %i
  %element = load i32, ptr %address
  %stays = icmp sge i32 %element, %least
  %new_at = select i1 %stays, i32 %at, i32 %i
  %new_least = call i32 @llvm.smin.i32(i32 %element, i32 %least)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i32 %new_at
}

; CHECK-LABEL: @unpredictable(
; CHECK: select
define i32 @unpredictable(ptr %array, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = phi i32 [ 0, %entry ], [ %new_at, %loop ]
  %address = getelementptr i32, ptr %array, i32 %i
  %element = load i32, ptr %address
  %least_address = getelementptr i32, ptr %array, i32 %at
  %least = load i32, ptr %least_address
  %less = icmp slt i32 %element, %least
  %new_at = select i1 %less, i32 %i, i32 %at, !unpredictable !{}
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i32 %new_at
}

; CHECK-LABEL: @even_weights(
; CHECK: select
define i32 @even_weights(ptr %array, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = phi i32 [ 0, %entry ], [ %new_at, %loop ]
  %address = getelementptr i32, ptr %array, i32 %i
  %element = load i32, ptr %address
  %least_address = getelementptr i32, ptr %array, i32 %at
  %least = load i32, ptr %least_address
  %less = icmp slt i32 %element, %least
  %new_at = select i1 %less, i32 %i, i32 %at, !prof !{!"branch_weights", i32 2, i32 3}
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i32 %new_at
}

; CHECK-LABEL: @lopsided_weights(
; CHECK: br i1 %is_low
define i32 @lopsided_weights(ptr %array, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = phi i32 [ 0, %entry ], [ %new_at, %loop ]
  %address = getelementptr i32, ptr %array, i32 %i
  %element = load i32, ptr %address
  %is_low = icmp slt i32 %element, 2
  %new_at = select i1 %is_low, i32 %i, i32 %at, !prof !{!"branch_weights", i32 1, i32 2000}
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i32 %new_at
}

; The condition does not wait for the select.
; CHECK-LABEL: @last_odd(
; CHECK: select
define i32 @last_odd(ptr %array, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = phi i32 [ 0, %entry ], [ %new_at, %loop ]
  %address = getelementptr i32, ptr %array, i32 %i
  %element = load i32, ptr %address
  %bit = and i32 %element, 1
  %is_odd = icmp ne i32 %bit, 0
  %new_at = select i1 %is_odd, i32 %i, i32 %at
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i32 %new_at
}

@sorted = constant [8 x i32] [i32 1, i32 3, i32 4, i32 8, i32 9, i32 12, i32 20, i32 21]
@mixed = constant [8 x i32] [i32 9, i32 3, i32 4, i32 1, i32 8, i32 12, i32 2, i32 21]
@format = constant [22 x i8] c"%d %d %d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %a = call i32 @search(ptr @sorted, i32 8, i32 10)
  %b = call i32 @through_memory(ptr @mixed, i32 8)
  %c = call i32 @record(ptr @mixed, i32 8)
  %d = call i32 @unpredictable(ptr @mixed, i32 8)
  %e = call i32 @even_weights(ptr @mixed, i32 8)
  %f = call i32 @lopsided_weights(ptr @mixed, i32 8)
  %g = call i32 @last_odd(ptr @mixed, i32 8)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g)
  ret i32 0
}
