; Narrow accesses to neighbouring bytes become wide ones, unless something could tell.
; RUN: %belay -mtriple=x86_64-linux-gnu --emit=dag %s | FileCheck %s
; RUN: %run-all %s

; CHECK-LABEL: dag @get_big_endian
; CHECK:      load.i32 %1
; CHECK-NEXT: bswap.i32
; CHECK-NEXT: return
define i32 @get_big_endian(ptr %p) noinline {
  %p1 = getelementptr i8, ptr %p, i32 1
  %p2 = getelementptr i8, ptr %p, i32 2
  %p3 = getelementptr i8, ptr %p, i32 3
  %b0 = load i8, ptr %p
  %b1 = load i8, ptr %p1
  %b2 = load i8, ptr %p2
  %b3 = load i8, ptr %p3
  %w0 = zext i8 %b0 to i32
  %w1 = zext i8 %b1 to i32
  %w2 = zext i8 %b2 to i32
  %w3 = zext i8 %b3 to i32
  %s0 = shl i32 %w0, 24
  %s1 = shl i32 %w1, 16
  %s2 = shl i32 %w2, 8
  %o1 = or i32 %s0, %s1
  %o2 = or i32 %o1, %s2
  %o3 = or i32 %o2, %w3
  ret i32 %o3
}

; CHECK-LABEL: dag @put_big_endian
; CHECK-NOT:  store
; CHECK:      %[[SWAPPED:[0-9]+]] = bswap.i32 %2
; CHECK-NEXT: store %1, %[[SWAPPED]]
; CHECK-NEXT: return
define void @put_big_endian(ptr %p, i32 %x) noinline {
  %p1 = getelementptr i8, ptr %p, i32 1
  %p2 = getelementptr i8, ptr %p, i32 2
  %p3 = getelementptr i8, ptr %p, i32 3
  %s0 = lshr i32 %x, 24
  %s1 = lshr i32 %x, 16
  %s2 = lshr i32 %x, 8
  %b0 = trunc i32 %s0 to i8
  %b1 = trunc i32 %s1 to i8
  %b2 = trunc i32 %s2 to i8
  %b3 = trunc i32 %x to i8
  store i8 %b0, ptr %p
  store i8 %b1, ptr %p1
  store i8 %b2, ptr %p2
  store i8 %b3, ptr %p3
  ret void
}

; CHECK-LABEL: dag @constants
; CHECK-NOT:  store
; CHECK:      store %1, 67305985
; CHECK-NEXT: return
define void @constants(ptr %p) noinline {
  %p1 = getelementptr i8, ptr %p, i32 1
  %p2 = getelementptr i8, ptr %p, i32 2
  store i8 2, ptr %p1
  store i16 1027, ptr %p2
  store i8 1, ptr %p
  ret void
}

; CHECK-LABEL: dag @observed
; CHECK: store %1, 7
; CHECK: load.i8
; CHECK: store %{{[0-9]+}}, 8
define i8 @observed(ptr %p, ptr %alias) noinline {
  %p1 = getelementptr i8, ptr %p, i32 1
  store i8 7, ptr %p
  %seen = load i8, ptr %alias
  store i8 8, ptr %p1
  ret i8 %seen
}

; CHECK-LABEL: dag @overwritten
; CHECK: store %1, 1
; CHECK: store %2, 9
; CHECK: store %{{[0-9]+}}, 2
define void @overwritten(ptr %p, ptr %alias) noinline {
  %p1 = getelementptr i8, ptr %p, i32 1
  store i8 1, ptr %p
  store i8 9, ptr %alias
  store i8 2, ptr %p1
  ret void
}

@word = private constant [7 x i8] c"\09\02\03\04\05\06\07"

; CHECK-LABEL: dag @is_word
; CHECK-NOT: call
; CHECK:     xor.i32 %{{[0-9]+}}, 67305993
; CHECK:     xor.i32 %{{[0-9]+}}, 117835012
; CHECK-NOT: call
; CHECK:     return
define i1 @is_word(ptr %p) noinline {
  %order = call i32 @memcmp(ptr %p, ptr @word, i64 7)
  %same = icmp eq i32 %order, 0
  ret i1 %same
}
declare i32 @memcmp(ptr, ptr, i64)

define i32 @main() {
  %p = alloca i32
  call void @put_big_endian(ptr %p, i32 u0x11223344)
  %put = load i32, ptr %p
  call void @constants(ptr %p)
  %got = call i32 @get_big_endian(ptr %p)
  %seen = call i8 @observed(ptr %p, ptr %p)
  call void @overwritten(ptr %p, ptr %p)
  %last = load i32, ptr %p
  %a = icmp ne i32 %put, u0x44332211
  %b = icmp ne i32 %got, u0x01020304
  %c = icmp ne i8 %seen, 7
  %d = icmp ne i32 %last, u0x04030209
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %wrong = or i1 %ab, %cd
  %status = zext i1 %wrong to i32
  ret i32 %status
}

; CHECK-LABEL: dag @copy_pair
; CHECK:      load.i16
; CHECK:      store
; CHECK-NOT:  store
; CHECK:      return
define void @copy_pair(ptr %from, ptr %to) {
  %from1 = getelementptr i8, ptr %from, i32 1
  %to1 = getelementptr i8, ptr %to, i32 1
  %low = load i8, ptr %from
  %high = load i8, ptr %from1
  store i8 %low, ptr %to
  store i8 %high, ptr %to1
  ret void
}

; The first store may change the second byte.
; CHECK-LABEL: dag @copy_in_turn
; CHECK-NOT:  load.i16
; CHECK:      return
define void @copy_in_turn(ptr %from, ptr %to) {
  %from1 = getelementptr i8, ptr %from, i32 1
  %to1 = getelementptr i8, ptr %to, i32 1
  %low = load i8, ptr %from
  store i8 %low, ptr %to
  %high = load i8, ptr %from1
  store i8 %high, ptr %to1
  ret void
}
