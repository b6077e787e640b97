; A cast that is marked as a base gives one, though the cast itself is folded away.
; RUN: %belay --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s
; RUN: %belay --optimize --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s
; CHECK: [[BASE:%[0-9]+]] = getelementptr {{.*}} !is_base_value
; CHECK: "gc-live"(ptr addrspace(1) [[BASE]])

declare void @collect()

define ptr addrspace(1) @carve(ptr addrspace(1) %top) gc "statepoint-example" {
  %start = getelementptr i8, ptr addrspace(1) %top, i64 16
  %object = bitcast ptr addrspace(1) %start to ptr addrspace(1), !is_base_value !{}
  call void @collect()
  ret ptr addrspace(1) %object
}
