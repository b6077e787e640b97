; The loads of two arms become one, though the join knows them only by phis that have just been merged away.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s

; CHECK-LABEL: @choose(
; CHECK: [[ADDRESS:%.*]] = select i1 %c, ptr %p, ptr %q
; CHECK-NEXT: [[VALUE:%.*]] = load i32, ptr [[ADDRESS]]
; CHECK-NEXT: ret i32 [[VALUE]]
define i32 @choose(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = load i32, ptr %p
  br label %left.end
left.end:
  %a.again = phi i32 [ %a, %left ]
  br label %join
right:
  %b = load i32, ptr %q
  br label %right.end
right.end:
  %b.again = phi i32 [ %b, %right ]
  br label %join
join:
  %value = phi i32 [ %a.again, %left.end ], [ %b.again, %right.end ]
  ret i32 %value
}
