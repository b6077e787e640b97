; A reference in an alloca is found whatever the alloca's type, and wherever the alloca is made. An integer is no root.
; RUN: %run-all %s %heap

define void @expect_at(ptr addrspace(1) %cell, i32 %wanted) noinline "gc-leaf-function" {
  %found = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %found, i32 %wanted)
  ret void
}

define void @chosen(i1 %which) noinline gc "statepoint-example" {
  %first = alloca [8 x i8], align 8
  %second = alloca [8 x i8], align 8
  %slot = select i1 %which, ptr %first, ptr %second
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  store ptr addrspace(1) %cell, ptr %slot
  call void @collect()
  %kept = load ptr addrspace(1), ptr %slot
  call void @expect_at(ptr addrspace(1) %kept, i32 1)
  ret void
}

define void @indexed(i32 %index) noinline gc "statepoint-example" {
  %frame = alloca { ptr addrspace(1), [4 x i64] }
  %slot = getelementptr { ptr addrspace(1), [4 x i64] }, ptr %frame, i32 0, i32 1, i32 %index
  %cell = call ptr addrspace(1) @new_cell(i32 2)
  store ptr addrspace(1) %cell, ptr %slot
  call void @collect()
  %kept = load ptr addrspace(1), ptr %slot
  call void @expect_at(ptr addrspace(1) %kept, i32 2)
  ret void
}

; The collector stops at a root that is not an object.
define void @reused(i32 %number) noinline gc "statepoint-example" {
  %temporary = alloca i64
  %cell = call ptr addrspace(1) @new_cell(i32 3)
  store ptr addrspace(1) %cell, ptr %temporary
  call void @collect()
  %kept = load ptr addrspace(1), ptr %temporary
  call void @expect_at(ptr addrspace(1) %kept, i32 3)
  %wide = zext i32 %number to i64
  store i64 %wide, ptr %temporary
  call void @collect()
  %word = load i64, ptr %temporary
  %narrow = trunc i64 %word to i32
  call void @expect(i32 %narrow, i32 %number)
  ret void
}

define void @apply(ptr %arguments, i32 %wanted) noinline gc "statepoint-example" {
  call void @collect()
  %cell = load ptr addrspace(1), ptr %arguments
  call void @expect_at(ptr addrspace(1) %cell, i32 %wanted)
  ret void
}

; One is released each time round. The other's address does not last.
define void @made_in_a_loop() noinline gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %kept = alloca ptr addrspace(1)
  %mark = call ptr @llvm.stacksave.p0()
  %released = alloca [2 x ptr addrspace(1)]
  %cell = call ptr addrspace(1) @new_cell(i32 %i)
  store ptr addrspace(1) %cell, ptr %released
  store ptr addrspace(1) %cell, ptr %kept
  call void @apply(ptr %released, i32 %i)
  call void @llvm.stackrestore.p0(ptr %mark)
  call void @apply(ptr %kept, i32 %i)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @test() gc "statepoint-example" {
  call void @chosen(i1 false)
  call void @indexed(i32 2)
  call void @reused(i32 12345)
  call void @made_in_a_loop()
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
