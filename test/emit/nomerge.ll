; Tails are merged, but not those with a call or a trap that is to keep its own address.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,X64
; RUN: %belay -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64
; RUN: %same-text %s

declare void @panic() noreturn
declare void @marked_panic() noreturn nomerge

; CHECK-LABEL: unmarked:
; CHECK: panic
; CHECK-NOT: panic
define void @unmarked(i32 %which) {
  switch i32 %which, label %fine [ i32 1, label %a  i32 9, label %b ]
a:
  call void @panic()
  unreachable
b:
  call void @panic()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: one_call_marked:
; CHECK-COUNT-2: panic
define void @one_call_marked(i32 %which) {
  switch i32 %which, label %fine [ i32 1, label %a  i32 9, label %b ]
a:
  call void @panic()
  unreachable
b:
  call void @panic() nomerge
  unreachable
fine:
  ret void
}

; CHECK-LABEL: callee_marked:
; CHECK-COUNT-2: marked_panic
define void @callee_marked(i32 %which) {
  switch i32 %which, label %fine [ i32 1, label %a  i32 9, label %b ]
a:
  call void @marked_panic()
  unreachable
b:
  call void @marked_panic()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: marked_traps:
; X64-COUNT-2: .byte {{0x67,.*0x40,.*0x0?7$}}
; A64-COUNT-2: brk #0x5507
define void @marked_traps(i32 %which) {
  switch i32 %which, label %fine [ i32 1, label %a  i32 9, label %b ]
a:
  call void @llvm.ubsantrap(i8 7) nomerge
  unreachable
b:
  call void @llvm.ubsantrap(i8 7) nomerge
  unreachable
fine:
  ret void
}

; A crash handler reads the kind from the instruction.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -filetype=obj -o - | llvm-objdump-22 -d - | FileCheck %s --check-prefix=KINDS
; CHECK-LABEL: kinds:
; A64-DAG: brk #0x5500
; A64-DAG: brk #0x5515
; A64-DAG: brk #0x55c8
; KINDS-LABEL: <kinds>:
; KINDS-DAG: 67 0f b9 00 {{.*}}ud1
; KINDS-DAG: 67 0f b9 40 15 {{.*}}ud1
; KINDS-DAG: 67 0f b9 80 c8 00 00 00 {{.*}}ud1
define void @kinds(i32 %which) {
  switch i32 %which, label %c [ i32 1, label %a  i32 9, label %b ]
a:
  call void @llvm.ubsantrap(i8 0)
  unreachable
b:
  call void @llvm.ubsantrap(i8 21)
  unreachable
c:
  call void @llvm.ubsantrap(i8 200)
  unreachable
}
