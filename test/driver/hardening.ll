; Attributes and options that ask for more careful code.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s
; RUN: %belay -mtriple=x86_64-linux-gnu -disable-tail-calls -trap-unreachable %s -o - | FileCheck %s --check-prefix=OPTIONS
; RUN: %run-all %s
; RUN: %run-all -tailcallopt -stackrealign %s

@__own_guard = global i64 12345
declare void @abort() noreturn

; CHECK-LABEL: scrubbed:
; CHECK-DAG: xorl %edi, %edi
; CHECK-DAG: xorl %r11d, %r11d
; CHECK-DAG: xorps %xmm15, %xmm15
; CHECK: ret
define i32 @scrubbed(i32 %a, double %b) "zero-call-used-regs"="used" {
  %whole = fptosi double %b to i32
  %difference = sub i32 %a, %whole
  ret i32 %difference
}

; CHECK-LABEL: copies:
; CHECK-NOT: xmm
; CHECK: ret
define void @copies(ptr %to, ptr %from) noimplicitfloat {
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 32, i1 false)
  ret void
}

; CHECK-LABEL: guarded:
; CHECK: andq $-16, %rsp
; CHECK: __own_guard
; CHECK: __stack_chk_fail
define void @guarded() ssp "stack-protector-buffer-size"="4" "stackrealign" {
  %buffer = alloca [4 x i8]
  store volatile i8 0, ptr %buffer
  ret void
}

; CHECK-LABEL: traps:
; CHECK: callq abort
define void @traps() {
  call void @llvm.trap() "trap-func-name"="abort"
  unreachable
}

; OPTIONS-LABEL: dies:
; OPTIONS-COUNT-2: ud2
define void @dies(i1 %which, ptr %note) {
  br i1 %which, label %one, label %other
one:
  call void @abort()
  unreachable
other:
  store volatile i8 0, ptr %note
  call void @abort()
  store volatile i8 1, ptr %note
  unreachable
}

; CHECK-LABEL: main:
; CHECK: jmp scrubbed
; OPTIONS-LABEL: main:
; OPTIONS: callq scrubbed
define i32 @main() {
  call void @guarded()
  %zero = tail call i32 @scrubbed(i32 3, double 3.5)
  ret i32 %zero
}

; The callee takes more arguments than came in, so only -tailcallopt makes this a jump.
; RUN: %belay -mtriple=x86_64-linux-gnu -tailcallopt %s -o - | FileCheck %s --check-prefix=GUARANTEED
; CHECK-LABEL: grows:
; CHECK: callq wide
; GUARANTEED-LABEL: grows:
; GUARANTEED: jmp wide
define fastcc void @grows() {
  tail call fastcc void @wide([12 x i32] zeroinitializer)
  ret void
}

define fastcc void @wide([12 x i32] %unused) {
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"stack-protector-guard", !"global"}
!1 = !{i32 1, !"stack-protector-guard-symbol", !"__own_guard"}
