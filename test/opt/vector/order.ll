; Each lane of a long vector is loaded just before it is inserted, but never after a store.
; RUN: %belay -mtriple=x86_64-linux-gnu -mattr=+avx2 --verify-each --print-after=order-lanes -filetype=null %s 2>&1 \
; RUN:   | FileCheck %s

; CHECK: load i16
; CHECK-NEXT: store i16
; CHECK-NEXT: insertelement
; CHECK-NEXT: load i16
; CHECK-NEXT: insertelement
; CHECK-NEXT: load i16
; CHECK-NEXT: insertelement
define void @gather(ptr %a, ptr %b, ptr %c, ptr %out) {
entry:
  br label %loop
loop:
  %x = load i16, ptr %a
  store i16 0, ptr %out
  %y = load i16, ptr %b
  %z = load i16, ptr %c
  %v0 = insertelement <16 x i16> poison, i16 %x, i32 0
  %v1 = insertelement <16 x i16> %v0, i16 %y, i32 1
  %v2 = insertelement <16 x i16> %v1, i16 %z, i32 2
  %v3 = insertelement <16 x i16> %v2, i16 %x, i32 3
  %v4 = insertelement <16 x i16> %v3, i16 %y, i32 4
  %v5 = insertelement <16 x i16> %v4, i16 %z, i32 5
  %v6 = insertelement <16 x i16> %v5, i16 %x, i32 6
  %v7 = insertelement <16 x i16> %v6, i16 %y, i32 7
  %v8 = insertelement <16 x i16> %v7, i16 %z, i32 8
  %v9 = insertelement <16 x i16> %v8, i16 %x, i32 9
  %v10 = insertelement <16 x i16> %v9, i16 %y, i32 10
  %v11 = insertelement <16 x i16> %v10, i16 %z, i32 11
  %v12 = insertelement <16 x i16> %v11, i16 %x, i32 12
  %v13 = insertelement <16 x i16> %v12, i16 %y, i32 13
  %v14 = insertelement <16 x i16> %v13, i16 %z, i32 14
  %v15 = insertelement <16 x i16> %v14, i16 %x, i32 15
  store volatile <16 x i16> %v15, ptr %out
  br label %loop
}
