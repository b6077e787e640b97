; A derived pointer is either recomputed from its moved base, or keeps that base alive, through base phis where needed.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap

define void @outside_its_object(i32 %distance) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 1)
  %far = getelementptr i8, ptr addrspace(1) %cell, i32 %distance
  call void @collect()
  %back = sub i32 4, %distance
  %twice = getelementptr i8, ptr addrspace(1) %far, i32 %back
  %twice.value1 = load i32, ptr addrspace(1) %twice
  call void @expect(i32 %twice.value1, i32 2)
  ret void
}

define void @selected(i1 %first, i32 %wanted) noinline gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_cell(i32 2)
  %b = call ptr addrspace(1) @new_cell(i32 3)
  %a.twice = getelementptr i8, ptr addrspace(1) %a, i32 4
  %chosen = select i1 %first, ptr addrspace(1) %a.twice, ptr addrspace(1) %b
  call void @collect()
  %chosen.value2 = load i32, ptr addrspace(1) %chosen
  call void @expect(i32 %chosen.value2, i32 %wanted)
  ret void
}

; The two pointers change places, and so must their bases.
define void @exchanged() noinline gc "statepoint-example" {
entry:
  %a = call ptr addrspace(1) @new_cell(i32 4)
  %b = call ptr addrspace(1) @new_cell(i32 5)
  %a.twice = getelementptr i8, ptr addrspace(1) %a, i32 4
  %b.twice = getelementptr i8, ptr addrspace(1) %b, i32 4
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi ptr addrspace(1) [ %a.twice, %entry ], [ %y, %loop ]
  %y = phi ptr addrspace(1) [ %b.twice, %entry ], [ %x, %loop ]
  call void @collect()
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done

done:
  %x.value3 = load i32, ptr addrspace(1) %x
  call void @expect(i32 %x.value3, i32 10)
  %y.value4 = load i32, ptr addrspace(1) %y
  call void @expect(i32 %y.value4, i32 8)
  ret void
}

; A cursor and its limit, with the base used nowhere else.
define void @stepped() noinline gc "statepoint-example" {
entry:
  %cell = call ptr addrspace(1) @new_cell(i32 6)
  %end = getelementptr i32, ptr addrspace(1) %cell, i32 2
  br label %loop

loop:
  %cursor = phi ptr addrspace(1) [ %cell, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  call void @collect()
  %value = load i32, ptr addrspace(1) %cursor
  %sum = add i32 %total, %value
  %next = getelementptr i32, ptr addrspace(1) %cursor, i32 1
  %more = icmp ne ptr addrspace(1) %next, %end
  br i1 %more, label %loop, label %done

done:
  call void @expect(i32 %sum, i32 18)
  ret void
}

define void @in_aggregate_and_vector(i32 %lane) noinline gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_cell(i32 7)
  %b = call ptr addrspace(1) @new_cell(i32 8)
  %one = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a, i32 0
  %both = insertelement <2 x ptr addrspace(1)> %one, ptr addrspace(1) %b, i32 1
  %inner = getelementptr i8, <2 x ptr addrspace(1)> %both, <2 x i32> <i32 0, i32 4>
  %a.twice = getelementptr i8, ptr addrspace(1) %a, i32 4
  %record = insertvalue { i32, ptr addrspace(1) } { i32 1, ptr addrspace(1) null }, ptr addrspace(1) %a.twice, 1
  call void @collect()
  %chosen = extractelement <2 x ptr addrspace(1)> %inner, i32 %lane
  call void @collect()
  %chosen.value5 = load i32, ptr addrspace(1) %chosen
  call void @expect(i32 %chosen.value5, i32 16)
  %member = extractvalue { i32, ptr addrspace(1) } %record, 1
  %member.value6 = load i32, ptr addrspace(1) %member
  call void @expect(i32 %member.value6, i32 14)
  ret void
}

; On one path the base is a constant.
define void @from_static(i1 %is_static, i32 %wanted) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @new_cell(i32 9)
  %twice = getelementptr i8, ptr addrspace(1) %cell, i32 4
  %chosen = select i1 %is_static, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @static_cell, i32 4), ptr addrspace(1) %twice
  call void @collect()
  %chosen.value7 = load i32, ptr addrspace(1) %chosen
  call void @expect(i32 %chosen.value7, i32 %wanted)
  ret void
}

define void @test() gc "statepoint-example" {
  call void @outside_its_object(i32 -100000)
  call void @selected(i1 true, i32 4)
  call void @selected(i1 false, i32 3)
  call void @exchanged()
  call void @stepped()
  call void @in_aggregate_and_vector(i32 1)
  call void @from_static(i1 true, i32 2000)
  call void @from_static(i1 false, i32 18)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
@static_cell = external addrspace(1) global i32
