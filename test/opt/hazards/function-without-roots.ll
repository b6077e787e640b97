; A function that has no roots needs no strategy. No allocation may then be put where it holds a reference.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"
declare void @use(ptr addrspace(1), ptr addrspace(1))

@root = global ptr addrspace(1) null

define void @collected() gc "shadow-stack" {
  ret void
}

; CHECK-LABEL: @delayed(
; CHECK: @new(
; CHECK: load {{.*}} @root
define void @delayed(i1 %is_needless) {
  %box = call ptr addrspace(1) @new(i64 16, i64 1)
  %value = load volatile ptr addrspace(1), ptr @root
  br i1 %is_needless, label %done, label %pass, !prof !{!"branch_weights", i32 10, i32 1}
pass:
  call void @use(ptr addrspace(1) %box, ptr addrspace(1) %value)
  br label %done
done:
  ret void
}

; CHECK: define internal ptr addrspace(1) @make(
define internal ptr addrspace(1) @make() noinline {
  %box = call ptr addrspace(1) @new(i64 16, i64 1)
  %value = load ptr addrspace(1), ptr @root
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  store ptr addrspace(1) %value, ptr addrspace(1) %field
  ret ptr addrspace(1) %box
}

define void @escapes() {
  %box = call ptr addrspace(1) @make()
  call void @use(ptr addrspace(1) %box, ptr addrspace(1) null)
  ret void
}

define void @reads() {
  %box = call ptr addrspace(1) @make()
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  %value = load ptr addrspace(1), ptr addrspace(1) %field
  call void @use(ptr addrspace(1) %value, ptr addrspace(1) %value)
  ret void
}
