; A poll goes at the very start of a function or on a back edge, never inside a sequence that the front end wrote. Each
; of these functions holds an address as bits across a branch, and every poll moves the objects.
; RUN: %run-all --place-safepoints %s %moving-gc

declare ptr addrspace(1) @gc_new(i32) "gc-leaf-function"
declare void @gc_collect()
declare void @exit(i32) "gc-leaf-function"
@polls = global i32 0

define void @gc.safepoint_poll() {
  %seen = load i32, ptr @polls
  %more = add i32 %seen, 1
  store i32 %more, ptr @polls
  call void @gc_collect()
  ret void
}

define void @expect(i64 %bits, i32 %value, i32 %polls) "gc-leaf-function" {
  %cell = inttoptr i64 %bits to ptr
  %word = load i32, ptr %cell
  %seen = load i32, ptr @polls
  store i32 0, ptr @polls
  %same = icmp eq i32 %word, %value
  %counted = icmp eq i32 %seen, %polls
  %ok = and i1 %same, %counted
  br i1 %ok, label %right, label %wrong
wrong:
  call void @exit(i32 %value)
  unreachable
right:
  ret void
}

define void @at_the_entry(ptr addrspace(1) %p) gc "statepoint-example" {
  %bits = ptrtoint ptr addrspace(1) %p to i64
  %late = alloca i32
  store volatile i32 0, ptr %late
  br label %next
next:
  call void @expect(i64 %bits, i32 1, i32 1)
  ret void
}

define void @leaving_a_loop(ptr addrspace(1) %p) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %bits = ptrtoint ptr addrspace(1) %p to i64
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  call void @expect(i64 %bits, i32 2, i32 3)
  ret void
}

; One latch has two edges to the inner header, and one to the outer.
define void @leaving_two_loops(ptr addrspace(1) %p) gc "statepoint-example" {
entry:
  br label %outer
outer:
  %start = phi i32 [ 0, %entry ], [ %next, %inner ]
  br label %inner
inner:
  %i = phi i32 [ %next, %inner ], [ %start, %outer ], [ %next, %inner ]
  %bits = ptrtoint ptr addrspace(1) %p to i64
  %next = add i32 %i, 1
  switch i32 %next, label %done [ i32 1, label %inner  i32 2, label %outer  i32 3, label %inner ]
done:
  call void @expect(i64 %bits, i32 3, i32 4)
  ret void
}

; This edge has no room for a block, so the header starts with the poll.
define void @computed_goto(ptr addrspace(1) %p) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %bits = ptrtoint ptr addrspace(1) %p to i64
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  %to = select i1 %more, ptr blockaddress(@computed_goto, %loop), ptr blockaddress(@computed_goto, %done)
  indirectbr ptr %to, [label %loop, label %done]
done:
  call void @expect(i64 %bits, i32 4, i32 4)
  ret void
}

; Nothing could report the variadic argument, so there is no poll before it is read.
define void @variadic(i32 %first, ...) gc "statepoint-example" {
  %list = alloca [32 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  %p = va_arg ptr %list, ptr addrspace(1)
  call void @gc_collect()
  %bits = ptrtoint ptr addrspace(1) %p to i64
  call void @expect(i64 %bits, i32 5, i32 0)
  ret void
}

define i32 @main() {
  %a = call ptr addrspace(1) @gc_new(i32 1)
  call void @at_the_entry(ptr addrspace(1) %a)
  %b = call ptr addrspace(1) @gc_new(i32 2)
  call void @leaving_a_loop(ptr addrspace(1) %b)
  %c = call ptr addrspace(1) @gc_new(i32 3)
  call void @leaving_two_loops(ptr addrspace(1) %c)
  %d = call ptr addrspace(1) @gc_new(i32 4)
  call void @computed_goto(ptr addrspace(1) %d)
  %e = call ptr addrspace(1) @gc_new(i32 5)
  call void (i32, ...) @variadic(i32 0, ptr addrspace(1) %e)
  ret i32 0
}
