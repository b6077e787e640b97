; RUN: split-file %s %t
; RUN: not %belay -mtriple=aarch64-linux-gnu %t/x87.ll -o - 2>&1 | FileCheck %s --check-prefix=X87
; RUN: not %belay %t/intrinsic.ll -o - 2>&1 | FileCheck %s --check-prefix=INTRINSIC
; RUN: not %belay %t/register.ll -o - 2>&1 | FileCheck %s --check-prefix=REGISTER

; X87: x87.ll:2:3: error: this target has no x86_fp80
; INTRINSIC: intrinsic.ll:3:3: error: the intrinsic llvm.nvvm.barrier0 is not supported on this target
; REGISTER: register.ll:2:3: error: the register 'rcx' cannot be read by name

;--- x87.ll
define void @f(ptr %p) {
  %x = load x86_fp80, ptr %p
  ret void
}
;--- intrinsic.ll
declare void @llvm.nvvm.barrier0()
define void @f() {
  call void @llvm.nvvm.barrier0()
  ret void
}
;--- register.ll
define i64 @f() {
  %x = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %x
}
!0 = !{!"rcx"}
