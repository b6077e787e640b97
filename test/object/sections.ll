; Each kind of global goes to the section that linkers expect, with the symbol that llc would give it.
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o
; RUN: llvm-objdump -t %t.o | FileCheck %s
; RUN: llvm-readelf -SW %t.o | FileCheck %s --check-prefix=FLAGS
; RUN: %belay -mtriple=armv7-linux-gnueabihf -filetype=obj -function-sections -data-sections %s -o %t.o
; RUN: llvm-objdump -t %t.o | FileCheck %s --check-prefix=APART
; RUN: %same-text %s
; RUN: %same-text -function-sections -data-sections %s

; CHECK-NOT: metadata
; CHECK: l O .rodata.cst8 {{0*}}8 merged
; CHECK: l O .bss {{0*}}4 local
@merged = internal unnamed_addr constant [2 x i32] [i32 1, i32 2]
@local = internal global i32 0
@text = private unnamed_addr constant [3 x i8] c"hi\00"
@noted = global i8 1, section "llvm.metadata"

; CHECK-NEXT: g O .data {{0*}}4 variable
; APART: .data.variable {{.*}} variable
@variable = global i32 1
; CHECK-NEXT: g O .rodata {{0*}}4 .protected constant
; APART: .rodata.constant {{.*}} constant
@constant = protected constant i32 0
; CHECK-NEXT: w O .data.rel.ro {{0*}}8 .hidden relocated
@relocated = weak hidden constant ptr @text
; CHECK-NEXT: g .tdata {{0*}}4 own
; CHECK-NEXT: g .tbss {{0*}}4 own_zero
@own = thread_local global i32 1
@own_zero = thread_local global i32 0
; CHECK-NEXT: {{0*}}c O *COM* {{0*}}20 tentative
@tentative = common global [3 x i32] zeroinitializer, align 32
; CHECK-NEXT: g O my set {{0*}}4 named
@named = global i32 0, section "my set"
; CHECK-NEXT: g O .bss.mine {{0*}}4 named_zero
@named_zero = global i32 0, section ".bss.mine"
; CHECK-NEXT: g O .data.kept {{0*}}8 kept
@kept = global ptr @maybe
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
; CHECK-NEXT: w *UND* {{0*}} maybe
@maybe = extern_weak global i8
@unused = external global i8
@elsewhere = available_externally global i8 1
; CHECK-NEXT: {{0*}}2 g O .data {{0*}}2 part
@part = alias i16, ptr @whole
@whole = private alias i16, getelementptr (i8, ptr @variable, i32 2)

; CHECK-NEXT: g F .text {{.*}} function
; APART: .text.function {{.*}} function
define void @function() {
  ret void
}

; CHECK-NEXT: w F .text.shared {{.*}} shared
; CHECK-NOT: {{.}}
$shared = comdat any
define linkonce_odr void @shared() comdat {
  ret void
}

define available_externally void @inlinable() {
  ret void
}

; FLAGS-DAG: .text.shared PROGBITS {{.*}} AXG
; FLAGS-DAG: .rodata.str1.1 PROGBITS {{.*}} 01 AMS
; FLAGS-DAG: my set PROGBITS {{.*}} WA
; FLAGS-DAG: .bss.mine NOBITS
; FLAGS-DAG: .data.kept PROGBITS {{.*}} WAR
; FLAGS-DAG: .note.GNU-stack PROGBITS
