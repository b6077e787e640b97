; Calls @inner, which another object defines and which calls @middle.
declare void @inner(i32)

define void @middle(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_cell(i32 3)
  %b = call ptr addrspace(1) @new_cell(i32 4)
  call void @collect()
  %a.value1 = load i32, ptr addrspace(1) %a
  call void @expect(i32 %a.value1, i32 3)
  %b.value2 = load i32, ptr addrspace(1) %b
  call void @expect(i32 %b.value2, i32 4)
  ret void
}

define void @test() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_cell(i32 5)
  %b = call ptr addrspace(1) @new_cell(i32 6)
  call void @inner(i32 4)
  %a.value3 = load i32, ptr addrspace(1) %a
  call void @expect(i32 %a.value3, i32 5)
  %b.value4 = load i32, ptr addrspace(1) %b
  call void @expect(i32 %b.value4, i32 6)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
