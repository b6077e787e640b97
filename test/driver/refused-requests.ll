; What would need other code than belay makes is refused, not ignored.
; RUN: split-file-22 %s %t
; RUN: not %belay %t/model.ll -o - 2>&1 | FileCheck %s --check-prefix=MODEL
; RUN: not %belay %t/guard.ll -o - 2>&1 | FileCheck %s --check-prefix=GUARD
; RUN: not %belay -mtriple=x86_64-linux-gnu -mattr=+avx %t/vector.ll -o - 2>&1 | FileCheck %s --check-prefix=VECTOR
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=null %t/vector.ll

; MODEL: model.ll{{.*}}error: the module flag "Code Model"
; GUARD: guard.ll{{.*}}error: the module flag "stack-protector-guard"
; VECTOR: vector.ll:1:{{.*}}error: with AVX, passing a long vector

;--- model.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Code Model", i32 4}

;--- guard.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"stack-protector-guard", !"global"}

;--- vector.ll
define i32 @last(<6 x i32> %lanes) {
  %lane = extractelement <6 x i32> %lanes, i32 5
  ret i32 %lane
}
