; Implicit null checks: Inputs/faults.c catches each fault, walks from it with a collector that moves every cell, and
; has the code go on.
; RUN: %run-all -enable-implicit-null-checks %s %S/Inputs/faults.c %heap
; RUN: %run-all -enable-implicit-null-checks --gc-map=compact -frame-pointer=all -function-sections %s \
; RUN:   %S/Inputs/faults.c %heap -Wl,--gc-sections
; RUN: %run-x64 -enable-implicit-null-checks --optimize --gc-map=compact %s %S/Inputs/faults.c %heap

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()

; It stands for a function that throws, or deoptimizes.
define i32 @recover(ptr addrspace(1) %cell) noinline gc "statepoint-example" {
  call void @collect()
  %value = load i32, ptr addrspace(1) %cell
  %negated = sub i32 0, %value
  ret i32 %negated
}

; It has no frame until its null path, so its roots are in the registers that they came in.
define i32 @load_field(ptr addrspace(1) %object, ptr addrspace(1) %passed, ptr addrspace(1) %kept) noinline
    gc "statepoint-example" {
  %is_null = icmp eq ptr addrspace(1) %object, null
  br i1 %is_null, label %null, label %go, !make.implicit !{}
go:
  %field = getelementptr i8, ptr addrspace(1) %object, i32 4
  %twice = load i32, ptr addrspace(1) %field
  ret i32 %twice
null:
  %first = call i32 @recover(ptr addrspace(1) %passed) "statepoint-id"="5"
  %second = load i32, ptr addrspace(1) %kept
  %sum = sub i32 %first, %second
  ret i32 %sum
}

; Two checks share a path. An interior pointer, a rooted variable and a spilled reference live across it.
define i32 @store_fields(ptr addrspace(1) %one, ptr addrspace(1) %other, i32 %offset) noinline gc "statepoint-example" {
  %variable = alloca ptr addrspace(1)
  %a = call ptr addrspace(1) @new_cell(i32 100)
  store volatile ptr addrspace(1) %a, ptr %variable
  %b = call ptr addrspace(1) @new_cell(i32 1000)
  %inside = getelementptr i8, ptr addrspace(1) %b, i32 %offset
  %c = call ptr addrspace(1) @new_cell(i32 10000)
  %has_one = icmp ne ptr addrspace(1) %one, null
  br i1 %has_one, label %first, label %null, !make.implicit !{}
first:
  store i32 7, ptr addrspace(1) %one
  %has_other = icmp ne ptr addrspace(1) %other, null
  br i1 %has_other, label %second, label %null, !make.implicit !{}
second:
  %seen = load volatile i32, ptr addrspace(1) %other
  ret i32 0
null:
  %which = phi i32 [ 1, %0 ], [ 2, %first ]
  %x = call i32 @recover(ptr addrspace(1) %c) "statepoint-id"="5"
  %y = load i32, ptr addrspace(1) %inside
  %held = load volatile ptr addrspace(1), ptr %variable
  %z = load i32, ptr addrspace(1) %held
  %xy = sub i32 %x, %y
  %xyz = sub i32 %xy, %z
  %all = sub i32 %xyz, %which
  ret i32 %all
}

; Its null path has no safepoint, so it can be resumed but not walked.
define i32 @plain(ptr %pointer) noinline {
  %is_null = icmp eq ptr %pointer, null
  br i1 %is_null, label %null, label %go, !make.implicit !{}
go:
  %value = load i32, ptr %pointer
  ret i32 %value
null:
  ret i32 -1
}

; The callers' roots are found too.
define i32 @with_cells(i1 %is_null, i1 %stores) gc "statepoint-example" {
  %mine = call ptr addrspace(1) @new_cell(i32 1)
  %passed = call ptr addrspace(1) @new_cell(i32 20)
  %kept = call ptr addrspace(1) @new_cell(i32 300)
  %object = select i1 %is_null, ptr addrspace(1) null, ptr addrspace(1) %kept
  br i1 %stores, label %store, label %load
load:
  %loaded = call i32 @load_field(ptr addrspace(1) %object, ptr addrspace(1) %passed, ptr addrspace(1) %kept)
  br label %done
store:
  %stored = call i32 @store_fields(ptr addrspace(1) %mine, ptr addrspace(1) %object, i32 4)
  br label %done
done:
  %result = phi i32 [ %loaded, %load ], [ %stored, %store ]
  %value = load i32, ptr addrspace(1) %mine
  %sum = add i32 %result, %value
  ret i32 %sum
}
