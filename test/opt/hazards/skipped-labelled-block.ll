; An empty block whose address is taken is skipped. Its edge must not go on counting as another way into the join, or the
; block before it would seem to dominate nothing, and lose a phi that is still used.
; RUN: %belay --optimize --verify-each --run %s

@label = global ptr blockaddress(@pick, %labelled)
@sink = global i32 0

define i32 @pick(i1 %a, i1 %b, i32 %n) noinline {
entry:
  br i1 %a, label %one, label %two
one:
  store volatile i32 1, ptr @sink
  br label %fork
two:
  store volatile i32 2, ptr @sink
  br label %fork
fork:
  %x = phi i32 [ 10, %one ], [ 20, %two ]
  br i1 %b, label %labelled, label %join
labelled:
  br label %join
join:
  %y = phi i32 [ %n, %fork ], [ %n, %labelled ]
  %sum = add i32 %x, %y
  ret i32 %sum
}

define i32 @main() {
  %first = call i32 @pick(i1 true, i1 false, i32 1)
  %second = call i32 @pick(i1 false, i1 true, i32 1)
  %both = mul i32 %first, %second
  %wrong = sub i32 %both, 231
  ret i32 %wrong
}
