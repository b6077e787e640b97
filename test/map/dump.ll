; --dump-maps names each target's registers, and refuses what it cannot read.
; RUN: dump() { %belay --rewrite-statepoints --gc-map=both -max-registers-for-gc-values=$2 -mtriple=$1 -filetype=obj \
; RUN:   %s -o %t.o && %belay --dump-maps %t.o; }
; RUN: dump aarch64-linux-gnu 1 | FileCheck %s -DREGISTER=x -DSP=sp
; RUN: dump armv7-linux-gnueabihf 1 | FileCheck %s -DREGISTER=r -DSP=sp
; RUN: dump x86_64-linux-gnu 1 | FileCheck %s -DREGISTER=r -DSP=rsp

; CHECK: .llvm_stackmaps: version 3, 1 record,
; CHECK-NEXT: {{^}}odd\0Aname: frame size
; CHECK-NEXT: +0x[[OFFSET:[0-9a-f]+]]: statepoint, id 0xabcdef00
; CHECK-DAG: root [[REGISTER]]
; CHECK-DAG: root [[[SP]]+
; CHECK: .belay_gcmap: version 1, 1 record,
; CHECK-NEXT: {{^}}odd\0Aname: top at [[SP]]+{{[0-9]+}}, return address at top-
; CHECK-NEXT: +0x[[OFFSET]]: statepoint, id 0xabcdef00
; CHECK-NEXT: root [[REGISTER]]
; CHECK-NEXT: root [[[SP]]+
define void @"odd\0Aname"(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  call void @collect()
  store ptr addrspace(1) %a, ptr addrspace(1) %b
  ret void
}

; RUN: not %belay --dump-maps %s 2>&1 | FileCheck %s --check-prefix=TEXT
; TEXT: error: not an object, executable or library
; RUN: head -c 300 %t.o > %t.short.o && not %belay --dump-maps %t.short.o 2>&1 | FileCheck %s --check-prefix=SHORT
; SHORT: error: the ELF file is damaged or cut short
; RUN: echo | %belay -filetype=obj - -o %t.empty.o && %belay --dump-maps %t.empty.o | grep -x 'no maps'

declare void @collect()
