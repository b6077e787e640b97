; Perry's steps: it has opt make the statepoints explicit, and puts a table of its own in place of LLVM's map.
; RUN: %build/llvm/bin/opt '-passes=always-inline,function(mem2reg,sccp),rewrite-statepoints-for-gc' -S - < %s > %t.ll
; RUN: opt-22 -S -passes='verify<safepoint-ir>' %t.ll | FileCheck %s --implicit-check-not=alloca
; CHECK-LABEL: define ptr addrspace(1) @keep(
; CHECK: [[TOKEN:%.*]] = call token {{.*}} @llvm.experimental.gc.statepoint.p0({{.*}} @collect, {{.*}} [ "gc-live"(ptr addrspace(1) %object) ]
; CHECK: [[MOVED:%.*]] = call {{.*}} @llvm.experimental.gc.relocate.p1(token [[TOKEN]], i32 0, i32 0)
; CHECK: ret ptr addrspace(1) [[MOVED]]

; RUN: %build/llvm/bin/clang -S -Os -fno-math-errno %t.ll -o %t.s
; RUN: sed -n '/section .llvm_stackmaps/,/section .note/p' %t.s > %t.map
; RUN: FileCheck %s --check-prefix=MAP < %t.map
; RUN: not grep -vE '^(\s\.(section .*|balign 8|(byte|long|quad) [^,]*)|[^ ]*:|)$' %t.map
; MAP: __LLVM_StackMaps:

; RUN: sed '/section .llvm_stackmaps/,/section .note/{/section .note/!d}' %t.s > %t.edited.s
; RUN: %build/llvm/bin/clang -c %t.edited.s -o %t.o
; RUN: %build/llvm/bin/clang %t.o -o %t && %t

define weak void @collect() {
  ret void
}

define internal void @allocate() alwaysinline gc "statepoint-example" {
  call void @collect()
  ret void
}

define ptr addrspace(1) @keep(ptr addrspace(1) %object) gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %object, ptr %slot
  call void @allocate()
  %kept = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %kept
}

define i32 @main() {
  call ptr addrspace(1) @keep(ptr addrspace(1) null)
  ret i32 0
}
