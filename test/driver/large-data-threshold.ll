; In the medium model a variable is far unless a threshold admits it, as with llc.
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium %s -o - | FileCheck %s --check-prefix=FAR
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium -large-data-threshold=0 %s -o - | FileCheck %s --check-prefix=FAR
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium -large-data-threshold=99 %s -o - | FileCheck %s --check-prefix=FAR
; RUN: %belay -mtriple=x86_64-linux-gnu -code-model=medium -large-data-threshold=100 %s -o - | FileCheck %s --check-prefix=NEAR

; FAR: .section .lbss
; NEAR: .section .bss
@bytes = global [100 x i8] zeroinitializer
