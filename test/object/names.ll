; Any printable bytes in a name stay a name, and cannot add directives to the text.
; RUN: %same-text %s
; RUN: %belay -filetype=obj %s -o - | llvm-nm - | FileCheck %s

; GNU as has no way to spell a newline in a symbol.
; RUN: echo '@"a\0A.abort" = global i8 0' > %t.ll
; RUN: %belay -filetype=obj %t.ll -o %t.o
; RUN: not %belay %t.ll -o - 2>&1 | FileCheck %s --check-prefix=NEWLINE
; NEWLINE: :1:1: error: assembly text cannot spell a name with a newline

source_filename = "a\22\0A.abort\0A"

; CHECK-DAG: D 1st; .abort
; CHECK-DAG: D back\slash "quote"
; CHECK-DAG: D verbatim
; CHECK-DAG: T with space
@"1st; .abort" = global i8 1, section "odd \22name\22\0A.abort"
@"back\5Cslash \22quote\22" = global ptr @"with space"
@"\01verbatim" = global ptr @"1st; .abort"

@"a,b" = external global ptr
@"%eax" = private global i8 0

declare void @"call\22; .abort; \22"(ptr)

define void @"with space"() {
  store ptr @"back\5Cslash \22quote\22", ptr @"a,b"
  call void @"call\22; .abort; \22"(ptr @"%eax")
  ret void
}
