; Both kinds of map outlast dead-stripping, and a dead function takes its compact one with it.
; RUN: for arch in arm64 x86_64; do for map in llvm compact; do \
; RUN:   %belay -mtriple=$arch-apple-macos13 --gc-map=$map -filetype=obj %s -o %t.o && \
; RUN:   %belay --dump-maps %t.o | FileCheck %s --check-prefixes=CHECK,WHOLE && \
; RUN:   ld64.lld -arch $arch -platform_version macos 13.0 13.0 -dead_strip --icf=all -fixup_chains -undefined dynamic_lookup \
; RUN:     %t.o -o %t && %belay --dump-maps %t > %t.$map || exit; done; \
; RUN:   FileCheck %s --check-prefixes=CHECK,WHOLE < %t.llvm && \
; RUN:   FileCheck %s --implicit-check-not=_dead < %t.compact || exit; done

declare ptr addrspace(1) @make()
declare void @use(ptr addrspace(1))

; CHECK: _one
define internal void @one(ptr addrspace(1) %object) unnamed_addr noinline gc "statepoint-example" {
  call ptr addrspace(1) @make()
  call void @use(ptr addrspace(1) %object)
  ret void
}

; WHOLE: _dead
define void @dead() gc "statepoint-example" {
  call ptr addrspace(1) @make()
  ret void
}

; Its instructions are the same, but not its roots, so it is not to be folded.
; CHECK: _other
define internal void @other(i64 %number) unnamed_addr noinline gc "statepoint-example" {
  call ptr addrspace(1) @make()
  call void @use(i64 %number)
  ret void
}

; Another object's definition may take the symbol, but not the code that the map describes.
; CHECK: _weak$body
define linkonce_odr void @weak() noinline gc "statepoint-example" {
  call ptr addrspace(1) @make()
  ret void
}

define i32 @main() {
  call void @one(ptr addrspace(1) null)
  call void @other(i64 0)
  call void @weak()
  ret i32 0
}
