; Any printable bytes in a name stay a name, and cannot add directives to the text.
; RUN: %same-text %s
; RUN: %belay -filetype=obj %s -o - | llvm-nm - | FileCheck %s
source_filename = "a\22\0A.abort\0A"

; CHECK-DAG: D 1st; .abort
; CHECK-DAG: D back\slash "quote"
; CHECK-DAG: D verbatim
; CHECK-DAG: T with space
@"1st; .abort" = global i8 1, section "odd \22name\22\0A.abort"
@"back\5Cslash \22quote\22" = global ptr @"with space"
@"\01verbatim" = global ptr @"1st; .abort"

define void @"with space"() {
  ret void
}
