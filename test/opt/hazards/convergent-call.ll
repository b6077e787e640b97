; A convergent call does not sink below a branch.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: call i32 @conv
; CHECK: br i1

declare void @use(i32)

declare i32 @conv(i32) convergent nounwind willreturn memory(none)

define void @cv(i1 %c, i32 %x) convergent {
  %v = call i32 @conv(i32 %x)
  br i1 %c, label %a, label %b

a:
  call void @use(i32 %v)
  br label %b

b:
  ret void
}
