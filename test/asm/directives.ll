; Symbol directives and empty statements need no assembler.
; RUN: %belay --assembler=none-such -mtriple=x86_64-linux-gnu -filetype=obj %s -o - | llvm-objdump -t - | FileCheck %s

module asm ".globl exported, also; .hidden also"
module asm ""
module asm "\09.weak \22weakened\22"
module asm ".globl other_name"
module asm ".set other_name, exported"
module asm ".symver exported, versioned@@V2"
module asm ".symver imported, imported@V1"

; CHECK-DAG: g O .data {{[0-9]+}} exported
; CHECK-DAG: g O .data {{[0-9]+}} .hidden also
; CHECK-DAG: w O .data {{[0-9]+}} weakened
; CHECK-DAG: g O .data {{0*}}4 other_name
; CHECK-DAG: g O .data {{0*}}4 versioned@@V2
; CHECK-DAG: *UND* {{0*}} imported@V1
@exported = internal global i32 1
@also = internal global i32 2
@weakened = global ptr @imported
@imported = external global i8

define i64 @barrier(i64 %x) {
  call void asm sideeffect "", "~{memory}"()
  %same = call i64 asm " # only $0\0A", "=r,0"(i64 %x)
  ret i64 %same
}
