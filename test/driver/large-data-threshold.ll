; In the medium model a variable is far unless a threshold admits it, as with llc.
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium %s -o - | FileCheck %s --check-prefix=FAR
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium -large-data-threshold=0 %s -o - | FileCheck %s --check-prefix=FAR
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium -large-data-threshold=99 %s -o - | FileCheck %s --check-prefix=FAR
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium -large-data-threshold=100 %s -o - | FileCheck %s --check-prefix=NEAR

; FAR: .section .lbss
; NEAR: .section .bss
@bytes = global [100 x i8] zeroinitializer

; The option overrules the module's flag, even if it is 0.
; RUN: (cat %s; echo '!llvm.module.flags = !{!0} !0 = !{i32 1, !"Large Data Threshold", i64 100}') > %t.ll
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium %t.ll -o - | FileCheck %s --check-prefix=NEAR
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium -large-data-threshold=0 %t.ll -o - | FileCheck %s --check-prefix=FAR
