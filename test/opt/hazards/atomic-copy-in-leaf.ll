; A copy that is no safepoint in a leaf, or in a function without a collector, is none once that is inlined.
; RUN: %belay --optimize --verify-each --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s --implicit-check-not=_safepoint_
; CHECK-LABEL: @f(
; CHECK-COUNT-2: call void @llvm.memcpy.element.unordered.atomic

define internal void @leaf(ptr addrspace(1) %to, ptr addrspace(1) %from, i64 %size) "gc-leaf-function" {
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i64(ptr addrspace(1) align 8 %to, ptr addrspace(1) align 8 %from, i64 %size, i32 8)
  ret void
}

define internal void @plain(ptr addrspace(1) %to, ptr addrspace(1) %from, i64 %size) {
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i64(ptr addrspace(1) align 8 %to, ptr addrspace(1) align 8 %from, i64 %size, i32 8)
  ret void
}

define void @f(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, i64 %size) gc "statepoint-example" {
  call void @leaf(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %size)
  call void @plain(ptr addrspace(1) %b, ptr addrspace(1) %c, i64 %size)
  ret void
}
