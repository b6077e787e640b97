; A volatile x86_fp80 is read and written in one access.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=asm %s -o - | FileCheck %s
; RUN: %run-x64 %s

; CHECK-LABEL: copy:
; CHECK: fldt (%rdi)
; CHECK: fstpt (%rsi)
define void @copy(ptr %from, ptr %to) {
  %v = load volatile x86_fp80, ptr %from
  store volatile x86_fp80 %v, ptr %to
  ret void
}

@from = global x86_fp80 0xK4000C90FDAA22168C235
@to = global x86_fp80 0xK00000000000000000000

define i32 @main() {
  call void @copy(ptr @from, ptr @to)
  %v = load x86_fp80, ptr @to
  %differs = fcmp une x86_fp80 %v, 0xK4000C90FDAA22168C235
  %status = zext i1 %differs to i32
  ret i32 %status
}
