; A callee may overwrite the code of a closure whose reference is tagged.
; RUN: %belay --optimize --verify-each --run %s

declare ptr @calloc(i64, i64)

define ptr addrspace(1) @new(i64 %n, i64 %h) noinline "gc-allocator" gc "statepoint-example" {
  %p = call ptr @calloc(i64 %n, i64 1)
  store i64 %h, ptr %p, align 8
  %r = addrspacecast ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

define internal i32 @second(ptr addrspace(1) %o) noinline gc "statepoint-example" {
  ret i32 0
}

define internal i32 @first(ptr addrspace(1) %o) noinline gc "statepoint-example" {
  store ptr @second, ptr addrspace(1) %o, align 8
  ret i32 1
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new(i64 16, i64 1)
  %o = getelementptr i8, ptr addrspace(1) %a, i64 8, !is_base_value !0
  store ptr @first, ptr addrspace(1) %o, align 8
  %x = call i32 @first(ptr addrspace(1) %o)
  %c = load ptr, ptr addrspace(1) %o, align 8
  %r = call i32 %c(ptr addrspace(1) %o)
  ret i32 %r
}

!0 = !{}
