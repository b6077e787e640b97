; A header that is the bits of a reference is not held across a safepoint.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: call {{.*}} @new(
; CHECK: call void @collect(

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"
declare void @collect()
declare void @use(ptr addrspace(1))

define void @f(ptr addrspace(1) %class, i1 %is_needless) gc "statepoint-example" {
  %header = ptrtoint ptr addrspace(1) %class to i64
  %object = call ptr addrspace(1) @new(i64 16, i64 %header)
  call void @collect()
  br i1 %is_needless, label %done, label %pass, !prof !{!"branch_weights", i32 10, i32 1}
pass:
  call void @use(ptr addrspace(1) %object)
  br label %done
done:
  ret void
}
