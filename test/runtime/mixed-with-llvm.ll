; The walker reads the maps and unwind tables of code that LLVM compiled, between frames of belay's.
; RUN: opt-22 -passes=rewrite-statepoints-for-gc %s -o %t.bc
; RUN: llc-22 -O2 -mtriple=x86_64-linux-gnu -relocation-model=pic -filetype=obj %t.bc -o %t.x64.o
; RUN: %run-x64 --rewrite-statepoints --gc-map=compact %S/Inputs/outer.ll %t.x64.o -no-pie %heap
; RUN: llc-22 -O2 -mtriple=aarch64-linux-gnu -max-registers-for-gc-values=4 -fixup-allow-gcptr-in-csr \
; RUN:   -relocation-model=pic -filetype=obj %t.bc -o %t.a64.o
; RUN: %run-a64 --rewrite-statepoints --gc-map=compact %S/Inputs/outer.ll %t.a64.o -no-pie %heap

declare void @middle(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)

define void @inner(i32 %offset) uwtable gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_cell(i32 1)
  %b = call ptr addrspace(1) @new_cell(i32 2)
  %twice = getelementptr i8, ptr addrspace(1) %a, i32 %offset
  %one = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %b, i32 1
  call void @middle(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10)
  %twice.value1 = load i32, ptr addrspace(1) %twice
  call void @expect(i32 %twice.value1, i32 2)
  %lane = extractelement <2 x ptr addrspace(1)> %one, i32 1
  %lane.value2 = load i32, ptr addrspace(1) %lane
  call void @expect(i32 %lane.value2, i32 2)
  %area = alloca i8, i32 %offset
  %found = call i64 @deopt_value(i32 1) [ "deopt"(ptr %area, i64 4294967299) ]
  %low = trunc i64 %found to i32
  call void @expect(i32 %low, i32 3)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @expect(i32, i32) "gc-leaf-function"
declare i64 @deopt_value(i32)
