; RUN: %belay -O2 -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: llvm-readelf -r -x .note.gc %t.o | FileCheck %s
; RUN: sed 's/%%root = alloca ptr/&, align 64/' %s | not %belay -mtriple=x86_64-linux-gnu - 2>&1 | FileCheck %s --check-prefix=VARIES

; One call; a frame of one word, two stack arguments, and a root at the stack pointer.
; CHECK: .rela.note.gc
; CHECK: 0000000000000002 {{.*}} R_X86_64_32
; CHECK: 0x00000000 01000000 00000100 02000100 0000
; VARIES: error: a frame table cannot describe a frame whose size varies

declare void @llvm.gcroot(ptr, ptr)
declare void @collect()

define void @f(i64, i64, i64, i64, i64, i64, i64, i64) gc "erlang" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  call void @collect()
  ret void
}
