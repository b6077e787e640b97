; A value whose relocate is unused is reported. One with no relocate is left out; references in deopt state and listed
; allocas are reported all the same. Each live location appears once, each base gets a pair of its own after those
; that depend on it, and a pair is never Direct.
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay --dump-maps %t.o | FileCheck %s

; CHECK-LABEL: unused_relocate:
; CHECK-NEXT: id 0x1
; CHECK-NEXT: root [rsp
define void @unused_relocate(ptr addrspace(1) %cell) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  ret void
}

; CHECK-NEXT: no_relocate:
; CHECK-NEXT: id 0x2
define void @no_relocate(ptr addrspace(1) %cell) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 2, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell) ]
  ret void
}

; CHECK-NEXT: deopt_state_and_alloca:
; CHECK-NEXT: id 0x3
; CHECK-NEXT: deopt [[SLOT:\[rsp\+[0-9]+\]]], size 8
; CHECK-NEXT: root [[SLOT]]
; CHECK-NEXT: object at rsp+
define void @deopt_state_and_alloca(ptr addrspace(1) %cell) gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 3, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "deopt"(ptr addrspace(1) %cell), "gc-live"(ptr %local) ]
  ret void
}

; CHECK-NEXT: listed_twice:
; CHECK-NEXT: id 0x4
; CHECK-NEXT: root [rsp
define i1 @listed_twice(ptr addrspace(1) %cell) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 4, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell, ptr addrspace(1) %cell) ]
  %first = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  %second = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 1, i32 1)
  %third = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  store volatile ptr addrspace(1) %second, ptr addrspace(1) %first
  %same = icmp eq ptr addrspace(1) %first, %third
  ret i1 %same
}

; CHECK-NEXT: base_comes_last:
; CHECK-NEXT: id 0x5
; CHECK-NEXT: root {{.*}}, derived from [[BASE:\[rsp\+[0-9]+\]]]
; CHECK-NEXT: root {{.*}}, derived from [[BASE]]
; CHECK-NEXT: root [[BASE]]{{$}}
define void @base_comes_last(ptr addrspace(1) %base, ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 5, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %base, ptr addrspace(1) %a, ptr addrspace(1) %b) ]
  %a.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  %b.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 2)
  store ptr addrspace(1) %a.moved, ptr addrspace(1) %b.moved
  ret void
}

; CHECK-NEXT: stack_object:
; CHECK-NEXT: id 0x6
; CHECK-NOT: root rsp
; CHECK-NOT: object at
define void @stack_object() gc "statepoint-example" {
  %object = alloca i64
  %cell = addrspacecast ptr %object to ptr addrspace(1)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 6, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(ptr addrspace(1) %cell) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  store volatile i64 1, ptr addrspace(1) %moved
  ret void
}

; A result is no root of its own call, and an argument that dies there is none either.
; CHECK-LABEL: result_and_argument:
; CHECK-NEXT: id 0x7
; CHECK-NOT: root
define ptr addrspace(1) @result_and_argument(ptr %callee, ptr addrspace(1) %cell) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 7, i32 0, ptr elementtype(ptr addrspace(1) (ptr addrspace(1))) %callee, i32 1, i32 0,
      ptr addrspace(1) %cell, i32 0, i32 0)
  %result = call ptr addrspace(1) @llvm.experimental.gc.result.p1(token %t)
  ret ptr addrspace(1) %result
}

; A function that has no collector has no references, whatever their address space.
; CHECK-LABEL: no_collector:
; CHECK-NEXT: id 0xabcdef0f
; CHECK-NEXT: deopt
; CHECK-NOT: root
define i8 @no_collector(ptr addrspace(1) %cell) {
  %field = getelementptr i8, ptr addrspace(1) %cell, i32 16
  call void @collect() [ "deopt"(ptr addrspace(1) %cell) ]
  %byte = load i8, ptr addrspace(1) %field
  ret i8 %byte
}

declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare ptr addrspace(1) @llvm.experimental.gc.result.p1(token)
