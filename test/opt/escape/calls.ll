; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
target triple = "x86_64-linux-gnu"

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"
declare void @collect()
declare void @keep(ptr addrspace(1))

; A counter has its code, and then its count.
define internal i64 @count(ptr addrspace(1) %self) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %self, i64 16
  %old = load i64, ptr addrspace(1) %field
  %new = add i64 %old, 1
  store i64 %new, ptr addrspace(1) %field
  ret i64 %new
}

; This has its code, and then its source.
define internal i64 @double(ptr addrspace(1) %self) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %self, i64 16
  %source = load ptr addrspace(1), ptr addrspace(1) %field
  %item = call i64 @next(ptr addrspace(1) %source)
  %twice = shl i64 %item, 1
  ret i64 %twice
}

define internal i64 @replace_itself(ptr addrspace(1) %self) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %self, i64 8
  store ptr @count, ptr addrspace(1) %field
  ret i64 0
}

define internal i64 @next(ptr addrspace(1) %self) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %self, i64 8
  %code = load ptr, ptr addrspace(1) %field
  %item = call i64 %code(ptr addrspace(1) %self)
  ret i64 %item
}

define internal ptr addrspace(1) @iterator(ptr %code) gc "statepoint-example" {
  %self = call ptr addrspace(1) @new(i64 24, i64 1)
  %field = getelementptr i8, ptr addrspace(1) %self, i64 8
  store ptr %code, ptr addrspace(1) %field
  ret ptr addrspace(1) %self
}

define internal ptr addrspace(1) @doubled(ptr addrspace(1) %source) gc "statepoint-example" {
  %self = call ptr addrspace(1) @iterator(ptr @double)
  %field = getelementptr i8, ptr addrspace(1) %self, i64 16
  store ptr addrspace(1) %source, ptr addrspace(1) %field
  ret ptr addrspace(1) %self
}

define internal i64 @first_over(ptr addrspace(1) %items, i64 %n) alwaysinline gc "statepoint-example" {
entry:
  br label %loop
loop:
  call void @collect()
  %item = call i64 @next(ptr addrspace(1) %items)
  %more = icmp sle i64 %item, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %item
}

; CHECK-LABEL: @chain(
; CHECK-NOT: {{@new|call i64}}
; CHECK: ret i64
define i64 @chain(i64 %n) gc "statepoint-example" {
  %a = call ptr addrspace(1) @iterator(ptr @count)
  %b = call ptr addrspace(1) @doubled(ptr addrspace(1) %a)
  %c = call ptr addrspace(1) @doubled(ptr addrspace(1) %b)
  %d = call ptr addrspace(1) @doubled(ptr addrspace(1) %c)
  %e = call ptr addrspace(1) @doubled(ptr addrspace(1) %d)
  %item = call i64 @first_over(ptr addrspace(1) %e, i64 %n)
  ret i64 %item
}

; The first callee is only a guess.
; CHECK-LABEL: @changing(
; CHECK: icmp {{eq|ne}} ptr {{.*}}, @replace_itself
; CHECK: call i64 %
define i64 @changing(i64 %n) gc "statepoint-example" {
  %a = call ptr addrspace(1) @iterator(ptr @replace_itself)
  %item = call i64 @first_over(ptr addrspace(1) %a, i64 %n)
  ret i64 %item
}

; CHECK-LABEL: define internal { i64, i1 } @halve({ i64 } %box)
; CHECK-NOT: @new
; CHECK-LABEL: define i64 @calls_halve(
; CHECK-NOT: @new
; CHECK: ret i64
define internal ptr addrspace(1) @halve(ptr addrspace(1) %box) noinline gc "statepoint-example" {
  call void @collect()
  %from = getelementptr i8, ptr addrspace(1) %box, i64 8
  %value = load i64, ptr addrspace(1) %from
  %odd = trunc i64 %value to i1
  br i1 %odd, label %none, label %some
some:
  %half = lshr i64 %value, 1
  %result = call ptr addrspace(1) @new(i64 16, i64 2)
  %to = getelementptr i8, ptr addrspace(1) %result, i64 8
  store i64 %half, ptr addrspace(1) %to
  ret ptr addrspace(1) %result
none:
  ret ptr addrspace(1) null
}

define i64 @calls_halve(i64 %x) gc "statepoint-example" {
  %box = call ptr addrspace(1) @new(i64 16, i64 2)
  %to = getelementptr i8, ptr addrspace(1) %box, i64 8
  store i64 %x, ptr addrspace(1) %to
  %result = call ptr addrspace(1) @halve(ptr addrspace(1) %box)
  %failed = icmp eq ptr addrspace(1) %result, null
  br i1 %failed, label %none, label %some
some:
  %from = getelementptr i8, ptr addrspace(1) %result, i64 8
  %value = load i64, ptr addrspace(1) %from
  ret i64 %value
none:
  ret i64 -1
}

; Something else may change an object that has escaped, while the callee runs.
; CHECK-LABEL: define internal i64 @read_late(ptr addrspace(1) %box)
define internal i64 @read_late(ptr addrspace(1) %box) noinline gc "statepoint-example" {
  call void @collect()
  %from = getelementptr i8, ptr addrspace(1) %box, i64 8
  %value = load i64, ptr addrspace(1) %from
  ret i64 %value
}

define i64 @calls_read_late() gc "statepoint-example" {
  %box = call ptr addrspace(1) @new(i64 16, i64 2)
  call void @keep(ptr addrspace(1) %box)
  %value = call i64 @read_late(ptr addrspace(1) %box)
  ret i64 %value
}

; A small recursion takes in copies of itself.
; CHECK-LABEL: @depth(
; CHECK-COUNT-3: load ptr addrspace(1)
; CHECK: call i64 @depth
define i64 @depth(ptr addrspace(1) %list) gc "statepoint-example" {
  %is_end = icmp eq ptr addrspace(1) %list, null
  br i1 %is_end, label %end, label %more
end:
  ret i64 0
more:
  %rest = load ptr addrspace(1), ptr addrspace(1) %list
  %below = call i64 @depth(ptr addrspace(1) %rest)
  call void @collect()
  ret i64 %below
}
