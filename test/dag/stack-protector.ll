; Running past a buffer is caught on return, and nothing else is.
; RUN: %run-all %s | FileCheck %s
; RUN: %belay --emit=dag %s | FileCheck %s --check-prefix=DAG

; CHECK:      within
; CHECK-NEXT: caught
; CHECK-NOT:  {{.}}

@within = private constant [7 x i8] c"within\00"
@caught = private constant [7 x i8] c"caught\00"
declare i32 @puts(ptr)
declare void @exit(i32)

define void @__stack_chk_fail() {
  call i32 @puts(ptr @caught)
  call void @exit(i32 0)
  unreachable
}

; DAG-LABEL: dag @fill
; DAG: call @__stack_chk_fail
define void @fill(i32 %count) ssp noinline {
  %buffer = alloca [16 x i8]
  call void @llvm.memset.p0.i32(ptr %buffer, i8 65, i32 %count, i1 true)
  ret void
}

; DAG-LABEL: dag @no_buffer
; DAG-NOT: __stack_chk_fail
; DAG: return
define void @no_buffer() ssp {
  %number = alloca i32
  store volatile i32 1, ptr %number
  ret void
}

define i32 @main() {
  call void @fill(i32 16)
  call i32 @puts(ptr @within)
  call void @fill(i32 18)
  ret i32 1
}
