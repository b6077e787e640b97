; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

declare void @llvm.eh.unwind.init()
declare ptr @llvm.eh.dwarf.cfa(i32)

; A conservative collector finds its caller's registers on the stack this way.
; CHECK-LABEL: save_all:
; CHECK-COUNT-6: pushq
define void @save_all() {
  call void @llvm.eh.unwind.init()
  ret void
}

; CHECK-LABEL: top:
; CHECK: leaq 8(%rsp), %rax
define ptr @top() {
  %top = call ptr @llvm.eh.dwarf.cfa(i32 0)
  ret ptr %top
}

; CHECK-LABEL: stack_pointer:
; CHECK: {{movq %rsp|leaq .*\(%rsp\)}}, %rax
define i64 @stack_pointer() {
  %sp = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %sp
}
!0 = !{!"rsp"}
