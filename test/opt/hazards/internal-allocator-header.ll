; An allocator that is always given one header may be given another when it is delayed.
; RUN: %belay --optimize --verify-each --run %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

@g = global ptr addrspace(1) null
@h = global ptr addrspace(1) null
@zero = global i64 0
@total = global i64 0

declare ptr @calloc(i64, i64)

define internal ptr addrspace(1) @new(i64 %n, i64 %h) noinline "gc-allocator"="contiguous" gc "statepoint-example" {
  %p = call ptr @calloc(i64 %n, i64 1)
  %t = load volatile i64, ptr @total, align 8
  %u = add i64 %t, %n
  store volatile i64 %u, ptr @total, align 8
  store i64 %h, ptr %p, align 8
  %r = addrspacecast ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %r
}

define i32 @main() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new(i64 16, i64 1)
  store i64 7, ptr addrspace(1) %a, align 8
  %z = load volatile i64, ptr @zero, align 8
  %k = icmp eq i64 %z, 0
  br i1 %k, label %e, label %n

e:
  store volatile ptr addrspace(1) %a, ptr @g, align 8
  %b = load volatile ptr addrspace(1), ptr @g, align 8
  %t = load volatile i64, ptr addrspace(1) %b, align 8
  %c = icmp ne i64 %t, 7
  %r = zext i1 %c to i32
  ret i32 %r

n:
  ret i32 0
}
