; A call of an allocator may be a leaf because there is known to be room. There need not be for more, or later.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"="contiguous"
declare void @collect()
declare void @use(ptr addrspace(1), ptr addrspace(1))

; CHECK-LABEL: @folded(
; CHECK-COUNT-2: @new(i64 16
define void @folded() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new(i64 16, i64 1) "gc-leaf-function"
  %b = call ptr addrspace(1) @new(i64 16, i64 2)
  call void @use(ptr addrspace(1) %a, ptr addrspace(1) %b)
  ret void
}

; CHECK-LABEL: @delayed(
; CHECK: @new(
; CHECK: @collect(
define void @delayed(i1 %is_needless) gc "statepoint-example" {
  %a = call ptr addrspace(1) @new(i64 16, i64 1) "gc-leaf-function"
  call void @collect()
  br i1 %is_needless, label %done, label %pass, !prof !{!"branch_weights", i32 10, i32 1}
pass:
  call void @use(ptr addrspace(1) %a, ptr addrspace(1) null)
  br label %done
done:
  ret void
}

; CHECK: define internal ptr addrspace(1) @make(
define internal ptr addrspace(1) @make(i64 %value) noinline gc "statepoint-example" {
  %box = call ptr addrspace(1) @new(i64 16, i64 1)
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  store i64 %value, ptr addrspace(1) %field
  ret ptr addrspace(1) %box
}

define ptr addrspace(1) @returns(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @make(i64 %value) "gc-leaf-function"
  ret ptr addrspace(1) %box
}

define i64 @reads(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @make(i64 %value)
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  %result = load i64, ptr addrspace(1) %field
  ret i64 %result
}
