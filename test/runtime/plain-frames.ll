; A walk finds the managed frames behind functions that have no `gc`, and that were called without an entry.
; RUN: %run-all --rewrite-statepoints %s %S/Inputs/relays.c %heap
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %S/Inputs/relays.c %heap

@relays = constant [4 x ptr] [ptr @relay, ptr @relay_that_collects, ptr @busy_relay, ptr @realigned_relay]

define i32 @descend(i32 %depth) gc "statepoint-example" {
entry:
  %cell = call ptr addrspace(1) @new_cell(i32 %depth)
  %is.last = icmp eq i32 %depth, 0
  br i1 %is.last, label %done, label %deeper

deeper:
  %next = sub i32 %depth, 1
  %index = and i32 %depth, 3
  %place = getelementptr ptr, ptr @relays, i32 %index
  %relay = load ptr, ptr %place
  %below = call i32 %relay(i32 %next)
  %value = load i32, ptr addrspace(1) %cell
  %sum = add i32 %below, %value
  ret i32 %sum

done:
  ret i32 0
}

define i32 @relay(i32 %depth) nounwind {
  %sum = notail call i32 @descend(i32 %depth)
  ret i32 %sum
}

define i32 @relay_that_collects(i32 %depth) {
  %sum = call i32 @descend(i32 %depth)
  call void @collect()
  ret i32 %sum
}

define void @test() gc "statepoint-example" {
  %sum = call i32 @descend(i32 10)
  call void @expect(i32 %sum, i32 55)
  ret void
}

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @expect(i32, i32) "gc-leaf-function"
declare i32 @busy_relay(i32)
declare i32 @realigned_relay(i32)
