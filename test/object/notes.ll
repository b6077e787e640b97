; What metadata and attributes say about sections, from text and from bitcode.
; RUN: %belay -mtriple=x86_64-linux-gnu -function-sections -filetype=obj %s -o %t.o
; RUN: llvm-readelf-22 -SW -p .comment -p .deplibs -r %t.o | FileCheck %s
; RUN: llvm-as-22 %s -o %t.bc && %belay -mtriple=x86_64-linux-gnu -function-sections -filetype=obj %t.bc -o %t.bc.o
; RUN: cmp %t.o %t.bc.o

; CHECK: [ [[#TEXT:]]] .text.counted
; CHECK-DAG: .private PROGBITS {{.*}} E 0
; CHECK-DAG: .zeros NOBITS {{.*}} WA 0
; CHECK-DAG: counters PROGBITS {{.*}} WAL [[#TEXT]]
; CHECK: GOTPCREL{{.*}} number
; CHECK-DAG: ] a front end
; CHECK-DAG: ] m

source_filename = "notes"

@counter = global i32 0, section "counters", !associated !0
@private = constant i32 1, section ".private", !exclude !1
@zero = global i32 0 "bss-section"=".zeros"
@number = external hidden global i8, !absolute_symbol !2

define ptr @counted() {
  ret ptr @number
}

!llvm.ident = !{!3}
!llvm.dependent-libraries = !{!4}
!0 = !{ptr @counted}
!1 = !{}
!2 = !{i64 -1, i64 -1}
!3 = !{!"a front end"}
!4 = !{!"m"}
