; Promotion and the clean-up after it run before safepoints are marked, and obey the same rules: a reference stays a
; reference however its local is copied, and bits are not carried across a call in its place.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap

%pair = type { ptr addrspace(1), i32, ptr addrspace(1), [3 x i32] } ; At least 24 bytes.

define void @moved(i32 %before, i32 %after) noinline "gc-leaf-function" {
  %differ = icmp ne i32 %before, %after
  %flag = zext i1 %differ to i32
  call void @expect(i32 %flag, i32 1)
  ret void
}

define void @read_as_bits() noinline gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  store ptr addrspace(1) %cell, ptr %local
  %before = load i32, ptr %local
  call void @collect()
  %after = load i32, ptr %local
  call void @moved(i32 %before, i32 %after)
  ret void
}

define void @casts_are_not_numbered_alike() noinline gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  %cell = call ptr addrspace(1) @new_cell(i32 2)
  store ptr addrspace(1) %cell, ptr %local
  %first = load ptr addrspace(1), ptr %local
  %before = ptrtoint ptr addrspace(1) %first to i32
  call void @collect()
  %second = load ptr addrspace(1), ptr %local
  %after = ptrtoint ptr addrspace(1) %second to i32
  call void @moved(i32 %before, i32 %after)
  ret void
}

; The local's type says that it holds a reference, though it is written as bits.
define void @written_as_bits() noinline gc "statepoint-example" {
  %local = alloca ptr addrspace(1), align 8
  %cell = call ptr addrspace(1) @new_cell(i32 3)
  %plain = addrspacecast ptr addrspace(1) %cell to ptr
  store ptr %plain, ptr %local
  call void @collect()
  %found = load ptr addrspace(1), ptr %local
  %found.value1 = load i32, ptr addrspace(1) %found
  call void @expect(i32 %found.value1, i32 3)
  ret void
}

define void @copied_whole(ptr %elsewhere) noinline gc "statepoint-example" {
  %from = alloca %pair, align 8
  %to = alloca %pair, align 8
  %from.last = getelementptr %pair, ptr %from, i32 0, i32 2
  %to.last = getelementptr %pair, ptr %to, i32 0, i32 2
  %a = call ptr addrspace(1) @new_cell(i32 4)
  store ptr addrspace(1) %a, ptr %from
  %b = call ptr addrspace(1) @new_cell(i32 5)
  store ptr addrspace(1) %b, ptr %from.last
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 24, i1 false)
  call void @collect()
  %found = load ptr addrspace(1), ptr %to.last
  %found.value2 = load i32, ptr addrspace(1) %found
  call void @expect(i32 %found.value2, i32 5)

  ; Here no instruction names the first member's type.
  call void @llvm.memcpy.p0.p0.i32(ptr %elsewhere, ptr %to, i32 24, i1 false)
  call void @only_copied(ptr %elsewhere)
  %first = load ptr addrspace(1), ptr %elsewhere
  %first.value3 = load i32, ptr addrspace(1) %first
  call void @expect(i32 %first.value3, i32 4)
  ret void
}

define void @only_copied(ptr %place) noinline gc "statepoint-example" {
  %local = alloca { ptr addrspace(1), ptr addrspace(1) }, align 8
  call void @llvm.memcpy.p0.p0.i32(ptr %local, ptr %place, i32 8, i1 false)
  call void @collect()
  call void @llvm.memcpy.p0.p0.i32(ptr %place, ptr %local, i32 8, i1 false)
  ret void
}

; As a C compiler copies a small structure.
define void @copied_as_integer(ptr %place) noinline gc "statepoint-example" {
  %local = alloca [2 x ptr addrspace(1)], align 8
  %cell = call ptr addrspace(1) @new_cell(i32 6)
  store ptr addrspace(1) %cell, ptr %place
  %bits = load i64, ptr %place
  store i64 %bits, ptr %local
  call void @collect()
  %bits.again = load i64, ptr %local
  store i64 %bits.again, ptr %place
  %found = load ptr addrspace(1), ptr %place
  %found.value4 = load i32, ptr addrspace(1) %found
  call void @expect(i32 %found.value4, i32 6)
  ret void
}

; Nothing in the loop writes the global, but the collector does.
define void @load_stays_in_loop() noinline gc "statepoint-example" {
entry:
  %count = alloca i32
  %last = alloca i32
  %cell = call ptr addrspace(1) @new_cell(i32 7)
  store ptr addrspace(1) %cell, ptr @global_root
  store i32 0, ptr %count
  store i32 0, ptr %last
  br label %loop

loop:
  %bits = load i32, ptr @global_root
  %previous = load i32, ptr %last
  call void @moved(i32 %previous, i32 %bits) memory(none)
  store i32 %bits, ptr %last
  call void @collect() memory(none) nounwind
  %round = load i32, ptr %count
  %next = add i32 %round, 1
  store i32 %next, ptr %count
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done

done:
  ret void
}

define void @atomic_results() noinline gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_cell(i32 8)
  %b = call ptr addrspace(1) @new_cell(i32 9)
  store ptr addrspace(1) %a, ptr @global_root
  %outcome = cmpxchg ptr @global_root, ptr addrspace(1) %a, ptr addrspace(1) %b seq_cst seq_cst
  %old = atomicrmw xchg ptr @global_root, ptr addrspace(1) null seq_cst
  call void @collect()
  %found = extractvalue { ptr addrspace(1), i1 } %outcome, 0
  %found.value5 = load i32, ptr addrspace(1) %found
  call void @expect(i32 %found.value5, i32 8)
  %old.value6 = load i32, ptr addrspace(1) %old
  call void @expect(i32 %old.value6, i32 9)
  ret void
}

@elsewhere = global [4 x i64] zeroinitializer

define void @test() gc "statepoint-example" {
  call void @read_as_bits()
  call void @casts_are_not_numbered_alike()
  call void @written_as_bits()
  call void @copied_whole(ptr @elsewhere)
  store [4 x i64] zeroinitializer, ptr @elsewhere
  call void @copied_as_integer(ptr @elsewhere)
  call void @load_stays_in_loop()
  call void @atomic_results()
  ret void
}

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
@global_root = external global ptr addrspace(1)
