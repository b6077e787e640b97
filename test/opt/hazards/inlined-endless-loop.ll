; A loop that need not end does not have to once it is inlined.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; RUN: %belay --optimize --emit=llvm %s -o - | not grep mustprogress
; CHECK-LABEL: @main(
; CHECK: br i1

@z = global i32 1

define internal void @spin(i32 %n) {
e:
  br label %l

l:
  %i = phi i32 [ 0, %e ], [ %j, %l ]
  %j = add i32 %i, 2
  %c = icmp eq i32 %j, %n
  br i1 %c, label %x, label %l

x:
  ret void
}

define i32 @main() mustprogress {
  %n = load volatile i32, ptr @z, align 4
  call void @spin(i32 %n)
  ret i32 1
}
