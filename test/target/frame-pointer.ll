; Which functions keep a frame pointer, and which leave its register alone.
; DEFINE: %{x64} = %belay -mtriple=x86_64-linux-gnu -no-x86-call-frame-opt %s -o -
; RUN: %{x64} --frame-pointer=reserved | FileCheck %s --check-prefixes=CHECK,SPARED,NO-FRAME
; RUN: %{x64} --frame-pointer=non-leaf | FileCheck %s --check-prefixes=CHECK,SPARED,FRAME
; RUN: %{x64} --frame-pointer=non-leaf-no-reserve | FileCheck %s --check-prefixes=CHECK,USED,FRAME
; RUN: %belay -mtriple=aarch64-linux-gnu --frame-pointer=reserved %s -o - | not grep x29
; RUN: %belay -mtriple=armv7-linux-gnueabihf --frame-pointer=reserved %s -o - | not grep -w 'r11\|fp'
; RUN: %run-all %s -frame-pointer=reserved

@wide = global i1920 1

; CHECK-LABEL: leaf:
; SPARED-NOT: %rbp
; USED: movq {{.*}}), %rbp
define void @leaf() noinline {
  %all = load volatile i1920, ptr @wide
  store volatile i1920 %all, ptr @wide
  ret void
}

; CHECK-LABEL: main:
; NO-FRAME-NOT: %rbp
; FRAME: movq %rsp, %rbp
define i32 @main() {
  call void @leaf()
  ret i32 0
}

; CHECK-LABEL: own:
; CHECK-NOT: %rbp
define void @own() "frame-pointer"="reserved" {
  %all = load volatile i1920, ptr @wide
  call void @leaf()
  store volatile i1920 %all, ptr @wide
  ret void
}
