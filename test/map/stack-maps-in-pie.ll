; A program with stack maps is linked as a position-independent executable.
; RUN: %run-all --rewrite-statepoints %s %S/Inputs/no-text-relocations.c

; Right behaviour: the maps work and need no text relocation (a writable or RELRO
; section will do).

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

declare i32 @has_text_relocations()

define i32 @main() gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 42)
  call void @gc_collect()
  %bad = call i32 @has_text_relocations()
  %v = load i32, ptr addrspace(1) %p
  %sum = add i32 %v, %bad
  %ok = icmp eq i32 %sum, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
