; What llvm.fake.use names is a root until then, inside a struct too.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: llvm-readobj --stackmap %t.o | FileCheck %s
; CHECK: Record ID
; CHECK-NEXT: 7 locations
; CHECK: Record ID
; CHECK-NEXT: 3 locations

declare void @collect()

define void @f(ptr addrspace(1) %owner, { i32, ptr addrspace(1) } %pair) gc "statepoint-example" {
  call void @collect()
  call void (...) @llvm.fake.use(ptr addrspace(1) %owner)
  call void (...) @llvm.fake.use({ i32, ptr addrspace(1) } %pair)
  call void @collect()
  ret void
}
