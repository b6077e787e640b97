; Constants in neighbouring members, and of odd widths, are stored together.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=asm %s -o - | FileCheck %s

; CHECK-LABEL: descriptor:
; CHECK:      movl $67305985, (%rdi)
; CHECK-NEXT: ret
define void @descriptor(ptr %to) {
  store { i8, i8, i8, i8 } { i8 1, i8 2, i8 3, i8 4 }, ptr %to
  ret void
}

; CHECK-LABEL: flags:
; CHECK:      movw $383, (%rdi)
; CHECK-NEXT: ret
define void @flags(ptr %to) {
  %next = getelementptr i8, ptr %to, i32 1
  store i7 -1, ptr %to
  store i1 true, ptr %next
  ret void
}
