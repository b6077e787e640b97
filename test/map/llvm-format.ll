; LLVM's own reader agrees with ours. Functions share one pool of constants, and those with no record are left out.
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay --dump-maps %t.o | FileCheck %s
; RUN: llvm-readobj-22 --stackmap %t.o | FileCheck %s --check-prefix=LLVM
; RUN: llvm-readelf-22 -S -s %t.o | FileCheck %s --check-prefix=ELF

; LLVM: Num Functions: 2
; LLVM-NEXT: stack size: 8, callsite record count: 1
; LLVM-NEXT: stack size: 18446744073709551615, callsite record count: 2
; LLVM-NEXT: Num Constants: 2
; LLVM-NEXT: #1: 2147483648
; LLVM-NEXT: #2: 4278124286
; LLVM-NEXT: Num Records: 3

; ELF: .llvm_stackmaps PROGBITS {{.*}} WAR 0 0 8
; ELF: LOCAL DEFAULT {{.*}} __LLVM_StackMaps

; CHECK: .llvm_stackmaps: version 3, 3 records
; CHECK-NEXT: first: frame size 8
; CHECK-NEXT: statepoint, id 0x1
; CHECK-NEXT: deopt -2147483648
; CHECK-NEXT: deopt 2147483648
; CHECK-NEXT: root 0
; LLVM: Record ID: 1
; LLVM-NEXT: 7 locations
; LLVM-NEXT: Constant 0
; LLVM-NEXT: Constant 0
; LLVM-NEXT: Constant 2
; LLVM-NEXT: Constant 2147483648, size: 8
; LLVM-NEXT: ConstantIndex #0 (2147483648)
define void @first() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 1, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "deopt"(i32 -2147483648, i64 2147483648), "gc-live"(ptr addrspace(1) null) ]
  %null = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  ret void
}

define void @no_record() gc "statepoint-example" {
  ret void
}

; CHECK-NEXT: second: frame size unknown
; CHECK-NEXT: statepoint, id 0x2
; CHECK-NEXT: deopt 4278124286
; CHECK-NEXT: deopt 2147483648
; CHECK-NEXT: record, id 0x3
; CHECK-NEXT: value {{.*}}, size 8
; LLVM: Record ID: 2
; LLVM: ConstantIndex #1 (4278124286)
; LLVM-NEXT: ConstantIndex #0 (2147483648)
; LLVM: Record ID: 3
; LLVM-NEXT: 1 locations
define void @second(i64 %size) gc "statepoint-example" {
  %area = alloca i8, i64 %size
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
      i64 2, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "deopt"(i32 undef, i64 2147483648) ]
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 3, i32 0, ptr %area)
  ret void
}

declare void @llvm.experimental.stackmap(i64, i32, ...)

declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
