; Profiling hooks and patchable entries.
; RUN: %run-all %s | FileCheck %s
; RUN: %same-text %s
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 -d %t.o | FileCheck %s --check-prefix=NOPS
; RUN: llvm-readelf-22 -r %t.o | FileCheck %s --check-prefix=LIST

; CHECK: enter
; CHECK-NEXT: body
; CHECK-NEXT: exit
; NOPS: nop
; NOPS-EMPTY:
; NOPS-NEXT: <patchable>:
; NOPS-COUNT-2: nop
; NOPS-NEXT: mov
; LIST: '.rela__patchable_function_entries'
; LIST: R_AARCH64_ABS64 {{.*}} .text + 0

@enter = private constant [6 x i8] c"enter\00"
@body = private constant [5 x i8] c"body\00"
@leave = private constant [5 x i8] c"exit\00"
declare i32 @puts(ptr)

define i32 @patchable() "patchable-function-entry"="2" "patchable-function-prefix"="1" {
  ret i32 0
}

define void @__cyg_profile_func_enter(ptr %function, ptr %caller) {
  %is_main = icmp eq ptr %function, @main
  %text = select i1 %is_main, ptr @enter, ptr @body
  call i32 @puts(ptr %text)
  ret void
}

define void @__cyg_profile_func_exit(ptr %function, ptr %caller) {
  call i32 @puts(ptr @leave)
  ret void
}

define i32 @main() "instrument-function-entry-inlined"="__cyg_profile_func_enter" "instrument-function-exit-inlined"="__cyg_profile_func_exit" {
  call i32 @puts(ptr @body)
  %status = call i32 @patchable()
  ret i32 %status
}
