; A pointer that starts a loop is still known not to be null when combining skips the block that defines it.
; The padding makes the function large, the select hides the step at first, and the assumption asks for another look.
; RUN: %python -c "print(open('%s').read().replace('; ' + 'PADDING', 'store volatile i32 0, ptr @sink\n' * 200))" > %t.ll
; RUN: %belay --optimize --verify-each --emit=llvm %t.ll -o - | FileCheck %s
; CHECK-LABEL: @walk(
; CHECK-NOT: icmp {{.*}} null
; CHECK: ret void

@sink = global i32 0

define void @walk(ptr %slice, ptr %end, ptr %other, i32 %n, i1 %true) {
entry:
  ; PADDING
  %data = load ptr, ptr %slice, !nonnull !0, !noundef !0
  %start = getelementptr inbounds i8, ptr %data, i64 8
  br label %loop

loop:
  %at = phi ptr [ %start, %entry ], [ %next, %body ]
  call void @llvm.assume(i1 %true)
  store volatile i32 1, ptr @sink
  %is_null = icmp eq ptr %at, null
  br i1 %is_null, label %done, label %body

body:
  store volatile ptr %at, ptr %other
  %step = getelementptr inbounds i8, ptr %at, i64 1
  %same = icmp eq i32 %n, %n
  %next = select i1 %same, ptr %step, ptr %other
  %is_last = icmp eq ptr %next, %end
  br i1 %is_last, label %done, label %loop

done:
  ret void
}

!0 = !{}
