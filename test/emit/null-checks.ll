; Which null checks become faults, and what LLVM's fault map says of them.
; RUN: %belay -mtriple=x86_64-linux-gnu -enable-implicit-null-checks %s -o - | FileCheck %s
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefix=OFF
; RUN: %same-text -enable-implicit-null-checks --address-map %s
; RUN: %belay -mtriple=x86_64-linux-gnu -enable-implicit-null-checks -filetype=obj %s -o %t.o
; RUN: llvm-objdump --fault-map-section %t.o | FileCheck %s --check-prefix=LLVM
; RUN: %belay --dump-maps %t.o | FileCheck %s --check-prefix=DUMP
; RUN: %belay -mtriple=aarch64-linux-gnu -enable-implicit-null-checks -filetype=obj %s -o %t.o
; RUN: llvm-objdump --fault-map-section %t.o | FileCheck %s --check-prefix=A64
; OFF-NOT: faultmaps

; LLVM:      NumFunctions: 2
; LLVM:      Fault kind: FaultingLoad, faulting PC offset: 0, handling PC offset: 4
; LLVM:      Fault kind: FaultingLoadStore, faulting PC offset: 0
; A64:       Fault kind: FaultingLoad, faulting PC offset: 0, handling PC offset: 8
; DUMP:      load: roots unknown
; DUMP-NEXT: +0x0: fault, {{.*}} goes on at +0x4

; CHECK-LABEL: load:
; CHECK-NOT:   test
; CHECK:       movl 8(%rdi), %eax
define i32 @load(ptr %p) {
  %null = icmp eq ptr %p, null
  br i1 %null, label %no, label %go, !make.implicit !{}
go:
  %field = getelementptr i8, ptr %p, i32 8
  %value = load i32, ptr %field
  ret i32 %value
no:
  ret i32 -1
}

; CHECK-LABEL: update:
; CHECK-NOT:   test
; CHECK:       addl %esi, (%rdi)
define i1 @update(ptr %p, i32 %n) {
  %some = icmp ne ptr %p, null
  br i1 %some, label %go, label %no, !make.implicit !{}
go:
  %old = load i32, ptr %p
  %new = add i32 %old, %n
  store i32 %new, ptr %p
  ret i1 true
no:
  ret i1 false
}

; CHECK-LABEL: past_the_first_page:
; CHECK:       test
define i32 @past_the_first_page(ptr %p) {
  %null = icmp eq ptr %p, null
  br i1 %null, label %no, label %go, !make.implicit !{}
go:
  %field = getelementptr i8, ptr %p, i32 4096
  %value = load i32, ptr %field
  ret i32 %value
no:
  ret i32 -1
}

; CHECK-LABEL: after_an_effect:
; CHECK:       test
define i32 @after_an_effect(ptr %p, ptr %other) {
  %null = icmp eq ptr %p, null
  br i1 %null, label %no, label %go, !make.implicit !{}
go:
  store i32 0, ptr %other
  %value = load i32, ptr %p
  ret i32 %value
no:
  ret i32 -1
}

; CHECK-LABEL: unmarked:
; CHECK:       test
define i32 @unmarked(ptr %p) {
  %null = icmp eq ptr %p, null
  br i1 %null, label %no, label %go
go:
  %value = load i32, ptr %p
  ret i32 %value
no:
  ret i32 -1
}
