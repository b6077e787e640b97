; A cast between a reference and bits is a pinned copy. It is never moved, merged, cancelled or recomputed across a
; safepoint, and its two sides never share a location across one.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap

define void @not_merged() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  %before = ptrtoint ptr addrspace(1) %cell to i64
  call void @collect()
  %after = ptrtoint ptr addrspace(1) %cell to i64
  %moved = icmp ne i64 %before, %after
  %flag = zext i1 %moved to i32
  call void @expect(i32 %flag, i32 1)
  %cell.value1 = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %cell.value1, i32 1)
  ret void
}

define void @address_space_not_merged() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 2)
  %before = addrspacecast ptr addrspace(1) %cell to ptr
  call void @collect()
  %after = addrspacecast ptr addrspace(1) %cell to ptr
  %moved = icmp ne ptr %before, %after
  %flag = zext i1 %moved to i32
  call void @expect(i32 %flag, i32 1)
  %value = load i32, ptr %after
  call void @expect(i32 %value, i32 2)
  ret void
}

; The reference is moved, and the bits that it was made from are not.
define void @not_cancelled() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 3)
  %bits = ptrtoint ptr addrspace(1) %cell to i64
  %again = inttoptr i64 %bits to ptr addrspace(1)
  call void @collect()
  %bits.again = ptrtoint ptr addrspace(1) %again to i64
  %moved = icmp ne i64 %bits, %bits.again
  %flag = zext i1 %moved to i32
  call void @expect(i32 %flag, i32 1)
  %again.value2 = load i32, ptr addrspace(1) %again
  call void @expect(i32 %again.value2, i32 3)
  ret void
}

; Each round sees the cell at a new address, so the cast is not invariant.
define void @not_hoisted() gc "statepoint-example" {
entry:
  %cell = call ptr addrspace(1) @new_cell(i32 4)
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %previous = phi i64 [ 0, %entry ], [ %bits, %loop ]
  %bits = ptrtoint ptr addrspace(1) %cell to i64
  %moved = icmp ne i64 %bits, %previous
  %flag = zext i1 %moved to i32
  call void @expect(i32 %flag, i32 1)
  call void @collect()
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done

done:
  ret void
}

; The one use of the bits is in a later block, where the reference is dead.
define void @not_sunk(i1 %go) gc "statepoint-example" {
entry:
  %cell = call ptr addrspace(1) @new_cell(i32 5)
  store ptr addrspace(1) %cell, ptr @global_root
  %bits = ptrtoint ptr addrspace(1) %cell to i32
  call void @collect()
  br i1 %go, label %use, label %done

use:
  %now = load ptr addrspace(1), ptr @global_root
  %bits.now = ptrtoint ptr addrspace(1) %now to i32
  %moved = icmp ne i32 %bits, %bits.now
  %flag = zext i1 %moved to i32
  call void @expect(i32 %flag, i32 1)
  br label %done

done:
  ret void
}

define void @lanes_not_merged() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 6)
  %one = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %cell, i32 1
  %before = ptrtoint <2 x ptr addrspace(1)> %one to <2 x i64>
  call void @collect()
  %after = ptrtoint <2 x ptr addrspace(1)> %one to <2 x i64>
  %moved = icmp ne <2 x i64> %before, %after
  %lane = extractelement <2 x i1> %moved, i32 1
  %flag = zext i1 %lane to i32
  call void @expect(i32 %flag, i32 1)
  ret void
}

define void @test() gc "statepoint-example" {
  call void @not_merged()
  call void @address_space_not_merged()
  call void @not_cancelled()
  call void @not_hoisted()
  call void @not_sunk(i1 true)
  call void @lanes_not_merged()
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
@global_root = external global ptr addrspace(1)
