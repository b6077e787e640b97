; References of 32 bits are roots: in slots and registers, in aggregates and allocas, in deopt state, and across an
; explicit statepoint. Every cell moves at every call.
; DEFINE: %{run} = %s %S/Inputs/narrow.c %runtime
; RUN: %run-x64 %{run}
; RUN: %run-a64 %{run}
; RUN: %run-x64 --gc-map=compact %{run}
; RUN: %run-a64 --gc-map=compact %{run}
; RUN: %run-x64 --optimize --gc-map=compact %{run}
; RUN: %python %S/Inputs/many_narrow.py > %t.ll && %run-x64 --gc-map=compact %t.ll %{run}
; RUN: not %run-x64 --gc-map=compact %{run} -- wide-only 2>&1 | FileCheck %s --check-prefix=WIDE
; WIDE: one has 32 bits, and needs belay_visit_mixed_roots

; RUN: %belay -mtriple=x86_64-linux-gnu --gc-map=both -filetype=obj %s -o %t.o && %belay --dump-maps %t.o | FileCheck %s
; CHECK:     .llvm_stackmaps
; CHECK:     root [rsp+{{[0-9]+}}], size 4
; CHECK:     .belay_gcmap: version 3
; CHECK:     root [rsp+{{[0-9]+}}], size 4

; RUN: sed 's/alloca %%Pair ; hidden/alloca [4 x i32]/' %s | not %belay -mtriple=x86_64-linux-gnu 2>&1 \
; RUN:   | FileCheck %s --check-prefix=HIDDEN
; HIDDEN: error: this alloca holds references, but not always in the same places

target datalayout = "e-p3:32:32-i64:64-n8:16:32:64-S128-ni:1:3"

%Pair = type { i32, ptr addrspace(3), ptr addrspace(1) }

@heap = external global [0 x i32]

declare ptr addrspace(3) @new_narrow(i32)
declare ptr addrspace(1) @new_wide(i32)
declare i32 @read_deopt_cell()
declare void @collect_with(ptr)

; A narrow reference is an index in the heap.
define internal i32 @value_of(ptr addrspace(3) %narrow) alwaysinline "gc-leaf-function" {
  %index = ptrtoint ptr addrspace(3) %narrow to i32
  %address = getelementptr i32, ptr @heap, i32 %index
  %value = load i32, ptr %address
  ret i32 %value
}

define i32 @in_values(i1 %which) gc "statepoint-example" {
  %a = call ptr addrspace(3) @new_narrow(i32 1)
  %w = call ptr addrspace(1) @new_wide(i32 20)
  %b = call ptr addrspace(3) @new_narrow(i32 300)
  %vector = insertelement <2 x ptr addrspace(3)> zeroinitializer, ptr addrspace(3) %b, i32 1
  %pair = insertvalue %Pair zeroinitializer, ptr addrspace(3) %a, 1
  %c = call ptr addrspace(3) @new_narrow(i32 4000)
  %chosen = select i1 %which, ptr addrspace(3) %c, ptr addrspace(3) null
  %only_deopt = call ptr addrspace(3) @new_narrow(i32 50000)
  %seen = call i32 @read_deopt_cell() [ "deopt"(ptr addrspace(3) %only_deopt) ]
  %a.again = extractvalue %Pair %pair, 1
  %b.again = extractelement <2 x ptr addrspace(3)> %vector, i32 1
  %x = call i32 @value_of(ptr addrspace(3) %a.again)
  %y = load i32, ptr addrspace(1) %w
  %z = call i32 @value_of(ptr addrspace(3) %b.again)
  %t = call i32 @value_of(ptr addrspace(3) %chosen)
  %xy = add i32 %x, %y
  %zt = add i32 %z, %t
  %most = add i32 %xy, %zt
  %sum = add i32 %most, %seen
  ret i32 %sum
}

define i32 @in_allocas() gc "statepoint-example" {
  %promoted = alloca ptr addrspace(3)
  %pair = alloca %Pair ; hidden
  %copy = alloca %Pair
  %a = call ptr addrspace(3) @new_narrow(i32 1)
  store ptr addrspace(3) %a, ptr %promoted
  store i32 20, ptr %pair
  %field = getelementptr i8, ptr %pair, i32 4
  %b = call ptr addrspace(3) @new_narrow(i32 300)
  store ptr addrspace(3) %b, ptr %field
  call void @collect_with(ptr %pair)
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %pair, i32 16, i1 false)
  call void @collect_with(ptr null)
  %a.again = load ptr addrspace(3), ptr %promoted
  %copied = getelementptr i8, ptr %copy, i32 4
  %b.again = load ptr addrspace(3), ptr %copied
  %x = call i32 @value_of(ptr addrspace(3) %a.again)
  %y = load i32, ptr %copy
  %z = call i32 @value_of(ptr addrspace(3) %b.again)
  %xy = add i32 %x, %y
  %sum = add i32 %xy, %z
  ret i32 %sum
}

define i32 @across_statepoint(ptr addrspace(3) %cell) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0,
      ptr elementtype(void (ptr)) @collect_with, i32 1, i32 0, ptr null, i32 0, i32 0) [ "gc-live"(ptr addrspace(3) %cell) ]
  %moved = call ptr addrspace(3) @llvm.experimental.gc.relocate.p3(token %token, i32 0, i32 0)
  %value = call i32 @value_of(ptr addrspace(3) %moved)
  ret i32 %value
}
