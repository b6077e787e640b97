; A reference that goes into one of two untyped allocas cannot be rooted, so it is refused.
; RUN: not %belay --rewrite-statepoints %s -o - 2>&1 | FileCheck %s
; CHECK: merged-locals.ll:[[@LINE+5]]:{{.*}}error:

declare void @collect()

define ptr addrspace(1) @keep(ptr addrspace(1) %cell, i1 %which) gc "statepoint-example" {
  %first = alloca [8 x i8], align 8
  %second = alloca [8 x i8], align 8
  %chosen = select i1 %which, ptr %first, ptr %second
  store ptr addrspace(1) %cell, ptr %chosen
  call void @collect()
  %kept = load ptr addrspace(1), ptr %chosen
  ret ptr addrspace(1) %kept
}
