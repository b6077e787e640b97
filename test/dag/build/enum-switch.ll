; A switch over all of four variants is two comparisons deep, which is quicker than a table.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s
; CHECK: cmp
; CHECK-NOT: jmp{{.*}}*

declare void @a()
declare void @b()
declare void @c()
declare void @d()

define void @dispatch(i32 %tag) {
  switch i32 %tag, label %never [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d ]
a:
  call void @a()
  ret void
b:
  call void @b()
  ret void
c:
  call void @c()
  ret void
d:
  call void @d()
  ret void
never:
  unreachable
}
