; A safepoint reads and writes all memory, whatever its callee's attributes say.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap

define void @pure_collect() memory(none) nounwind willreturn noinline gc "statepoint-example" {
  call void @collect()
  ret void
}

define i32 @pure_value() memory(none) nounwind willreturn noinline gc "statepoint-example" {
  call void @collect()
  ret i32 0
}

define void @load_is_repeated() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  store ptr addrspace(1) %cell, ptr @global_root
  %before = load ptr addrspace(1), ptr @global_root
  %zero = call i32 @pure_value()
  call void @expect(i32 %zero, i32 0)
  %after = load ptr addrspace(1), ptr @global_root
  %after.value1 = load i32, ptr addrspace(1) %after
  call void @expect(i32 %after.value1, i32 1)
  %before.value2 = load i32, ptr addrspace(1) %before
  call void @expect(i32 %before.value2, i32 1)
  ret void
}

; The same place read as bits is no root, so it cannot stand in for the later read.
define void @bits_are_read_again() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 2)
  store ptr addrspace(1) %cell, ptr @global_root
  %before = load i32, ptr @global_root
  %zero = call i32 @pure_value()
  %after = load i32, ptr @global_root
  %moved = icmp ne i32 %before, %after
  %flag = zext i1 %moved to i32
  %sum = add i32 %flag, %zero
  call void @expect(i32 %sum, i32 1)
  ret void
}

; The first store is what keeps the cell alive.
define void @store_is_kept() gc "statepoint-example" {
  %holder = call ptr addrspace(1) @new_cell(i32 3)
  %cell = call ptr addrspace(1) @new_cell(i32 4)
  %next = getelementptr i8, ptr addrspace(1) %holder, i32 8
  store ptr addrspace(1) %cell, ptr addrspace(1) %next
  call void @pure_collect()
  %found = load ptr addrspace(1), ptr addrspace(1) %next
  store ptr addrspace(1) null, ptr addrspace(1) %next
  %found.value3 = load i32, ptr addrspace(1) %found
  call void @expect(i32 %found.value3, i32 4)
  ret void
}

; If the load were folded into the addition, it would read a cell that is dead.
define void @load_is_not_sunk() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 5)
  %value = load i32, ptr addrspace(1) %cell, !invariant.load !{}
  %zero = call i32 @pure_value()
  %sum = add i32 %zero, %value
  call void @expect(i32 %sum, i32 5)
  ret void
}

define void @test() gc "statepoint-example" {
  call void @load_is_repeated()
  call void @bits_are_read_again()
  call void @store_is_kept()
  call void @load_is_not_sunk()
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
@global_root = external global ptr addrspace(1)
