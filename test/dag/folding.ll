; RUN: %belay -mtriple=x86_64-linux-gnu --emit=dag %s | FileCheck %s

; CHECK-LABEL: dag @already_extended
; CHECK:      incoming.i32
; CHECK-NEXT: incoming.i32
; CHECK-NEXT: add.i32 %1, %2
; CHECK-NEXT: return
define i32 @already_extended(i8 zeroext %a, i16 signext %b) {
  %x = zext i8 %a to i32
  %y = sext i16 %b to i32
  %masked = and i32 %x, 255
  %sum = add i32 %masked, %y
  ret i32 %sum
}

; CHECK-LABEL: dag @by_ten
; CHECK:     mul.i64 %{{[0-9]+}}, 3435973837
; CHECK-NOT: div
define i32 @by_ten(i32 %x) {
  %q = udiv i32 %x, 10
  ret i32 %q
}

; CHECK-LABEL: dag @exactly
; CHECK:      ashr.i64 %1, 3
; CHECK-NEXT: mul.i64 %{{[0-9]+}}, -6148914691236517205
define i64 @exactly(i64 %bytes) {
  %count = sdiv exact i64 %bytes, 24
  ret i64 %count
}

; What a constant condition cuts off goes, and so does a cycle of phis that nothing reads.
; CHECK-LABEL: dag @dead
; CHECK-NOT: call
; CHECK-NOT: phi
; CHECK:     return
define void @dead(ptr %p) {
entry:
  %never = icmp ugt i8 3, 4
  br i1 %never, label %cut, label %loop
cut:
  call void @dead(ptr null)
  br label %loop
loop:
  %count = phi i32 [0, %entry], [1, %cut], [%next, %loop]
  %next = add i32 %count, 1
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: dag @one_bit_at_most
; CHECK:      add.i64 %1, -1
; CHECK-NEXT: and.i64
; CHECK-NEXT: compare.i8 %{{[0-9]+}}, 0 eq
define i1 @one_bit_at_most(i64 %x) {
  %count = call i64 @llvm.ctpop.i64(i64 %x)
  %few = icmp ult i64 %count, 2
  ret i1 %few
}

; The byte may be uninitialized, if the load was speculated, and a truth value must be 0 or 1 all the same.
; CHECK-LABEL: dag @either
; CHECK:      %[[BYTE:[0-9]+]] = load.i8
; CHECK-NEXT: and.i8 %[[BYTE]], 1
define i1 @either(i1 zeroext %first, ptr %p) {
  %second = load i1, ptr %p
  %either = select i1 %first, i1 true, i1 %second
  ret i1 %either
}

; Narrow users take their bits from the extended load.
; CHECK-LABEL: dag @one_register
; CHECK:      %[[WIDE:[0-9]+]] = sign_extend.i64
; CHECK-NEXT: %[[NARROW:[0-9]+]] = truncate.i16 %[[WIDE]]
; CHECK-NEXT: store %2, %[[NARROW]]
; CHECK-NEXT: return %[[WIDE]]:
define i64 @one_register(ptr %p, ptr %q) {
  %x = load i16, ptr %p
  store i16 %x, ptr %q
  %wide = sext i16 %x to i64
  ret i64 %wide
}
