; An allocation that is delayed finds its arena.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: [[ARENA:%.*]] = call ptr @make
; CHECK: call ptr @in(ptr [[ARENA]]

@g = global ptr null

declare nonnull ptr @make(i64) nounwind allockind("alloc,zeroed") allocsize(0)

declare nonnull ptr @in(ptr, i64) nounwind allockind("alloc,zeroed") allocsize(1)

define void @f(i1 %c, i1 %d) {
e:
  %x = call ptr @make(i64 16)
  br i1 %c, label %a, label %out

a:
  %y = call ptr @in(ptr %x, i64 16)
  br i1 %d, label %b, label %out

b:
  store ptr %y, ptr @g, align 8
  br label %out

out:
  ret void
}
