; What is simplified once an alloca has gone, and what must not be. Each function has one to set that off.
; RUN: %belay -mtriple=x86_64-linux-gnu --emit=llvm %s | FileCheck %s

declare void @work()
@a = global i32 0
@b = global i32 0

; CHECK-LABEL: @already_optimized(
; CHECK: add i32 1, 2
define i32 @already_optimized() {
  %r = add i32 1, 2
  ret i32 %r
}

; CHECK-LABEL: @constant_branches(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 30
define i32 @constant_branches() {
entry:
  %x = alloca i32
  store i32 -3, ptr %x
  %v = load i32, ptr %x
  %negative = icmp slt i32 %v, 0
  br i1 %negative, label %choose, label %other
choose:
  switch i32 %v, label %other [ i32 -3, label %done
                                i32 4, label %done ]
other:
  call void @work()
  br label %done
done:
  %p = phi i32 [ 10, %choose ], [ 10, %choose ], [ 20, %other ]
  %r = mul i32 %p, 3
  ret i32 %r
}

; A store to another field or another variable leaves a load alone; one that may overlap does not.
; CHECK-LABEL: @loads(
; CHECK: %first = load i32
; CHECK-NOT: load
; CHECK: store volatile i32 %first
; CHECK: store i8
; CHECK: load i32
; CHECK: load i32, ptr @a
; CHECK-NOT: load
; CHECK: call void @work
; CHECK: load i32, ptr @a
define i32 @loads(ptr %p, ptr %out) {
  %x = alloca i32
  %first = load i32, ptr %p
  %next = getelementptr i32, ptr %p, i32 1
  store i32 %first, ptr %next
  %again = load i32, ptr %p
  store volatile i32 %again, ptr %out
  store i32 1, ptr %p
  %inside = getelementptr i8, ptr %p, i32 3
  store i8 1, ptr %inside
  %changed = load i32, ptr %p
  %a1 = load i32, ptr @a
  store i32 %changed, ptr @b
  %a2 = load i32, ptr @a
  call void @work()
  %a3 = load i32, ptr @a
  %sum = add i32 %a1, %a2
  %r = add i32 %sum, %a3
  ret i32 %r
}

; CHECK-LABEL: @store_on_one_path(
; CHECK-COUNT-2: load i32
define i32 @store_on_one_path(ptr %p, ptr %q, i1 %c) {
entry:
  %x = alloca i32
  %before = load i32, ptr %p
  br i1 %c, label %writes, label %join
writes:
  store i32 0, ptr %q
  br label %join
join:
  %after = load i32, ptr %p
  %r = sub i32 %before, %after
  ret i32 %r
}

; What only one of two equal values promises is forgotten.
; CHECK-LABEL: @flags(
; CHECK: add i32
; CHECK-NOT: add
; CHECK: ret
define i32 @flags(i32 %n, i1 %c) {
  %x = alloca i32
  %a = add nsw i32 %n, 1
  %b = add i32 %n, 1
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}

; CHECK-LABEL: @short_circuit(
; CHECK-NOT: {{phi|zext|xor}}
; CHECK: ret
define void @short_circuit(i32 %n, ptr %p) {
entry:
  %x = alloca i32
  %positive = icmp sgt i32 %n, 0
  br i1 %positive, label %second, label %join
second:
  %v = load i32, ptr %p
  %zero = icmp eq i32 %v, 0
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %zero, %second ]
  %wide = zext i1 %both to i32
  %not = icmp eq i32 %wide, 0
  br i1 %not, label %done, label %body
body:
  call void @work()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @checked_twice(
; CHECK: icmp
; CHECK-NOT: {{icmp|trap}}
; CHECK: {{^}}}
define void @checked_twice(ptr %p) {
entry:
  %x = alloca i32
  %null = icmp eq ptr %p, null
  br i1 %null, label %done, label %first
first:
  call void @work()
  %null.again = icmp eq ptr %p, null
  br i1 %null.again, label %fails, label %done
fails:
  call void @llvm.trap()
  unreachable
done:
  ret void
}

; No cast of a reference is merged or cancelled across a call, even one on a single path.
; CHECK-LABEL: @casts_of_references(
; CHECK: inttoptr
; CHECK: call void @work
; CHECK: inttoptr
; CHECK: ptrtoint
define i64 @casts_of_references(i64 %bits, ptr %out, i1 %c) {
entry:
  %x = alloca i32
  %before = inttoptr i64 %bits to ptr addrspace(1)
  br i1 %c, label %calls, label %join
calls:
  call void @work()
  br label %join
join:
  %after = inttoptr i64 %bits to ptr addrspace(1)
  store ptr addrspace(1) %after, ptr %out
  %r = ptrtoint ptr addrspace(1) %before to i64
  ret i64 %r
}

; Each branch is decided by what the one before leaves of a phi.
; CHECK-LABEL: @cascade(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 3
define i32 @cascade(i1 %unknown) {
entry:
  %x = alloca i32
  br i1 true, label %first, label %skipped
skipped:
  br label %first
first:
  %a = phi i1 [ false, %entry ], [ %unknown, %skipped ]
  br i1 %a, label %also_skipped, label %second
also_skipped:
  br label %second
second:
  %b = phi i1 [ true, %first ], [ %unknown, %also_skipped ]
  br i1 %b, label %third, label %last_skipped
last_skipped:
  br label %third
third:
  %c = phi i32 [ 3, %second ], [ 4, %last_skipped ]
  ret i32 %c
}

; The edge into the cycle's first block is never taken, but the one into its second is.
; CHECK-LABEL: @entered_from_the_side(
; CHECK: call void @work
; CHECK: add i32 %{{.*}}, 1
; CHECK: ret i32
define i32 @entered_from_the_side(i32 %n) {
entry:
  %x = alloca i32
  br i1 false, label %head, label %side
head:
  %i = phi i32 [ 7, %entry ], [ %next, %side ]
  %same = add i32 %i, 0
  call void @work()
  br label %side
side:
  %j = phi i32 [ 0, %entry ], [ %same, %head ]
  %next = add i32 %j, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %head, label %done
done:
  ret i32 %next
}

; A load is reused past a join only if no way there has written.
; CHECK-LABEL: @joins(
; CHECK: %first = load i32
; CHECK-NOT: load
; CHECK: store i32 %first, ptr %q
; CHECK: %third = load i32
define i32 @joins(ptr %p, ptr %q, i1 %c, i1 %d) {
entry:
  %x = alloca i32
  %first = load i32, ptr %p
  br i1 %c, label %left, label %join
left:
  br label %join
join:
  %second = load i32, ptr %p
  br i1 %d, label %writes, label %done
writes:
  store i32 %second, ptr %q
  br label %done
done:
  %third = load i32, ptr %p
  ret i32 %third
}

; A row is not its element on the diagonal, though both have one index.
; CHECK-LABEL: @repeated_index(
; CHECK: store i32 1, ptr %row
; CHECK: store i32 2, ptr %cell
define void @repeated_index(ptr %p, i64 %i) {
  %x = alloca i32
  %row = getelementptr [4 x i32], ptr %p, i64 %i
  %cell = getelementptr [4 x i32], ptr %p, i64 %i, i64 %i
  store i32 1, ptr %row
  store i32 2, ptr %cell
  ret void
}
