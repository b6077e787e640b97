; A pointer that is declared a base outlives the base of the derived pointer that it equals.
; RUN: %belay --check -filetype=null %s
; RUN: %belay --check --optimize -filetype=null %s

declare void @collect()

define ptr addrspace(1) @f(ptr addrspace(1) %object, i64 %offset) gc "statepoint-example" {
  %derived = getelementptr i8, ptr addrspace(1) %object, i64 %offset
  call void @collect()
  %start = getelementptr i8, ptr addrspace(1) %derived, i64 0, !is_base_value !{}
  call void @collect()
  ret ptr addrspace(1) %start
}
