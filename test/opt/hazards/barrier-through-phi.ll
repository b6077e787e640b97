; No allocation is delayed into a stretch where a barrier has been left out.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @f(
; CHECK: %o = phi
; CHECK-NOT: @new

@g = global ptr addrspace(1) null
@p = global ptr null
@h = global ptr addrspace(1) null

declare ptr @calloc(i64, i64)

define ptr addrspace(1) @new(i64 %n, i64 %h) noinline "gc-allocator" gc "statepoint-example" {
  %p = call ptr @calloc(i64 %n, i64 1)
  store i64 %h, ptr %p, align 8
  %r = addrspacecast ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

declare void @barrier(ptr addrspace(1), ptr addrspace(1)) "gc-barrier" "gc-leaf-function"

define i64 @f(i1 %c, i1 %d, ptr addrspace(1) %v, i64 %n) noinline gc "statepoint-example" {
e:
  %x = call ptr addrspace(1) @new(i64 16, i64 3)
  %xf = getelementptr i8, ptr addrspace(1) %x, i64 8
  store i64 %n, ptr addrspace(1) %xf, align 8
  br i1 %c, label %l, label %r

l:
  %p = call ptr addrspace(1) @new(i64 16, i64 1)
  store volatile ptr addrspace(1) %p, ptr @h, align 8
  br label %a

r:
  %q = call ptr addrspace(1) @new(i64 24, i64 2)
  store volatile ptr addrspace(1) %q, ptr @p, align 8
  br label %a

a:
  %o = phi ptr addrspace(1) [ %p, %l ], [ %q, %r ]
  br i1 %d, label %b, label %out, !prof !0

b:
  store volatile ptr addrspace(1) %x, ptr @g, align 8
  br label %out

out:
  %f = getelementptr i8, ptr addrspace(1) %o, i64 8
  store ptr addrspace(1) %v, ptr addrspace(1) %f, align 8
  call void @barrier(ptr addrspace(1) %o, ptr addrspace(1) %v)
  %w = load i64, ptr addrspace(1) %xf, align 8
  ret i64 %w
}

!0 = !{!"branch_weights", i32 1, i32 1000}
