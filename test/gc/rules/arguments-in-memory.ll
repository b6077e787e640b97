; Stack arguments and byval copies are the callee's: it reports them, or never reads them after a safepoint. It writes
; a hidden result buffer after its last safepoint.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap

%record = type { ptr addrspace(1), i32, ptr addrspace(1) }
%many = type [12 x ptr addrspace(1)]

define void @on_the_stack([8 x i64] %fillers, ptr addrspace(1) %first, ptr addrspace(1) %second) noinline gc "statepoint-example" {
  call void @collect()
  %first.value1 = load i32, ptr addrspace(1) %first
  call void @expect(i32 %first.value1, i32 1)
  call void @collect()
  %second.value2 = load i32, ptr addrspace(1) %second
  call void @expect(i32 %second.value2, i32 2)
  ret void
}

define void @by_value(ptr byval(%record) %copy) noinline gc "statepoint-example" {
  call void @collect()
  %first = load ptr addrspace(1), ptr %copy
  %first.value3 = load i32, ptr addrspace(1) %first
  call void @expect(i32 %first.value3, i32 1)
  call void @collect()
  %field = getelementptr %record, ptr %copy, i32 0, i32 2
  %second = load volatile ptr addrspace(1), ptr %field
  %second.value4 = load i32, ptr addrspace(1) %second
  call void @expect(i32 %second.value4, i32 2)
  ret void
}

; The first member is known long before the last safepoint.
define %many @through_hidden_pointer() noinline gc "statepoint-example" {
  %first = call ptr addrspace(1) @new_cell(i32 3)
  %some = insertvalue %many zeroinitializer, ptr addrspace(1) %first, 0
  %last = call ptr addrspace(1) @new_cell(i32 4)
  %all = insertvalue %many %some, ptr addrspace(1) %last, 11
  call void @collect()
  ret %many %all
}

define %many @forwarded() noinline gc "statepoint-example" {
  %all = call %many @through_hidden_pointer()
  call void @collect()
  ret %many %all
}

; The front end's own buffer is a local of the caller's, and so reported by it.
define void @through_sret(ptr sret(%record) %result) noinline gc "statepoint-example" {
  %first = call ptr addrspace(1) @new_cell(i32 5)
  store ptr addrspace(1) %first, ptr %result
  call void @collect()
  ret void
}

define void @test() gc "statepoint-example" {
  %local = alloca %record
  %a = call ptr addrspace(1) @new_cell(i32 1)
  %b = call ptr addrspace(1) @new_cell(i32 2)
  call void @on_the_stack([8 x i64] zeroinitializer, ptr addrspace(1) %a, ptr addrspace(1) %b)

  store ptr addrspace(1) %a, ptr %local
  %field = getelementptr %record, ptr %local, i32 0, i32 2
  store ptr addrspace(1) %b, ptr %field
  call void @by_value(ptr byval(%record) %local)

  %all = call %many @forwarded()
  call void @collect()
  %first = extractvalue %many %all, 0
  %last = extractvalue %many %all, 11
  %first.value5 = load i32, ptr addrspace(1) %first
  call void @expect(i32 %first.value5, i32 3)
  %last.value6 = load i32, ptr addrspace(1) %last
  call void @expect(i32 %last.value6, i32 4)

  call void @through_sret(ptr sret(%record) %local)
  %filled = load ptr addrspace(1), ptr %local
  %filled.value7 = load i32, ptr addrspace(1) %filled
  call void @expect(i32 %filled.value7, i32 5)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
