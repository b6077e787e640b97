; RUN: split-file %s %t
; RUN: not %belay %t/token.ll -o - 2>&1 | FileCheck %s --check-prefix=TOKEN
; RUN: not %belay %t/frame.ll -o - 2>&1 | FileCheck %s --check-prefix=FRAME
; RUN: not %belay %t/address.ll -o - 2>&1 | FileCheck %s --check-prefix=ADDRESS
; RUN: not %belay %t/flag.ll -o - 2>&1 | FileCheck %s --check-prefix=FLAG

; TOKEN: token.ll:2:{{.*}} must be the token of a gc.statepoint
; FRAME: frame.ll:1:{{.*}} "frame-pointer" cannot be "often"
; ADDRESS: address.ll:2:{{.*}} cannot take the address of an intrinsic
; FLAG: flag.ll{{.*}} a module flag must be a behavior, a name and a value

;--- token.ll
define i32 @f() gc "statepoint-example" {
  %result = call i32 @llvm.experimental.gc.result.i32(token none)
  ret i32 %result
}
;--- frame.ll
define void @f() "frame-pointer"="often" { ret void }
;--- address.ll
declare void @llvm.trap()
@handler = global ptr @llvm.trap
;--- flag.ll
!llvm.module.flags = !{!0}
!0 = !{!"PIC Level"}
