; References in locals of unusual kinds survive a collection.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) "gc-leaf-function"
declare void @exit(i32) "gc-leaf-function"

define void @expect(ptr addrspace(1) %p, i32 %wanted) "gc-leaf-function" {
  %v = load i32, ptr addrspace(1) %p
  %ok = icmp eq i32 %v, %wanted
  br i1 %ok, label %right, label %wrong
wrong:
  call void @exit(i32 %wanted)
  unreachable
right:
  ret void
}

define void @collect_with(ptr %escaped) gc "statepoint-example" {
  call void @gc_collect()
  ret void
}

define void @declared_as_bytes() gc "statepoint-example" {
  %bytes = alloca [24 x i8], align 8
  %slot = getelementptr i8, ptr %bytes, i32 8
  %p = call ptr addrspace(1) @gc_new(i32 10)
  store i64 -1, ptr %bytes
  store ptr addrspace(1) %p, ptr %slot
  call void @collect_with(ptr %bytes)
  %q = load ptr addrspace(1), ptr %slot
  call void @expect(ptr addrspace(1) %q, i32 10)
  ret void
}

%four = type { ptr addrspace(1), ptr addrspace(1), ptr addrspace(1), ptr addrspace(1) }

define void @make_four(ptr sret(%four) %out) gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 11)
  store ptr addrspace(1) %p, ptr %out
  call void @gc_collect()
  ret void
}

define void @declared_as_words() gc "statepoint-example" {
  %result = alloca i64, i32 4
  %struct = alloca [2 x i64]
  call void @make_four(ptr sret(%four) %result)
  %lanes = load <2 x ptr addrspace(1)>, ptr %result, align 8
  %p = extractelement <2 x ptr addrspace(1)> %lanes, i32 0
  %pair = insertvalue { i32, ptr addrspace(1) } { i32 7, ptr addrspace(1) null }, ptr addrspace(1) %p, 1
  store { i32, ptr addrspace(1) } %pair, ptr %struct
  call void @collect_with(ptr %struct)
  %again = load { i32, ptr addrspace(1) }, ptr %struct
  %q = extractvalue { i32, ptr addrspace(1) } %again, 1
  call void @expect(ptr addrspace(1) %q, i32 11)
  ret void
}

define void @exchanged() gc "statepoint-example" {
  %word = alloca i64
  %p = call ptr addrspace(1) @gc_new(i32 14)
  atomicrmw xchg ptr %word, ptr addrspace(1) %p monotonic
  call void @gc_collect()
  %q = atomicrmw xchg ptr %word, ptr addrspace(1) null monotonic
  call void @expect(ptr addrspace(1) %q, i32 14)
  ret void
}

; Nothing but copies touches %middle. The first union holds a smaller member for a while.
define void @unions() gc "statepoint-example" {
  %first = alloca { i8, [15 x i8] }, align 8
  %middle = alloca { i8, [15 x i8] }, align 8
  %last = alloca [16 x i8], align 8
  %payload = getelementptr i8, ptr %first, i32 8
  store i8 0, ptr %first
  store i16 12, ptr %payload
  %high = getelementptr i8, ptr %payload, i32 1
  store i8 1, ptr %high
  %short = load i16, ptr %payload
  %seed = zext i16 %short to i32
  %p = call ptr addrspace(1) @gc_new(i32 %seed)
  store i8 1, ptr %first
  store ptr addrspace(1) %p, ptr %payload
  call void @llvm.memcpy.p0.p0.i32(ptr %middle, ptr %first, i32 16, i1 false)
  call void @gc_collect()
  call void @llvm.memcpy.p0.p0.i32(ptr %last, ptr %middle, i32 16, i1 false)
  %copied = getelementptr i8, ptr %last, i32 8
  %q = load ptr addrspace(1), ptr %copied
  call void @expect(ptr addrspace(1) %q, i32 268)
  ret void
}

; A look at some bits of a variable does not keep it in memory, where this pointer would be taken for a base.
define void @low_bits_read(i32 %index) gc "statepoint-example" {
  %variable = alloca ptr addrspace(1)
  %p = call ptr addrspace(1) @gc_new(i32 13)
  %field = getelementptr i32, ptr addrspace(1) %p, i32 %index
  %noted = call ptr addrspace(1) @llvm.ptr.annotation.p1.p0(ptr addrspace(1) %field, ptr null, ptr null, i32 0, ptr null)
  store ptr addrspace(1) %noted, ptr %variable
  call void @gc_collect()
  %byte = load i8, ptr %variable
  %misaligned = and i8 %byte, 3
  %wide = zext i8 %misaligned to i32
  %wanted = add i32 %wide, 15
  %q = load ptr addrspace(1), ptr %variable
  call void @expect(ptr addrspace(1) %q, i32 %wanted)
  ret void
}

