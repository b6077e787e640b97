; A statepoint calls a function whose struct result is too large for the return registers.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

; Right behaviour: the result comes back through a hidden pointer, as for a plain call.

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

%wide = type { i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 }

define %wide @make(i64 %x) noinline {
  call void @gc_collect()
  %a = insertvalue %wide zeroinitializer, i64 %x, 0
  %b = insertvalue %wide %a, i64 30, 9
  ret %wide %b
}

define i32 @main() gc "statepoint-example" {
  %p = call ptr addrspace(1) @gc_new(i32 7)
  %w = call %wide @make(i64 5)
  %first = extractvalue %wide %w, 0
  %last = extractvalue %wide %w, 9
  %v = load i32, ptr addrspace(1) %p
  %v64 = zext i32 %v to i64
  %s = add i64 %first, %last
  %sum = add i64 %s, %v64
  %ok = icmp eq i64 %sum, 42
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
