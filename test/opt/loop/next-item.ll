; An iterator's item is not null, even in a function so large that its unchanged blocks are not visited again.
; RUN: %python -c "import sys; print(sys.stdin.read().replace('; ' + 'MORE', 'call void @use(ptr null)\n' * 300))" < %s \
; RUN:   | %belay --optimize --emit=llvm -o - | FileCheck %s

declare void @use(ptr)

; CHECK-LABEL: @each(
; CHECK-NOT: icmp eq ptr
define void @each(ptr nonnull %items, i64 %count) {
entry:
  ; MORE
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %has_more = icmp ult i64 %i, %count
  br i1 %has_more, label %some, label %none
some:
  %item = getelementptr inbounds i32, ptr %items, i64 %i
  call void @use(ptr %items)
  br label %option
none:
  br label %option
option:
  %either = phi ptr [ %item, %some ], [ null, %none ]
  %is_none = icmp eq ptr %either, null
  br i1 %is_none, label %done, label %body
body:
  call void @use(ptr %either)
  %next = add i64 %i, 1
  br label %loop
done:
  ret void
}
