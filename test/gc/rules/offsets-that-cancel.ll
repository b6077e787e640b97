; A pointer that goes to a field and back is its object again, so a rooted alloca may hold it.
; RUN: %belay --check --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s
; CHECK: store ptr addrspace(1) %object, ptr %slot

declare void @use(ptr)

define void @f(ptr addrspace(1) %object) gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  %field = getelementptr { i32, i32 }, ptr addrspace(1) %object, i32 1, i32 1
  %back = getelementptr i32, ptr addrspace(1) %field, i32 -3
  store ptr addrspace(1) %back, ptr %slot
  call void @use(ptr %slot)
  ret void
}
