; A pointer that is not as wide as the target's is loaded, stored and passed at its own width.
; RUN: %run-x64 %s
; RUN: %run-a64 %s

target datalayout = "e-p3:32:32-p4:16:16-i64:64-i128:128-n8:16:32:64-S128"

@words = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8], align 16
@copies = global [8 x i32] zeroinitializer, align 16
@wanted = constant [8 x i32] [i32 1, i32 0, i32 3, i32 0, i32 0, i32 0, i32 0, i32 0]

declare i32 @memcmp(ptr, ptr, i64)

define void @put(ptr addrspace(3) %a, ptr addrspace(4) %b) noinline {
  store ptr addrspace(4) %b, ptr getelementptr (i32, ptr @copies, i32 2)
  store ptr addrspace(3) %a, ptr @copies
  ret void
}

define i32 @main() {
  %a = load ptr addrspace(3), ptr @words
  %b = load ptr addrspace(4), ptr getelementptr (i32, ptr @words, i32 2)
  call void @put(ptr addrspace(3) %a, ptr addrspace(4) %b)
  %differs = call i32 @memcmp(ptr @copies, ptr @wanted, i64 32)
  ret i32 %differs
}
