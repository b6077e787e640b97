; A function returns what llvm.experimental.deoptimize gives, so it keeps its result.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: define internal i32 @leaves(

define internal i32 @leaves(i1 %holds) {
  br i1 %holds, label %done, label %leave
leave:
  %result = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %result
done:
  ret i32 0
}

define void @f(i1 %holds) {
  call i32 @leaves(i1 %holds)
  ret void
}
