; A bump allocator's objects stay bases where a loop would keep its pointer in a register, or recursion becomes a loop.
; RUN: %run-x64 --optimize --verify-each %s %moving-gc

declare ptr addrspace(1) @gc_new(i32) "gc-leaf-function"
declare void @gc_collect()

@top = global ptr addrspace(1) null

define i32 @promoted(i32 %count) noinline gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %object = load ptr addrspace(1), ptr @top
  %past = getelementptr i8, ptr addrspace(1) %object, i64 64
  store ptr addrspace(1) %past, ptr @top
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  call void @gc_collect()
  %value = load i32, ptr addrspace(1) %object
  %status = sub i32 %value, 200
  ret i32 %status
}

define i32 @carried(ptr %table, i64 %count) noinline gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %from = getelementptr inbounds ptr addrspace(1), ptr %table, i64 %i
  %to = getelementptr inbounds ptr addrspace(1), ptr %table, i64 %next
  %object = load ptr addrspace(1), ptr %from
  %past = getelementptr i8, ptr addrspace(1) %object, i64 64
  store ptr addrspace(1) %past, ptr %to
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  call void @gc_collect()
  %value = load i32, ptr addrspace(1) %object
  %status = sub i32 %value, 200
  ret i32 %status
}

define i32 @recursive(ptr addrspace(1) %object, i32 %count) noinline gc "statepoint-example" {
  %is_last = icmp eq i32 %count, 0
  br i1 %is_last, label %done, label %on
on:
  %past = getelementptr i8, ptr addrspace(1) %object, i64 64
  %left = sub i32 %count, 1
  %result = call i32 @recursive(ptr addrspace(1) %past, i32 %left)
  ret i32 %result
done:
  call void @gc_collect()
  %value = load i32, ptr addrspace(1) %object
  %status = sub i32 %value, 200
  ret i32 %status
}

@table = global [3 x ptr addrspace(1)] zeroinitializer

define ptr addrspace(1) @two_objects() noinline "gc-leaf-function" {
  %first = call ptr addrspace(1) @gc_new(i32 100)
  call ptr addrspace(1) @gc_new(i32 200)
  store ptr addrspace(1) %first, ptr @top
  store ptr addrspace(1) %first, ptr @table
  ret ptr addrspace(1) %first
}

define i32 @main() gc "statepoint-example" {
  call ptr addrspace(1) @two_objects()
  %a = call i32 @promoted(i32 2)
  call ptr addrspace(1) @two_objects()
  %b = call i32 @carried(ptr @table, i64 2)
  %first = call ptr addrspace(1) @two_objects()
  %c = call i32 @recursive(ptr addrspace(1) %first, i32 1)
  %some = or i32 %a, %b
  %any = or i32 %some, %c
  %failed = icmp ne i32 %any, 0
  %status = zext i1 %failed to i32
  ret i32 %status
}
