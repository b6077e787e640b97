; An element-wise atomic memcpy that may hit a safepoint has a constant expression as its source reference.
; RUN: %belay --rewrite-statepoints -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay --rewrite-statepoints -mtriple=aarch64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay --rewrite-statepoints -mtriple=armv7-linux-gnueabihf -filetype=obj %s -o %t.o

; Right behaviour: a constant is its own base and the function compiles.

declare void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i32)

define void @f(ptr addrspace(1) %to, i32 %bytes) gc "statepoint-example" {
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 4 getelementptr (i8, ptr addrspace(1) null, i32 24), i32 %bytes, i32 4) [ "deopt"() ]
  ret void
}
