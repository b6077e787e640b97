; One thread walks the stacks of others, which are parked in native code, while maps come and go.
; RUN: %run-all --rewrite-statepoints --gc-map=compact %s %S/Inputs/threads.c %heap -pthread

declare ptr addrspace(1) @new_shared_cell(i32)

define i32 @mutate(i32 %depth) gc "statepoint-example" {
entry:
  %cell = call ptr addrspace(1) @new_shared_cell(i32 %depth)
  %twice = getelementptr i8, ptr addrspace(1) %cell, i32 4
  %is.last = icmp eq i32 %depth, 0
  br i1 %is.last, label %done, label %deeper

deeper:
  %next = sub i32 %depth, 1
  %below = call i32 @mutate(i32 %next)
  br label %done

done:
  %total = phi i32 [ 0, %entry ], [ %below, %deeper ]
  %other = call ptr addrspace(1) @new_shared_cell(i32 1)
  %value = load i32, ptr addrspace(1) %twice
  %one = load i32, ptr addrspace(1) %other
  %partial = add i32 %total, %value
  %sum = add i32 %partial, %one
  ret i32 %sum
}
