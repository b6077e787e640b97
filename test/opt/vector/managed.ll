; Loops over managed arrays keep a poll for each group of trips, and the collector may move the arrays at any of them.
; RUN: %run-all --optimize --verify-each --place-safepoints %s %moving-gc
; RUN: %belay --optimize --place-safepoints -mtriple=x86_64-linux-gnu --remarks=vectorize,unroll %s -o %t 2>&1 | FileCheck %s
; CHECK-DAG: in 'add': vectorized: {{.*}} overlap checks 1
; CHECK-DAG: in 'hash': unrolled by

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define private void @gc.safepoint_poll() {
  call void @gc_collect()
  ret void
}

define void @add(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 %n) noinline gc "statepoint-example" {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %source = getelementptr inbounds i32, ptr addrspace(1) %from, i32 %i
  %target = getelementptr inbounds i32, ptr addrspace(1) %to, i32 %i
  %a = load i32, ptr addrspace(1) %source
  %b = load i32, ptr addrspace(1) %target
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %target
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

define i32 @hash(ptr addrspace(1) %array, i32 %n) noinline gc "statepoint-example" {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %hash = phi i32 [ 0, %entry ], [ %mixed, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr inbounds i32, ptr addrspace(1) %array, i32 %i
  %element = load i32, ptr addrspace(1) %at
  %doubled = shl i32 %hash, 1
  %mixed = add i32 %doubled, %element
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %hash
}

; The sum of (110 + 2i) * 2^(14 - i), for i below 15.
define i32 @main() gc "statepoint-example" {
  %to = call ptr addrspace(1) @gc_new(i32 10)
  %from = call ptr addrspace(1) @gc_new(i32 100)
  call void @add(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 15)
  %hash = call i32 @hash(ptr addrspace(1) %to, i32 15)
  %wrong = icmp ne i32 %hash, 3669874
  %status = zext i1 %wrong to i32
  ret i32 %status
}
