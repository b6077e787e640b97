; What would need other code than belay makes is refused, not ignored.
; RUN: split-file-22 %s %t
; RUN: not %belay %t/model.ll -o - 2>&1 | FileCheck %s --check-prefix=MODEL
; RUN: not %belay %t/guard.ll -o - 2>&1 | FileCheck %s --check-prefix=GUARD
; RUN: not %belay -mtriple=x86_64-linux-gnu -mattr=+avx512f %t/vector.ll -o - 2>&1 | FileCheck %s --check-prefix=VECTOR
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=null %t/vector.ll
; RUN: not %belay %t/aligned.ll -o - 2>&1 | FileCheck %s --check-prefix=ALIGNED
; RUN: not %belay -mtriple=x86_64-linux-gnu %t/feature.ll -o - 2>&1 | FileCheck %s --check-prefix=FEATURE
; RUN: not %belay %t/soft.ll -o - 2>&1 | FileCheck %s --check-prefix=SOFT
; RUN: not %belay -emulated-tls %t/soft.ll -o - 2>&1 | FileCheck %s --check-prefix=EMULATED
; RUN: not %belay -stack-alignment=32 %t/vector.ll -o - 2>&1 | FileCheck %s --check-prefix=STACK
; RUN: llvm-as-22 %t/tagged.ll -o - | not %belay -o - 2>&1 | FileCheck %s --check-prefix=TAGGED

; TAGGED: the attribute 'sanitize_memtag' is not supported
; ALIGNED: aligned.ll:1:1: error: a global cannot be aligned to more than 1 GiB
; FEATURE: feature.ll:1:{{.*}}error: the feature 'retpoline-indirect-calls' is not supported
; SOFT: soft.ll:1:{{.*}}error: the attribute "use-soft-float" is not supported
; EMULATED: option 'emulated-tls' is not supported
; STACK: a stack alignment of more than
; MODEL: model.ll{{.*}}error: the module flag "Code Model"
; GUARD: guard.ll{{.*}}error: the module flag "stack-protector-guard"
; VECTOR: vector.ll:1:{{.*}}error: passing a vector in an AVX-512 register

;--- aligned.ll
@huge = global i8 0, align 4294967296

;--- feature.ll
define void @f() "target-features"="+sse2,+retpoline-indirect-calls" { ret void }

;--- tagged.ll
define void @f() sanitize_memtag { ret void }

;--- soft.ll
define void @f() "use-soft-float"="true" { ret void }

;--- model.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Code Model", i32 5}

;--- guard.ll
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"stack-protector-guard", !"sysreg"}

;--- vector.ll
define i32 @last(<12 x i32> %lanes) {
  %lane = extractelement <12 x i32> %lanes, i32 5
  ret i32 %lane
}
