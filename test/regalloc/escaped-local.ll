; A local that is read through a phi keeps the frame up, though the block that reads it names no slot.
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefix=X64
; RUN: %belay -O2 -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefix=A64

@table = global [64 x i64] zeroinitializer
declare void @fill(ptr)

; X64-LABEL: first_entry:
; X64-NOT:   addq {{.*}}%rsp
; X64:       movq (%r{{[a-z0-9]+}}), %rax
; X64-NEXT:  addq {{.*}}%rsp
; X64-NOT:   addq {{.*}}%rsp
; A64-LABEL: first_entry:
; A64-NOT:   add sp
; A64:       ldr x0, [x
; A64-NEXT:  add sp
; A64-NOT:   add sp
define i64 @first_entry(i1 %is_stale) {
entry:
  %local = alloca [64 x i64]
  br i1 %is_stale, label %refill, label %read, !prof !0
refill:
  call void @fill(ptr %local)
  br label %read
read:
  %entries = phi ptr [ %local, %refill ], [ @table, %entry ]
  %first = load i64, ptr %entries
  ret i64 %first
}

!0 = !{!"branch_weights", i32 1, i32 100}
