; Deopt values are uses that last until the call returns, and accept any location. Each takes one location, and what
; fits no register is laid out as in memory. A reference among them is a root.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap

define void @read(i32 %index, i64 %wanted, i32 %small, i64 %large, double %real) noinline gc "statepoint-example" {
  %wide.low = zext i64 %large to i128
  %wide = mul i128 %wide.low, 18446744073709551617
  %record.0 = insertvalue { i32, i32, i64 } zeroinitializer, i32 %small, 0
  %record = insertvalue { i32, i32, i64 } %record.0, i32 1, 1
  %lanes = insertelement <4 x i32> <i32 0, i32 2, i32 0, i32 0>, i32 %small, i32 0
  %found = call i64 @deopt_value(i32 %index) [ "deopt"(i32 %small, i64 %large, double %real, i32 -1,
      i64 81985529216486895, i128 %wide, { i32, i32, i64 } %record, <4 x i32> %lanes, i32 %index) ]
  %same = icmp eq i64 %found, %wanted
  %flag = select i1 %same, i32 %index, i32 -1
  call void @expect(i32 %flag, i32 %index)
  ret void
}

define void @reference_and_inner_pointer() noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 3)
  %bits = call i64 @deopt_value(i32 0) [ "deopt"(ptr addrspace(1) %cell) ]
  %found = inttoptr i64 %bits to ptr addrspace(1)
  %found.value1 = load i32, ptr addrspace(1) %found
  call void @expect(i32 %found.value1, i32 3)
  %twice = getelementptr i8, ptr addrspace(1) %found, i32 4
  %inner.bits = call i64 @deopt_value(i32 0) [ "deopt"(ptr addrspace(1) %twice) ]
  %inner = inttoptr i64 %inner.bits to ptr addrspace(1)
  %inner.value2 = load i32, ptr addrspace(1) %inner
  call void @expect(i32 %inner.value2, i32 6)
  ret void
}

define void @address() noinline gc "statepoint-example" {
  %local = alloca i32
  store i32 9, ptr %local
  %bits = call i64 @deopt_value(i32 0) [ "deopt"(ptr %local) ]
  %found = inttoptr i64 %bits to ptr
  %value = load i32, ptr %found
  call void @expect(i32 %value, i32 9)
  ret void
}

define void @test() gc "statepoint-example" {
  call void @read(i32 0, i64 7, i32 7, i64 4294967298, double 1.0)
  call void @read(i32 1, i64 4294967298, i32 7, i64 4294967298, double 1.0)
  call void @read(i32 2, i64 4607182418800017408, i32 7, i64 4294967298, double 1.0)
  call void @read(i32 3, i64 -1, i32 7, i64 4294967298, double 1.0)
  call void @read(i32 4, i64 81985529216486895, i32 7, i64 4294967298, double 1.0)
  call void @read(i32 5, i64 4294967298, i32 7, i64 4294967298, double 1.0)
  call void @read(i32 6, i64 4294967303, i32 7, i64 4294967298, double 1.0)
  call void @read(i32 7, i64 8589934599, i32 7, i64 4294967298, double 1.0)
  call void @read(i32 8, i64 8, i32 7, i64 4294967298, double 1.0)
  call void @reference_and_inner_pointer()
  call void @address()
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @expect(i32, i32) "gc-leaf-function"
declare i64 @deopt_value(i32)
