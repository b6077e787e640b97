; A gc function is rewritten with no option, unless its author has chosen the safepoints by writing statepoints.
; RUN: %run-all %s %moving-gc
; DEFINE: %{ids} = %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; DEFINE: %{read} = llvm-readobj --stackmap %t.o | FileCheck %s --implicit-check-not='Record ID'
; RUN: %{ids} 2>&1 | count 0
; RUN: %{read} --check-prefixes=PLAIN,EXPLICIT
; RUN: %{ids} --rewrite-statepoints && %{read} --check-prefixes=PLAIN,BESIDE,EXPLICIT
; RUN: %{ids} --rewrite-statepoints=false && %{read} --check-prefixes=EXPLICIT

; Printed IR means the same without rewriting, so that takes the option.
; RUN: %belay --emit=llvm %s | FileCheck %s --check-prefix=PRINTED
; PRINTED-LABEL: define i32 @main
; PRINTED: call void @gc_collect()

; PLAIN: Record ID: 1,
; BESIDE: Record ID: 2,
; EXPLICIT: Record ID: 3,

declare ptr addrspace(1) @gc_new(i32) "gc-leaf-function"
declare void @gc_collect()
declare i32 @getpid()

define i32 @main() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @gc_new(i32 42)
  call void @gc_collect() "statepoint-id"="1"
  %word = load i32, ptr addrspace(1) %cell
  %status = sub i32 %word, 42
  ret i32 %status
}

define void @explicit() gc "statepoint-example" {
  call i32 @getpid() "statepoint-id"="2"
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 3, i32 0, ptr elementtype(void ()) @gc_collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}
