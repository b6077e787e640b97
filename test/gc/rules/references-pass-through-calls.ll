; An interior pointer keeps its base through whatever only hands it back. A patch point and a swifterror slot lose no root.
; RUN: %run-all %s %heap

@table = global [2 x ptr addrspace(1)] zeroinitializer

define void @expect_at(ptr addrspace(1) %field, i32 %wanted) noinline "gc-leaf-function" {
  %found = load i32, ptr addrspace(1) %field
  call void @expect(i32 %found, i32 %wanted)
  ret void
}

define ptr addrspace(1) @checked(i32 %why, ptr addrspace(1) returned %p) noinline "gc-leaf-function" {
  ret ptr addrspace(1) %p
}

define void @returned(i32 %one) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  %field = getelementptr i32, ptr addrspace(1) %cell, i32 %one
  %once = call ptr addrspace(1) @checked(i32 0, ptr addrspace(1) %field)
  %twice = call ptr addrspace(1) @checked(i32 0, ptr addrspace(1) %once)
  call void @collect()
  call void @expect_at(ptr addrspace(1) %twice, i32 2)
  ret void
}

define void @masked(i32 %one) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 2)
  %field = getelementptr i32, ptr addrspace(1) %cell, i32 %one
  store ptr addrspace(1) %cell, ptr @table
  %others = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %field, i32 1
  %loaded = call <2 x ptr addrspace(1)> @llvm.masked.load.v2p1.p0(ptr align 4 @table, <2 x i1> <i1 true, i1 false>, <2 x ptr addrspace(1)> %others)
  %gathered = call <2 x ptr addrspace(1)> @llvm.masked.gather.v2p1.v2p0(<2 x ptr> align 4 <ptr @table, ptr null>, <2 x i1> <i1 true, i1 false>, <2 x ptr addrspace(1)> %loaded)
  %expanded = call <2 x ptr addrspace(1)> @llvm.masked.expandload.v2p1(ptr @table, <2 x i1> <i1 true, i1 false>, <2 x ptr addrspace(1)> %gathered)
  %reversed = call <2 x ptr addrspace(1)> @llvm.vector.reverse.v2p1(<2 x ptr addrspace(1)> %expanded)
  call void @collect()
  %inside = extractelement <2 x ptr addrspace(1)> %reversed, i32 0
  %start = extractelement <2 x ptr addrspace(1)> %reversed, i32 1
  call void @expect_at(ptr addrspace(1) %inside, i32 4)
  call void @expect_at(ptr addrspace(1) %start, i32 2)
  ret void
}

define void @assembly(i32 %one) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 3)
  %field = getelementptr i32, ptr addrspace(1) %cell, i32 %one
  %hidden = call ptr addrspace(1) asm "", "=r,0"(ptr addrspace(1) %field)
  %pair = call { i32, ptr addrspace(1) } asm "", "=r,=r,0,1"(i32 0, ptr addrspace(1) %hidden)
  %again = extractvalue { i32, ptr addrspace(1) } %pair, 1
  call void @collect()
  call void @expect_at(ptr addrspace(1) %again, i32 6)
  ret void
}

define void @miss() noinline gc "statepoint-example" {
  call void @collect()
  ret void
}

define void @patch_point(i32 %one) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 4)
  %field = getelementptr i32, ptr addrspace(1) %cell, i32 %one
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 5, i32 32, ptr @miss, i32 0, i32 %one)
  call void @expect_at(ptr addrspace(1) %field, i32 8)
  ret void
}

define swiftcc void @throws(ptr swifterror %error) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 5)
  store ptr addrspace(1) %cell, ptr %error
  call void @collect()
  ret void
}

; It never looks at the error that it passes on.
define swiftcc void @rethrows(ptr swifterror %error) noinline gc "statepoint-example" {
  call swiftcc void @throws(ptr swifterror %error)
  call void @collect()
  ret void
}

define void @catches() noinline gc "statepoint-example" {
  %error = alloca swifterror ptr addrspace(1)
  store ptr addrspace(1) null, ptr %error
  call swiftcc void @rethrows(ptr swifterror %error)
  call void @collect()
  %cell = load ptr addrspace(1), ptr %error
  call void @expect_at(ptr addrspace(1) %cell, i32 5)
  ret void
}

define void @test() gc "statepoint-example" {
  call void @returned(i32 1)
  call void @masked(i32 1)
  call void @assembly(i32 1)
  call void @patch_point(i32 1)
  call void @catches()
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
