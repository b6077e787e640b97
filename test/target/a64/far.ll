; Branches past the reach of their short forms, and a frame past that of any offset.
; RUN: %run-a64 %s
; RUN: %belay -O2 -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: far:
; CHECK:       tb{{n?}}z x0, #3, .+8
; CHECK:       {{b\.[a-z]+}} .+8
define i64 @far(i64 %x) noinline {
entry:
  %bit = and i64 %x, 8
  %is_set = icmp ne i64 %bit, 0
  br i1 %is_set, label %end, label %second, !prof !0
second:
  %is_large = icmp ugt i64 %x, 100
  br i1 %is_large, label %other_end, label %padding, !prof !0
padding:
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 1, i32 1048576, ptr null, i32 0)
  ret i64 1
end:
  %doubled = shl i64 %x, 1
  ret i64 %doubled
other_end:
  ret i64 3
}

define i64 @large_frame(i64 %index) noinline {
  %near = alloca [40000 x i8]
  %array = alloca [300000 x i64]
  %last = getelementptr [300000 x i64], ptr %array, i64 0, i64 299999
  %odd = getelementptr i8, ptr %near, i64 39001
  store volatile i64 40, ptr %last
  store volatile i32 2, ptr %odd, align 1
  %chosen = getelementptr i64, ptr %array, i64 %index
  %first = load volatile i64, ptr %chosen
  %second = load volatile i32, ptr %odd, align 1
  %wide = zext i32 %second to i64
  %sum = add i64 %first, %wide
  ret i64 %sum
}

define i32 @main() {
  %a = call i64 @far(i64 8)
  %b = call i64 @far(i64 128)
  %c = call i64 @far(i64 1)
  %d = call i64 @large_frame(i64 299999)
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  %sum = add i64 %abc, %d
  %is_wrong = icmp ne i64 %sum, 62
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}

!0 = !{!"branch_weights", i32 1, i32 1000}
