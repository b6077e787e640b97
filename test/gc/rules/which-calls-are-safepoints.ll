; A library call that belay introduces is never a safepoint, nor is a guaranteed tail call. A statepoint, or a call
; with deopt state, an ID or patch bytes, never becomes a sibling call.
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu --rewrite-statepoints -filetype=obj %s -o %t.o
; RUN: %belay --dump-maps %t.o | FileCheck %s
; RUN: llvm-objdump-22 -d --no-show-raw-insn %t.o | FileCheck %s --check-prefix=CODE

; CHECK: 4 records
; CHECK-NOT: library_calls
; CHECK-NOT: guaranteed
define void @library_calls(ptr addrspace(1) %cell, ptr %from, i64 %size, i128 %wide, double %real) gc "statepoint-example" {
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %cell, ptr %from, i64 %size, i1 false)
  %quotient = sdiv i128 1000, %wide
  store volatile i128 %quotient, ptr addrspace(1) %cell
  %remainder = frem double 5.0, %real
  store volatile double %remainder, ptr addrspace(1) %cell
  ret void
}

; CODE-LABEL: <guaranteed>:
; CODE: jmp
define void @guaranteed() gc "statepoint-example" {
  musttail call void @collect()
  ret void
}

; CHECK: explicit: frame size
; CODE-LABEL: <explicit>:
; CODE: call
define void @explicit() gc "statepoint-example" {
  %t = tail call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; CHECK: with_id: frame size
; CHECK-NEXT: id 0x7
; CODE-LABEL: <with_id>:
; CODE: call
define void @with_id() gc "statepoint-example" {
  tail call void @collect() "statepoint-id"="7"
  ret void
}

; CHECK: with_patch_bytes: frame size
; CODE-LABEL: <with_patch_bytes>:
; CODE-NOT: jmp
; CODE: ret
define void @with_patch_bytes() gc "statepoint-example" {
  tail call void @collect() "statepoint-num-patch-bytes"="8"
  ret void
}

; CHECK: with_deopt_state: frame size
; CHECK-NEXT: id 0xabcdef0f
; CHECK-NEXT: deopt 1
; CODE-LABEL: <with_deopt_state>:
; CODE: call
define void @with_deopt_state() {
  tail call void @collect() [ "deopt"(i32 1) ]
  ret void
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare void @llvm.memcpy.p1.p0.i64(ptr addrspace(1), ptr, i64, i1)

declare void @collect()
