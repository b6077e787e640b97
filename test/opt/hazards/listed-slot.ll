; A statepoint may change the allocas that it lists, whatever their types and whatever its callee promises.
; RUN: %belay --optimize --verify-each --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s
; CHECK: call token {{.*}} @allocate
; CHECK-NEXT: load ptr

declare void @allocate() memory(inaccessiblemem: readwrite)

define ptr @f(ptr %object) gc "statepoint-example" {
  %slot = alloca ptr
  store ptr %object, ptr %slot
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 7, i32 0, ptr elementtype(void ()) @allocate, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr %slot) ]
  %moved = load ptr, ptr %slot
  ret ptr %moved
}
