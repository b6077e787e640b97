; RUN: %belay --optimize --verify-each --disable-pass=fold-allocations --print-after=end %s -o - | FileCheck %s
; RUN: %belay -passes='default<O2>' %s | FileCheck %s --check-prefix=FOR-LLVM
; RUN: %belay --optimize --remarks=escape --emit=llvm %s -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
target triple = "x86_64-linux-gnu"

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"="contiguous"
declare void @keep(ptr addrspace(1))
declare void @collect()

define internal ptr addrspace(1) @box(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @new(i64 16, i64 1)
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  store i64 %value, ptr addrspace(1) %field
  ret ptr addrspace(1) %box
}

define internal i64 @unbox(ptr addrspace(1) %box) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  %value = load i64, ptr addrspace(1) %field
  ret i64 %value
}

; CHECK-LABEL: @carried(
; CHECK-NOT: @new
; CHECK: ret i64
; REMARK-DAG: escape: in 'carried': an allocation of 16 bytes is removed
define i64 @carried(i64 %n) gc "statepoint-example" {
entry:
  %zero = call ptr addrspace(1) @box(i64 0)
  br label %loop
loop:
  %sum = phi ptr addrspace(1) [ %zero, %entry ], [ %next, %loop ]
  call void @collect()
  %old = call i64 @unbox(ptr addrspace(1) %sum)
  %new = add i64 %old, 3
  %next = call ptr addrspace(1) @box(i64 %new)
  %more = icmp slt i64 %new, %n
  br i1 %more, label %loop, label %done
done:
  %result = call i64 @unbox(ptr addrspace(1) %next)
  ret i64 %result
}

; The inner object comes first, since nothing may collect between the outer one and its stores.
; CHECK-LABEL: @nested_on_one_path(
; CHECK-NOT: @new
; CHECK: br i1 %rare
; CHECK: @new(i64 16, i64 1)
; CHECK: @new(i64 24, i64 2)
; CHECK-NOT: @new
; CHECK: @keep
; REMARK-DAG: escape: in 'nested_on_one_path': an allocation of 24 bytes stays: it is passed to 'keep'
define i64 @nested_on_one_path(i64 %x, i1 %rare) gc "statepoint-example" {
  %inner = call ptr addrspace(1) @box(i64 %x)
  %outer = call ptr addrspace(1) @new(i64 24, i64 2)
  %field = getelementptr i8, ptr addrspace(1) %outer, i64 8
  store ptr addrspace(1) %inner, ptr addrspace(1) %field
  call void @collect()
  br i1 %rare, label %escapes, label %stays
escapes:
  call void @keep(ptr addrspace(1) %outer)
  ret i64 0
stays:
  %again = load ptr addrspace(1), ptr addrspace(1) %field
  %value = call i64 @unbox(ptr addrspace(1) %again)
  ret i64 %value
}

; The first turn has the caller's box, and the others need none.
; CHECK-LABEL: @starts_in_the_heap(
; CHECK-NOT: @new
; CHECK: ret i64
define i64 @starts_in_the_heap(ptr addrspace(1) %first, i64 %n) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %sum = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  call void @collect()
  %old = call i64 @unbox(ptr addrspace(1) %sum)
  %new = add i64 %old, 3
  %next = call ptr addrspace(1) @box(i64 %new)
  %more = icmp slt i64 %new, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %new
}

; CHECK-LABEL: @identity(
; CHECK-NOT: @new
; CHECK: ret i1
define i1 @identity(i64 %n) gc "statepoint-example" {
entry:
  %start = call ptr addrspace(1) @box(i64 0)
  br label %loop
loop:
  %at = phi ptr addrspace(1) [ %start, %entry ], [ %next, %step ]
  %old = call i64 @unbox(ptr addrspace(1) %at)
  %more = icmp slt i64 %old, %n
  br i1 %more, label %step, label %done
step:
  call void @collect()
  %new = add i64 %old, 1
  %next = call ptr addrspace(1) @box(i64 %new)
  br label %loop
done:
  %same = icmp eq ptr addrspace(1) %at, %start
  ret i1 %same
}

; FOR-LLVM-LABEL: @array(
; FOR-LLVM-NOT: alloca
; FOR-LLVM: call {{.*}} @new(
; CHECK-LABEL: @array(
; CHECK-NOT: @new
; CHECK: alloca <{ [8 x i8], [3 x ptr addrspace(1)] }>
; CHECK-NOT: @new
; CHECK: ret ptr
define ptr addrspace(1) @array(ptr addrspace(1) %item, i64 %i, i64 %j) gc "statepoint-example" {
  %array = call ptr addrspace(1) @new(i64 32, i64 3)
  %to = getelementptr { i64, [0 x ptr addrspace(1)] }, ptr addrspace(1) %array, i64 0, i32 1, i64 %i
  store ptr addrspace(1) %item, ptr addrspace(1) %to
  call void @collect()
  %from = getelementptr { i64, [0 x ptr addrspace(1)] }, ptr addrspace(1) %array, i64 0, i32 1, i64 %j
  %found = load ptr addrspace(1), ptr addrspace(1) %from
  ret ptr addrspace(1) %found
}

; CHECK-LABEL: @in_deopt_state(
; CHECK-NOT: @new
; CHECK: br i1 %fails
; CHECK: [[BOX:%.*]] = call ptr addrspace(1) @new(i64 16, i64 1)
; CHECK: store i64 %x
; CHECK-NEXT: "deopt"(ptr addrspace(1) [[BOX]])
define i64 @in_deopt_state(i64 %x, i1 %fails) gc "statepoint-example" {
  %box = call ptr addrspace(1) @box(i64 %x)
  br i1 %fails, label %leave, label %go
leave:
  %result = call i64 (...) @llvm.experimental.deoptimize.i64() [ "deopt"(ptr addrspace(1) %box) ]
  ret i64 %result
go:
  %value = call i64 @unbox(ptr addrspace(1) %box)
  ret i64 %value
}

; The bits would be stale after an allocation in %escapes.
; CHECK-LABEL: @not_while_bits_are_held(
; CHECK: @new
; CHECK: ptrtoint
; CHECK-NOT: @new
; CHECK: ret
define void @not_while_bits_are_held(ptr addrspace(1) %other, ptr %out, i1 %rare) gc "statepoint-example" {
  %box = call ptr addrspace(1) @box(i64 1)
  %bits = ptrtoint ptr addrspace(1) %other to i64
  br i1 %rare, label %escapes, label %done
escapes:
  store volatile i64 %bits, ptr %out
  call void @keep(ptr addrspace(1) %box)
  br label %done
done:
  ret void
}

; The collector changes this word while it is in the heap.
; CHECK-LABEL: @holds_a_word(
; CHECK: @new
define ptr addrspace(1) @holds_a_word(ptr addrspace(1) %other) gc "statepoint-example" {
  %box = call ptr addrspace(1) @new(i64 16, i64 4)
  %bits = ptrtoint ptr addrspace(1) %other to i64
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  store i64 %bits, ptr addrspace(1) %field
  call void @collect()
  %word = load i64, ptr addrspace(1) %field
  %again = inttoptr i64 %word to ptr addrspace(1)
  ret ptr addrspace(1) %again
}

; The stores that the fence ordered now come after it.
; CHECK-LABEL: @published(
; CHECK: @new
; CHECK: store i64 %x
; CHECK-NEXT: fence release
; CHECK-NEXT: store ptr addrspace(1)
define void @published(i64 %x, ptr %shared, i1 %rare) gc "statepoint-example" {
  %box = call ptr addrspace(1) @box(i64 %x)
  fence release
  br i1 %rare, label %escapes, label %done
escapes:
  store ptr addrspace(1) %box, ptr %shared
  br label %done
done:
  ret void
}

; CHECK-LABEL: @invoked(
; CHECK-NOT: @new
; CHECK: ret i64 7
define i64 @invoked() gc "statepoint-example" personality ptr @collect {
  %box = invoke ptr addrspace(1) @new(i64 16, i64 7) to label %made unwind label %pad
made:
  call void @collect()
  %header = load i64, ptr addrspace(1) %box
  ret i64 %header
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @use(ptr)
declare noalias ptr @rust_alloc(i64, i64 allocalign) allockind("alloc,zeroed,aligned") allocsize(0)
declare void @rust_free(ptr allocptr, i64, i64) allockind("free")

; CHECK-LABEL: @unmanaged(
; CHECK-NOT: {{malloc|free|rust}}
; CHECK: ret i64
define i64 @unmanaged(i64 %n) {
entry:
  %first = call ptr @rust_alloc(i64 8, i64 8)
  %zero = load i64, ptr %first
  call void @rust_free(ptr %first, i64 8, i64 8)
  %start = call ptr @malloc(i64 8)
  store i64 %zero, ptr %start
  br label %loop
loop:
  %sum = phi ptr [ %start, %entry ], [ %next, %loop ]
  call void @collect()
  %old = load i64, ptr %sum
  call void @free(ptr %sum)
  %new = add i64 %old, 3
  %next = call ptr @malloc(i64 8)
  store i64 %new, ptr %next
  %more = icmp slt i64 %new, %n
  br i1 %more, label %loop, label %done
done:
  call void @free(ptr %next)
  ret i64 %new
}

; It may fail, and must do so before the test.
; CHECK-LABEL: @malloc_is_not_delayed(
; CHECK: @malloc
; CHECK: icmp {{eq|ne}} ptr
define void @malloc_is_not_delayed(i1 %rare) {
  %block = call ptr @malloc(i64 8)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %done, label %go
go:
  br i1 %rare, label %escapes, label %done
escapes:
  call void @use(ptr %block)
  br label %done
done:
  ret void
}

; Nothing may collect before the tag is on.
; CHECK-LABEL: @tagged(
; CHECK: @new(i64 16, i64 1)
; CHECK: invoke ptr addrspace(1) @new(i64 16, i64 2)
; CHECK-NOT: @new
; CHECK: ret
define ptr addrspace(1) @tagged() gc "statepoint-example" personality ptr @collect {
  %inner = call ptr addrspace(1) @box(i64 5)
  %start = invoke ptr addrspace(1) @new(i64 16, i64 2) to label %made unwind label %pad
made:
  %outer = getelementptr i8, ptr addrspace(1) %start, i64 1, !is_base_value !{}
  call void @keep(ptr addrspace(1) %inner)
  ret ptr addrspace(1) %outer
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @collect()
  resume { ptr, i32 } %exception
}

; CHECK-LABEL: @cloned(
; CHECK-NOT: @new
; CHECK: ret ptr addrspace(1) %item
define ptr addrspace(1) @cloned(ptr addrspace(1) %item) gc "statepoint-example" {
  %original = call ptr addrspace(1) @new(i64 32, i64 5)
  %to = getelementptr i8, ptr addrspace(1) %original, i64 16
  store ptr addrspace(1) %item, ptr addrspace(1) %to
  call void @collect()
  %copy = call ptr addrspace(1) @new(i64 32, i64 5)
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %copy, ptr addrspace(1) %original, i64 32, i1 false)
  call void @collect()
  %from = getelementptr i8, ptr addrspace(1) %copy, i64 16
  %found = load ptr addrspace(1), ptr addrspace(1) %from
  ret ptr addrspace(1) %found
}

; A flag would be tested on every trip, to save one allocation.
; CHECK-LABEL: @replaced_in_loop(
; CHECK: @new
; CHECK-NOT: phi i1
; CHECK: ret i64
declare ptr addrspace(1) @other(i64)
define i64 @replaced_in_loop(i64 %n) gc "statepoint-example" {
entry:
  %first = call ptr addrspace(1) @box(i64 %n)
  br label %loop
loop:
  %current = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %value = call i64 @unbox(ptr addrspace(1) %current)
  %next = call ptr addrspace(1) @other(i64 %value)
  %more = icmp slt i64 %value, %n
  br i1 %more, label %loop, label %done, !prof !{!"branch_weights", i32 3, i32 1}
done:
  ret i64 %value
}
