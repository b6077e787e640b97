; Both kinds of map outlast every linker's collection of sections, and LLD drops a dead function's with it.
; REQUIRES: wine
; RUN: for map in llvm compact; do \
; RUN:   %belay -mtriple=x86_64-windows-msvc --gc-map=$map -function-sections -filetype=obj %s -o %t.o && \
; RUN:   %belay --dump-maps %t.o | FileCheck %s --check-prefixes=CHECK,WHOLE && \
; RUN:   lld-link /entry:main /subsystem:console /opt:ref,icf /debug:symtab %t.o /out:%t.exe && \
; RUN:   %belay --dump-maps %t.exe | FileCheck %s --implicit-check-not=dead && \
; RUN:   %belay -mtriple=x86_64-windows-gnu --gc-map=$map -function-sections -filetype=obj %s -o %t.o && \
; RUN:   for linker in x86_64-w64-mingw32-ld 'ld.lld -m i386pep'; do \
; RUN:     $linker -e main --gc-sections %t.o -o %t.exe && %belay --dump-maps %t.exe | FileCheck %s && \
; RUN:     $linker -e main --gc-sections -s %t.o -o %t.exe && %belay --dump-maps %t.exe | grep -q '2 records' || exit; \
; RUN:   done || exit; done

$inline = comdat any

define ptr addrspace(1) @make() { ret ptr addrspace(1) null }
define void @use(ptr addrspace(1)) { ret void }
define void @__main() { ret void }

; CHECK-DAG: one:
define internal void @one(ptr addrspace(1) %object) unnamed_addr gc "statepoint-example" {
  call ptr addrspace(1) @make()
  call void @use(ptr addrspace(1) %object)
  ret void
}

; WHOLE-DAG: dead:
define void @dead() gc "statepoint-example" {
  call ptr addrspace(1) @make()
  ret void
}

; Its instructions are the same, but not its roots, so it is not to be folded.
; CHECK-DAG: other:
define internal void @other(i64 %number) unnamed_addr gc "statepoint-example" {
  call ptr addrspace(1) @make()
  call void @use(i64 %number)
  ret void
}

; CHECK-DAG: inline:
define linkonce_odr void @inline() comdat gc "statepoint-example" {
  call ptr addrspace(1) @make()
  ret void
}

define i32 @main() {
  call void @one(ptr addrspace(1) null)
  call void @other(i64 0)
  call void @inline()
  ret i32 0
}
