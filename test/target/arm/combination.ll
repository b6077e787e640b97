; RUN: %belay -mtriple=armv7-linux-gnueabihf -filetype=asm %s -o - | FileCheck %s
; RUN: %same-text-arm %s

declare void @effect()

; CHECK-LABEL: triangle:
; CHECK: cmp r0, #0
; CHECK-NEXT: strne r1, [r0]
; CHECK-NOT: {{b(eq|ne)}}
; CHECK: bl effect
define void @triangle(ptr %p, i32 %x) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %done, label %write, !prof !0
write:
  store i32 %x, ptr %p
  br label %done
done:
  call void @effect()
  store volatile i32 0, ptr null
  ret void
}

; The block's own comparison would change the flags.
; CHECK-LABEL: sets_flags:
; CHECK: {{b(eq|ne)}}
define void @sets_flags(ptr %p, i32 %x) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %done, label %write
write:
  %least = call i32 @llvm.umin.i32(i32 %x, i32 9)
  store i32 %least, ptr %p
  br label %done
done:
  store volatile i32 0, ptr null
  ret void
}

; CHECK-LABEL: wide_choice:
; CHECK: sbcs
; CHECK-NOT: sbcs
; CHECK: bx lr
define i64 @wide_choice(i64 %a, i64 %b) {
  %least = call i64 @llvm.smin.i64(i64 %a, i64 %b)
  ret i64 %least
}

; CHECK-LABEL: carry_chain:
; CHECK: adds
; CHECK: adcs
; CHECK: adcs
; CHECK: adc r
define i128 @carry_chain(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}

; CHECK-LABEL: halfwords:
; CHECK: smlatb r0, r1, r0, r2
define i32 @halfwords(i16 %low, i32 %word, i32 %sum) {
  %a = sext i16 %low to i32
  %b = ashr i32 %word, 16
  %product = mul i32 %a, %b
  %r = add i32 %product, %sum
  ret i32 %r
}

; CHECK-LABEL: far_fields:
; CHECK: add [[NEAR:r[0-9]+]], r0, #8192
; CHECK-NEXT: ldr [[VALUE:r[0-9]+]], {{\[}}[[NEAR]], #8]
; CHECK-NEXT: str [[VALUE]], {{\[}}[[NEAR]], #808]
define void @far_fields(ptr %p) {
  %from = getelementptr i8, ptr %p, i32 8200
  %to = getelementptr i8, ptr %p, i32 9000
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 1}
