; A scope that is declared in a loop holds for one trip. What one trip stores, the next may load.
; RUN: %belay --optimize --verify-each --run %s

@cell = global i32 0
@address = global ptr @cell
@trips = global i32 2

define i32 @loads_later(ptr %p, ptr %q, i32 %n) noinline {
entry:
  store i32 1, ptr %p
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %is_last = icmp eq i32 %i, %n
  br i1 %is_last, label %end, label %latch

latch:
  store i32 20, ptr %q, !noalias !0
  %next = add i32 %i, 1
  br label %loop

end:
  %value = load i32, ptr %p, !alias.scope !0
  ret i32 %value
}

define i32 @stores_earlier(ptr %p, ptr %q, i32 %n) noinline {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %is_last = icmp eq i32 %i, %n
  br i1 %is_last, label %end, label %latch

latch:
  store i32 300, ptr %p, !alias.scope !3
  %next = add i32 %i, 1
  br label %loop

end:
  %value = load i32, ptr %q, !noalias !3
  br label %after

after:
  store i32 0, ptr %p
  ret i32 %value
}

define i32 @main() {
  %p = load volatile ptr, ptr @address
  %q = load volatile ptr, ptr @address
  %n = load volatile i32, ptr @trips
  %a = call i32 @loads_later(ptr %p, ptr %q, i32 %n)
  %b = call i32 @stores_earlier(ptr %p, ptr %q, i32 %n)
  %sum = add i32 %a, %b
  %is_wrong = icmp ne i32 %sum, 320
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{!4}
!4 = distinct !{!4, !2}
