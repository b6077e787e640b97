; An address has its constant terms outermost, and equal nodes in a block are one.
; RUN: %belay -mtriple=x86_64-linux-gnu --emit=dag %s | FileCheck %s

%record = type { i32, [10 x i64] }
@table = dso_local global [8 x i32] zeroinitializer
@elsewhere = external global [8 x i32]

; CHECK-LABEL: dag @field
; CHECK:      %[[SCALED:[0-9]+]] = shl.i64 %{{[0-9]+}}, 3
; CHECK-NEXT: %[[SUM:[0-9]+]] = add.i64 %1, %[[SCALED]]
; CHECK-NEXT: %[[ADDRESS:[0-9]+]] = add.i64 %[[SUM]], 112
; CHECK-NEXT: %[[VALUE:[0-9]+]] = load.i64 %[[ADDRESS]]
; CHECK-NEXT: mul.i64 %[[VALUE]], %[[VALUE]]
define i64 @field(ptr %p, i64 %i) {
  %next = add i64 %i, 2
  %second = getelementptr %record, ptr %p, i64 1
  %a = getelementptr %record, ptr %second, i64 0, i32 1, i64 %next
  %x = load i64, ptr %a
  %y = load i64, ptr %a
  %product = mul i64 %x, %y
  ret i64 %product
}

; Only a symbol that needs no GOT takes an offset.
; CHECK-LABEL: dag @globals
; CHECK:      store @table+12, 1
; CHECK-NEXT: %[[ADDRESS:[0-9]+]] = add.i64 @elsewhere, 12
; CHECK-NEXT: store %[[ADDRESS]], 2
define void @globals() {
  store i32 1, ptr getelementptr (i32, ptr @table, i64 3)
  store i32 2, ptr getelementptr (i32, ptr @elsewhere, i64 3)
  ret void
}

; CHECK-LABEL: dag @reloads_after_store
; CHECK:      load.i32 %1
; CHECK-NEXT: store %2, 0
; CHECK-NEXT: load.i32 %1
define i32 @reloads_after_store(ptr %p, ptr %q) {
  %x = load i32, ptr %p
  store i32 0, ptr %q
  %y = load i32, ptr %p
  %sum = add i32 %x, %y
  ret i32 %sum
}

; A pointer is stepped after its last use, so that both values fit one register.
; CHECK-LABEL: dag @post_increment
; CHECK:      %[[AT:[0-9]+]] = phi.i64
; CHECK-NEXT: load.i8 %[[AT]]
; CHECK:      add.i64 %[[AT]], 1
define void @post_increment(ptr %start) {
entry:
  br label %loop
loop:
  %at = phi ptr [%start, %entry], [%next, %loop]
  %next = getelementptr i8, ptr %at, i64 1
  %byte = load i8, ptr %at
  %more = icmp ne i8 %byte, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
