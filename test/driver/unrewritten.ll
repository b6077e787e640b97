; RUN: %belay -filetype=null %s 2>&1 | FileCheck %s
; RUN: %belay -filetype=null --rewrite-statepoints %s 2>&1 | count 0

declare void @collect()

define ptr addrspace(1) @keep(ptr addrspace(1) %object) gc "statepoint-example" {
  ; CHECK: unrewritten.ll:[[#@LINE+2]]:3: warning: this call in the gc function 'keep' is no safepoint
  ; CHECK: note: --rewrite-statepoints
  call void @collect()
  ret ptr addrspace(1) %object
}