define void @allocated_late(i32 %rounds) gc "statepoint-example" {
entry:
  br label %once
once:
  %escapes = alloca ptr addrspace(1), i32 2
  %second = getelementptr ptr addrspace(1), ptr %escapes, i32 1
  br label %loop
loop:
  %i = phi i32 [ 0, %once ], [ %next, %loop ]
  %each_round = alloca ptr addrspace(1)
  %p = call ptr addrspace(1) @gc_new(i32 20)
  %field = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store ptr addrspace(1) %field, ptr %each_round
  store ptr addrspace(1) %p, ptr %second
  call void @collect_with(ptr %escapes)
  %a = load ptr addrspace(1), ptr %each_round
  %wanted = add i32 %i, 20
  call void @expect(ptr addrspace(1) %a, i32 %wanted)
  %b = load ptr addrspace(1), ptr %second
  call void @expect(ptr addrspace(1) %b, i32 20)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %rounds
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The local looks dead at the collection.
define void @read_after_longjmp() gc "statepoint-example" {
entry:
  %buffer = alloca [512 x i64], align 16
  %local = alloca ptr addrspace(1)
  %p = call ptr addrspace(1) @gc_new(i32 30)
  store ptr addrspace(1) %p, ptr %local
  %times = call i32 @_setjmp(ptr %buffer) "gc-leaf-function"
  %first = icmp eq i32 %times, 0
  br i1 %first, label %try, label %catch
try:
  call void @gc_collect()
  call void @longjmp(ptr %buffer, i32 1)
  unreachable
catch:
  %q = load ptr addrspace(1), ptr %local
  call void @expect(ptr addrspace(1) %q, i32 30)
  ret void
}

; So do these values, one of them derived and one in a struct.
define void @values_after_longjmp(i32 %index) gc "statepoint-example" {
entry:
  %buffer = alloca [512 x i64], align 16
  %p = call ptr addrspace(1) @gc_new(i32 60)
  %q = call ptr addrspace(1) @gc_new(i32 70)
  %field = getelementptr i32, ptr addrspace(1) %p, i32 %index
  %pair = insertvalue { i32, ptr addrspace(1) } poison, ptr addrspace(1) %q, 1
  %times = call i32 @_setjmp(ptr %buffer) "gc-leaf-function"
  %first = icmp eq i32 %times, 0
  br i1 %first, label %try, label %catch
try:
  call void @gc_collect()
  call void @longjmp(ptr %buffer, i32 1)
  unreachable
catch:
  call void @expect(ptr addrspace(1) %field, i32 63)
  %second = extractvalue { i32, ptr addrspace(1) } %pair, 1
  call void @expect(ptr addrspace(1) %second, i32 70)
  ret void
}

define void @collect_and_jump(ptr %buffer) gc "statepoint-example" {
  call void @gc_collect()
  call void @longjmp(ptr %buffer, i32 1)
  unreachable
}

; The derived pointer crosses only the second setjmp, and its base only the first. It is stored inside a struct.
define void @derived_between_setjmps(i32 %index) gc "statepoint-example" {
entry:
  %buffer = alloca [512 x i64], align 16
  %local = alloca { ptr addrspace(1) }
  %p = call ptr addrspace(1) @gc_new(i32 80)
  %once = call i32 @_setjmp(ptr %buffer) "gc-leaf-function"
  %first = icmp eq i32 %once, 0
  br i1 %first, label %jump, label %between
between:
  %field = getelementptr i32, ptr addrspace(1) %p, i32 %index
  %boxed = insertvalue { ptr addrspace(1) } poison, ptr addrspace(1) %field, 0
  store { ptr addrspace(1) } %boxed, ptr %local
  %twice = call i32 @_setjmp(ptr %buffer) "gc-leaf-function"
  %second = icmp eq i32 %twice, 0
  br i1 %second, label %jump, label %after
jump:
  call void @collect_and_jump(ptr %buffer)
  unreachable
after:
  %read = load ptr addrspace(1), ptr %local
  call void @expect(ptr addrspace(1) %read, i32 83)
  ret void
}

; Explicit and plain safepoints together. Only the statepoint says what the base of %opaque is.
define void @both_kinds() gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 40)
  %unlisted = call ptr addrspace(1) @gc_new(i32 50)
  %bits = ptrtoint ptr addrspace(1) %p to i64
  %sum = add i64 %bits, 4
  %opaque = inttoptr i64 %sum to ptr addrspace(1)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @gc_collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %p, ptr addrspace(1) %opaque) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  call void @gc_collect()
  call void @expect(ptr addrspace(1) %moved, i32 41)
  call void @expect(ptr addrspace(1) %unlisted, i32 50)
  ret void
}

define i32 @main() {
  call void @declared_as_bytes()
  call void @declared_as_words()
  call void @exchanged()
  call void @unions()
  call void @low_bits_read(i32 2)
  call void @allocated_late(i32 3)
  call void @read_after_longjmp()
  call void @values_after_longjmp(i32 3)
  call void @derived_between_setjmps(i32 3)
  call void @both_kinds()
  ret i32 0
}
