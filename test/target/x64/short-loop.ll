; A loop that would straddle two lines of 64 bytes is moved to the second; one that fits gets no padding.
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: llvm-objdump -d %t.o | FileCheck %s

; CHECK-LABEL: <fits>:
; CHECK-NOT:   nop
; CHECK:       jne
define void @fits(ptr %p, i64 %count) nounwind {
entry:
  store volatile i8 1, ptr %p
  br label %loop
loop:
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  store volatile i64 %left, ptr %p
  %fewer = add i64 %left, -1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: 0040 <straddles>:
; CHECK:       jne 0x80
define void @straddles(ptr %p, i64 %count) nounwind {
entry:
  store volatile [6 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6], ptr %p
  br label %loop
loop:
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  store volatile [3 x i32] [i32 1, i32 2, i32 3], ptr %p
  %fewer = add i64 %left, -1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}
