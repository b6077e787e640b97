; A reference inside a deopt value is a root, in the copy that the map names.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap
; RUN: %run-all %s %heap

define void @in_struct(ptr addrspace(1) %cell) noinline gc "statepoint-example" {
  %record = insertvalue { ptr addrspace(1), i32 } { ptr addrspace(1) null, i32 1 }, ptr addrspace(1) %cell, 0
  %bits = call i64 @deopt_value(i32 0) [ "deopt"({ ptr addrspace(1), i32 } %record) ]
  %found = inttoptr i64 %bits to ptr addrspace(1)
  %found.value1 = load i32, ptr addrspace(1) %found
  call void @expect(i32 %found.value1, i32 1)
  ret void
}

define void @in_vector(ptr addrspace(1) %cell) noinline gc "statepoint-example" {
  %lanes = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %cell, i32 0
  %bits = call i64 @deopt_value(i32 0) [ "deopt"(<2 x ptr addrspace(1)> %lanes) ]
  %found = inttoptr i64 %bits to ptr addrspace(1)
  %found.value2 = load i32, ptr addrspace(1) %found
  call void @expect(i32 %found.value2, i32 2)
  ret void
}

define void @test() {
  %a = call ptr addrspace(1) @new_cell(i32 1)
  call void @in_struct(ptr addrspace(1) %a)
  %b = call ptr addrspace(1) @new_cell(i32 2)
  call void @in_vector(ptr addrspace(1) %b)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @expect(i32, i32) "gc-leaf-function"
declare i64 @deopt_value(i32)
