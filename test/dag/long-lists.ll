; Here the lists of operands outgrow the nodes, so ASan sees it if a place in one is taken for a node.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s
; RUN: %belay -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s
; RUN: %belay -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s

; CHECK: {{^}}product:
; CHECK: mul

define void @product(<32 x i256> %a, <32 x i256> %b, ptr %out) {
  %both = call { <32 x i256>, <32 x i1> } @llvm.smul.with.overflow.v32i256(<32 x i256> %a, <32 x i256> %b)
  %product = extractvalue { <32 x i256>, <32 x i1> } %both, 0
  store <32 x i256> %product, ptr %out
  ret void
}
