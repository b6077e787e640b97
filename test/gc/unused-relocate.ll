; List a reference as live and never use its relocation; no reload should be spent on it.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=armv7-linux-gnueabihf -filetype=obj %s -o %t.o
; RUN: %belay -mtriple=x86_64-linux-gnu -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=probe %t.o | grep -E '^ +[0-9a-f]+:' > %t.code
; RUN: test $(grep -cvE 'nop|int3' %t.code) -le 5

declare zeroext i1 @flag()

define i1 @probe(ptr addrspace(1) %object) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i1 ()) @flag, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object) ]
  %unused = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %result = call zeroext i1 @llvm.experimental.gc.result.i1(token %token)
  ret i1 %result
}

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare i1 @llvm.experimental.gc.result.i1(token)
