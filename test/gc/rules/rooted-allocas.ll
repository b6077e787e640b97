; An alloca that holds references and cannot be promoted is zeroed on entry and reported at every safepoint. It
; ignores lifetime markers and shares no slot.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap

%packed = type <{ i8, ptr addrspace(1), [3 x { i16, ptr addrspace(1) }] }>

define void @litter(ptr %area, i32 %size) noinline "gc-leaf-function" {
  call void @llvm.memset.p0.i32(ptr %area, i8 85, i32 %size, i1 true)
  ret void
}

define void @litter_stack() noinline "gc-leaf-function" {
  %area = alloca [4096 x i8]
  call void @litter(ptr %area, i32 4096)
  ret void
}

define void @fill(ptr %place, i32 %value) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 %value)
  store ptr addrspace(1) %cell, ptr %place, align 1
  ret void
}

define void @indexed(i32 %index) noinline gc "statepoint-example" {
  %array = alloca [200 x ptr addrspace(1)]
  %counted = alloca ptr addrspace(1), i32 3
  call void @collect()
  %place = getelementptr ptr addrspace(1), ptr %array, i32 %index
  call void @fill(ptr %place, i32 1)
  %last = getelementptr ptr addrspace(1), ptr %counted, i32 2
  call void @fill(ptr %last, i32 2)
  call void @collect()
  %cell = load ptr addrspace(1), ptr %place
  %cell.value1 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value1, i32 1)
  %other = load ptr addrspace(1), ptr %last
  %other.value2 = load i32, ptr addrspace(1) %other
  call void @expect(i32 %other.value2, i32 2)
  ret void
}

define void @misaligned() noinline gc "statepoint-example" {
  %local = alloca %packed, align 8
  %first = getelementptr %packed, ptr %local, i32 0, i32 1
  %last = getelementptr %packed, ptr %local, i32 0, i32 2, i32 2, i32 1
  call void @fill(ptr %first, i32 3)
  call void @fill(ptr %last, i32 4)
  call void @collect()
  %a = load ptr addrspace(1), ptr %first, align 1
  %b = load ptr addrspace(1), ptr %last, align 1
  %a.value3 = load i32, ptr addrspace(1) %a
  call void @expect(i32 %a.value3, i32 3)
  %b.value4 = load i32, ptr addrspace(1) %b
  call void @expect(i32 %b.value4, i32 4)
  ret void
}

; The two lifetimes do not meet, so without references these could share a slot.
define void @lifetimes() noinline gc "statepoint-example" {
  %references = alloca [2 x ptr addrspace(1)]
  %bytes = alloca [16 x i8]
  call void @llvm.lifetime.start.p0(ptr %bytes)
  call void @litter(ptr %bytes, i32 16)
  call void @collect()
  call void @llvm.lifetime.end.p0(ptr %bytes)
  call void @llvm.lifetime.start.p0(ptr %references)
  call void @fill(ptr %references, i32 5)
  call void @collect()
  %cell = load ptr addrspace(1), ptr %references
  %cell.value5 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value5, i32 5)
  call void @llvm.lifetime.end.p0(ptr %references)
  call void @collect()
  ret void
}

define void @realigned_and_dynamic(i32 %size) noinline gc "statepoint-example" {
  %local = alloca ptr addrspace(1), align 128
  call void @fill(ptr %local, i32 6)
  %kept = call ptr addrspace(1) @new_cell(i32 7)
  %area = alloca i8, i32 %size
  call void @litter(ptr %area, i32 %size)
  call void @collect()
  %cell = load ptr addrspace(1), ptr %local
  %cell.value6 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value6, i32 6)
  %kept.value7 = load i32, ptr addrspace(1) %kept
  call void @expect(i32 %kept.value7, i32 7)
  ret void
}

define void @test() gc "statepoint-example" {
  %outer = call ptr addrspace(1) @new_cell(i32 8)
  call void @litter_stack()
  call void @indexed(i32 170)
  call void @litter_stack()
  call void @misaligned()
  call void @litter_stack()
  call void @lifetimes()
  call void @litter_stack()
  call void @realigned_and_dynamic(i32 100)
  %outer.value8 = load i32, ptr addrspace(1) %outer
  call void @expect(i32 %outer.value8, i32 8)
  ret void
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
