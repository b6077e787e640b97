; gcc calls a function with the vector convention, which preserves q8 to q23. Its symbols are marked for the loader.
; RUN: %run-a64 %s %S/../neon/Inputs/vector-pcs.c
; RUN: %same-text-a64 %s
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=obj %s -o - | llvm-readelf-22 -s - | grep VARIANT_PCS | FileCheck %s
; CHECK-NOT: plain
; CHECK-DAG: callee
; CHECK-DAG: UND elsewhere
; CHECK-DAG: alias
; CHECK-NOT: plain

@alias = alias void (), ptr @callee
@address = global ptr @elsewhere
declare extern_weak aarch64_vector_pcs void @elsewhere()
declare void @plain()
declare i32 @check()
define aarch64_vector_pcs void @callee() {
  call void @plain()
  ret void
}
define i32 @main() {
  %r = call i32 @check()
  ret i32 %r
}
