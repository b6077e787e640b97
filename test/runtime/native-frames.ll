; A walk goes from managed frames over native ones to more managed frames, and an exception may cross both.
; RUN: %run-all --rewrite-statepoints %s %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %heap
; RUN: %run-x64 --rewrite-statepoints --gc-map=both -function-sections -static %s %heap

define i32 @descend(i32 %depth) gc "statepoint-example" {
entry:
  %a = call ptr addrspace(1) @new_cell(i32 %depth)
  %b = call ptr addrspace(1) @new_cell(i32 100)
  %twice = getelementptr i8, ptr addrspace(1) %b, i32 4
  %next = sub i32 %depth, 1
  switch i32 %depth, label %deeper [ i32 0, label %done
                                     i32 20, label %throw ]

deeper:
  %below = call i32 @call_back(ptr @descend, i32 %next)
  br label %done

throw:
  call void @collect_and_throw()
  unreachable

done:
  %total = phi i32 [ 0, %entry ], [ %below, %deeper ]
  %twice.value1 = load i32, ptr addrspace(1) %twice
  call void @expect(i32 %twice.value1, i32 200)
  %value = load i32, ptr addrspace(1) %a
  %sum = add i32 %total, %value
  ret i32 %sum
}

define i32 @catcher(i32 %depth) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  %cell = call ptr addrspace(1) @new_cell(i32 7)
  %result = invoke i32 @call_back(ptr @descend, i32 %depth) to label %done unwind label %pad

pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  call void @collect()
  %value = load i32, ptr addrspace(1) %cell
  ret i32 %value

done:
  ret i32 %result
}

define void @test() gc "statepoint-example" {
  %outer = call ptr addrspace(1) @new_cell(i32 8)
  %sum = call i32 @call_back(ptr @catcher, i32 10)
  call void @expect(i32 %sum, i32 55)
  %caught = call i32 @call_back(ptr @catcher, i32 25)
  call void @expect(i32 %caught, i32 7)
  call void @collect()
  %outer.value2 = load i32, ptr addrspace(1) %outer
  call void @expect(i32 %outer.value2, i32 8)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
declare i32 @call_back(ptr, i32)
declare void @collect_and_throw()
declare i32 @__gxx_personality_v0(...)
