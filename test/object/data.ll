; Constants of every shape are laid out as loads expect them.
; RUN: %run-all %s
; RUN: %same-text %s

@padded = global { i8, i32, i16 } { i8 1, i32 2, i16 3 }
@packed = global <{ i8, i32 }> <{ i8 1, i32 305419896 }>
@bits = global <8 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 1>
@odd_lanes = global <2 x i24> <i24 1, i24 2>
@wide = global i128 18446744073709551618
@sparse = global { i32, [100000 x i8], ptr } { i32 7, [100000 x i8] zeroinitializer, ptr @wide }
@target = internal constant [2 x i32] [i32 11, i32 12]
@pointer = global ptr getelementptr (i32, ptr @target, i32 1)
@counter = internal global i32 13
@relative = internal constant i32 sub (i32 ptrtoint (ptr @counter to i32), i32 ptrtoint (ptr @relative to i32))
@distance = internal constant i32 sub (i32 ptrtoint (ptr @relative to i32), i32 ptrtoint (ptr @target to i32))

declare void @abort()

define internal void @expect(ptr %base, i32 %offset, i32 %wanted) noinline {
  %address = getelementptr i8, ptr %base, i32 %offset
  %found = load volatile i32, ptr %address, align 1
  %same = icmp eq i32 %found, %wanted
  br i1 %same, label %good, label %bad
good:
  ret void
bad:
  call void @abort()
  unreachable
}

define i32 @main() {
  call void @expect(ptr @padded, i32 0, i32 1)
  call void @expect(ptr @padded, i32 8, i32 3)
  call void @expect(ptr @packed, i32 1, i32 305419896)
  call void @expect(ptr @odd_lanes, i32 0, i32 33554433)
  call void @expect(ptr @wide, i32 8, i32 1)
  call void @expect(ptr @sparse, i32 0, i32 7)
  call void @expect(ptr @sparse, i32 50000, i32 0)
  %far = load ptr, ptr getelementptr ({ i32, [100000 x i8], ptr }, ptr @sparse, i32 0, i32 2)
  call void @expect(ptr %far, i32 0, i32 2)
  %pointer = load ptr, ptr @pointer
  call void @expect(ptr %pointer, i32 0, i32 12)
  %relative = load volatile i32, ptr @relative
  call void @expect(ptr @relative, i32 %relative, i32 13)
  %distance = load volatile i32, ptr @distance
  call void @expect(ptr @target, i32 %distance, i32 %relative)
  %bits = load volatile i8, ptr @bits
  %wrong = icmp ne i8 %bits, 133
  %status = zext i1 %wrong to i32
  ret i32 %status
}
