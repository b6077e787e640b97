; Which allocas become values, and that the values are right.
; RUN: %belay -mtriple=x86_64-linux-gnu --emit=llvm %s | FileCheck %s
; RUN: %belay -mtriple=x86_64-linux-gnu --emit=llvm -O0 %s | FileCheck %s --check-prefix=O0
; RUN: %run-all %s

%point = type { i32, i32 }
%mixed = type { i8, double, [3 x i16], ptr }

; O0-LABEL: @sum_to(
; O0: alloca
; CHECK-LABEL: @sum_to(
; CHECK-NOT: alloca
; CHECK-COUNT-2: phi i32
; CHECK-NOT: phi
; CHECK: ret
define i32 @sum_to(i32 %n) {
entry:
  %sum = alloca i32
  %i = alloca i32
  %next = alloca i32 ; Dead at the loop's head, so it gets no phi.
  store i32 0, ptr %sum
  store i32 0, ptr %i
  br label %loop
loop:
  %a = load i32, ptr %i
  %b = add i32 %a, 1
  store i32 %b, ptr %next
  %c = load i32, ptr %sum
  %d = load i32, ptr %next
  %e = add i32 %c, %d
  store i32 %e, ptr %sum
  store i32 %d, ptr %i
  %more = icmp slt i32 %d, %n
  br i1 %more, label %loop, label %done
done:
  %r = load i32, ptr %sum
  ret i32 %r
}

; CHECK-LABEL: @coerced(
; CHECK-NOT: alloca
; CHECK: ret
define i64 @coerced(i64 %bits) {
  %p = alloca %point
  call void @llvm.lifetime.start.p0(ptr %p)
  store i64 %bits, ptr %p
  %y = getelementptr %point, ptr %p, i32 0, i32 1
  %old = load i32, ptr %y
  store i32 %old, ptr %p
  %middle = getelementptr i8, ptr %p, i32 3
  store i16 -1, ptr %middle, align 1
  %r = load i64, ptr %p
  call void @llvm.lifetime.end.p0(ptr %p)
  ret i64 %r
}

; CHECK-LABEL: @copies(
; CHECK-NOT: {{alloca|llvm.mem}}
; CHECK: ret
define i32 @copies(i8 %byte, i16 %short) {
  %a = alloca %mixed
  %b = alloca %mixed
  call void @llvm.memset.p0.i32(ptr %a, i8 %byte, i32 24, i1 false)
  %first = getelementptr %mixed, ptr %a, i32 0, i32 2, i32 0
  store i16 %short, ptr %first
  call void @llvm.memcpy.p0.p0.i32(ptr %b, ptr %a, i32 24, i1 false)
  %from = getelementptr i8, ptr %b, i32 16
  %to = getelementptr i8, ptr %b, i32 17
  call void @llvm.memmove.p0.p0.i32(ptr %to, ptr %from, i32 5, i1 false)
  %r = load i32, ptr %from
  ret i32 %r
}

; A copy moves padding too: another member of a union may keep data there.
define i8 @padding(i64 %bits) {
  %a = alloca { i8, i32 }
  %b = alloca { i8, i32 }
  store i64 %bits, ptr %a
  call void @llvm.memcpy.p0.p0.i32(ptr %b, ptr %a, i32 8, i1 false)
  %hole = getelementptr i8, ptr %b, i32 2
  %r = load i8, ptr %hole
  ret i8 %r
}

; CHECK-LABEL: @through_pointer(
; CHECK-NOT: alloca
; CHECK: ret i32 5
define i32 @through_pointer() {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 5, ptr %q
  %r = load i32, ptr %x
  ret i32 %r
}

; CHECK-LABEL: @whole_and_parts(
; CHECK-NOT: alloca
; CHECK: ret
define i32 @whole_and_parts(%point %value) {
entry:
  br label %later
later:
  %p = alloca %point
  store %point %value, ptr %p
  store float 1.0, ptr %p
  %whole = load %point, ptr %p
  %x = extractvalue %point %whole, 0
  %y = extractvalue %point %whole, 1
  %r = add i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: @stays(
; CHECK-COUNT-4: alloca
define i32 @stays(i32 %i, ptr %out) {
  %volatile = alloca i32
  %atomic = alloca i32
  %indexed = alloca [4 x i32]
  %escapes = alloca i32
  store volatile i32 1, ptr %volatile
  store atomic i32 1, ptr %atomic seq_cst, align 4
  %slot = getelementptr i32, ptr %indexed, i32 %i
  store i32 1, ptr %slot
  store ptr %escapes, ptr %out
  %r = load i32, ptr %indexed
  ret i32 %r
}

; CHECK-LABEL: @not_optimized(
; CHECK: alloca
define void @not_optimized() noinline optnone {
  %x = alloca i32
  store i32 1, ptr %x
  ret void
}

declare i32 @_setjmp(ptr) ; Known by its name to return twice.

; CHECK-LABEL: @comes_back(
; CHECK: alloca
define void @comes_back(ptr %buffer) {
  %x = alloca i32
  store i32 1, ptr %x
  call i32 @_setjmp(ptr %buffer)
  ret void
}

define i32 @main() {
  %a = call i32 @sum_to(i32 10)
  %a.ok = icmp eq i32 %a, 55
  %b = call i64 @coerced(i64 u0x1122334455667788)
  %b.ok = icmp eq i64 %b, u0x112233ffff223344
  %c = call i32 @copies(i8 7, i16 u0x1234)
  %c.ok = icmp eq i32 %c, u0x07123434
  %d = call i8 @padding(i64 u0x2a0000)
  %d.ok = icmp eq i8 %d, 42
  %e = call i32 @whole_and_parts(%point { i32 1, i32 2 })
  %e.ok = icmp eq i32 %e, u0x3f800002
  %ab = and i1 %a.ok, %b.ok
  %cd = and i1 %c.ok, %d.ok
  %abcd = and i1 %ab, %cd
  %ok = and i1 %abcd, %e.ok
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
