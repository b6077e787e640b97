; List deopt and gc values as trailing arguments, where gc.relocate counts from the statepoint's first argument.
; RUN: %run-all %s
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o && llvm-readobj-22 --stackmap %t.o | FileCheck %s
; CHECK: 8 locations

@left = global i32 3
@right = global i32 40

define i32 @twice(i32 %n) noinline {
  %r = shl i32 %n, 1
  ret i32 %r
}

define i32 @work(i32 addrspace(1)* %a, i32 addrspace(1)* %b) noinline gc "statepoint-example" {
  %token = call i32 (i64, i32, i32 (i32)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_i32i32f(i64 0, i32 0, i32 (i32)* @twice, i32 1, i32 0, i32 50, i32 0, i32 1, i32 99, i32 addrspace(1)* %a, i32 addrspace(1)* %b)
  %n = call i32 @llvm.experimental.gc.result.i32(i32 %token)
  %a.moved = call i32 addrspace(1)* @llvm.experimental.gc.relocate.p1i32(i32 %token, i32 9, i32 9)
  %b.moved = call i32 addrspace(1)* @llvm.experimental.gc.relocate.p1i32(i32 %token, i32 10, i32 10)
  %x = load i32, i32 addrspace(1)* %a.moved
  %y = load i32, i32 addrspace(1)* %b.moved
  %difference = sub i32 %y, %x
  %r = add i32 %n, %difference
  ret i32 %r
}

define i32 @main() {
  %a = addrspacecast i32* @left to i32 addrspace(1)*
  %b = addrspacecast i32* @right to i32 addrspace(1)*
  %r = call i32 @work(i32 addrspace(1)* %a, i32 addrspace(1)* %b)
  %wrong = icmp ne i32 %r, 137
  %status = zext i1 %wrong to i32
  ret i32 %status
}

declare i32 @llvm.experimental.gc.statepoint.p0f_i32i32f(i64, i32, i32 (i32)*, i32, i32, ...)
declare i32 @llvm.experimental.gc.result.i32(i32)
declare i32 addrspace(1)* @llvm.experimental.gc.relocate.p1i32(i32, i32, i32)
