; Guards and llvm.experimental.deoptimize call __llvm_deoptimize, with their state, with or without rewriting.
; RUN: %run-all --rewrite-statepoints=false %s
; RUN: %run-all --rewrite-statepoints %s
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj --rewrite-statepoints=false %s -o %t.o
; RUN: llvm-readobj-22 --stackmap %t.o | FileCheck %s -DID=2882400015 -DFLAGS=0
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj --rewrite-statepoints %s -o %t.o
; RUN: llvm-readobj-22 --stackmap %t.o | FileCheck %s -DID=2882400000 -DFLAGS=2

declare i32 @llvm.experimental.deoptimize.i32(...) "deopt-lowering"="live-in"

define i32 @__llvm_deoptimize(i32 %reason) {
  %r = add i32 %reason, 100
  ret i32 %r
}

; CHECK: Record ID: [[ID]],
; CHECK: #2: Constant [[FLAGS]],
; CHECK-NEXT: #3: Constant 1,
; CHECK-NEXT: #4: Constant 77,
define i32 @gives_up() gc "statepoint-example" {
  %r = call i32 (...) @llvm.experimental.deoptimize.i32(i32 3) [ "deopt"(i32 77) ]
  ret i32 %r
}

; CHECK-COUNT-2: Record ID: [[ID]],
define i32 @guarded(i32 %n) gc "statepoint-example" {
entry:
  %positive = icmp sgt i32 %n, 0
  call void (i1, ...) @llvm.experimental.guard(i1 %positive, i32 1) [ "deopt"(i32 %n) ]
  %small = icmp slt i32 %n, 10
  call void (i1, ...) @llvm.experimental.guard(i1 %small, i32 2) [ "deopt"(i32 %n) ]
  br label %done
done:
  %r = phi i32 [ %n, %entry ]
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @guarded(i32 0)
  %b = call i32 @guarded(i32 5)
  %c = call i32 @guarded(i32 10)
  %d = call i32 @gives_up()
  %ab = mul i32 %a, %b
  %cd = mul i32 %c, %d
  %sum = add i32 %ab, %cd
  %wrong = icmp ne i32 %sum, 11011 ; 101 * 5 + 102 * 103
  %status = zext i1 %wrong to i32
  ret i32 %status
}
