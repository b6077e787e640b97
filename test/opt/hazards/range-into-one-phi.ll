; Two tests of a range become one, whose two edges bring one phi different values.
; RUN: status=0; %belay --optimize --verify-each --run %s || status=$?; test $status = 25

define i32 @choose(i32 %x, i32 %other) noinline {
entry:
  %above = icmp sgt i32 %x, -1
  br i1 %above, label %upper, label %join

upper:
  %below = icmp slt i32 %x, 256
  br i1 %below, label %join, label %outside

outside:
  br label %join

join:
  %a = phi i32 [ %other, %entry ], [ %x, %upper ], [ %other, %outside ]
  %b = phi i32 [ 1, %entry ], [ 2, %upper ], [ 1, %outside ]
  %c = phi i32 [ 3, %entry ], [ 4, %upper ], [ 3, %outside ]
  %d = phi i32 [ 5, %entry ], [ 6, %upper ], [ 5, %outside ]
  %e = phi i32 [ 7, %entry ], [ 8, %upper ], [ 7, %outside ]
  %f = phi i32 [ 9, %entry ], [ 0, %upper ], [ 9, %outside ]
  store volatile i32 %b, ptr @sink
  store volatile i32 %c, ptr @sink
  store volatile i32 %d, ptr @sink
  store volatile i32 %e, ptr @sink
  store volatile i32 %f, ptr @sink
  ret i32 %a
}

@sink = global i32 0

define i32 @main() {
  %inside = call i32 @choose(i32 5, i32 10)
  %low = call i32 @choose(i32 -1, i32 10)
  %high = call i32 @choose(i32 256, i32 10)
  %sum = add i32 %inside, %low
  %all = add i32 %sum, %high
  ret i32 %all
}
