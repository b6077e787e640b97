; A table of distances can name a function in another library.
; RUN: %run-all %s | FileCheck %s
; RUN: %same-text %s
; RUN: %belay -mtriple=x86_64-linux-gnu -relocation-model=pic -filetype=obj %s -o %t.o && ld.lld -shared %t.o -o %t.so
; RUN: %belay -mtriple=aarch64-linux-gnu -relocation-model=pic -filetype=obj %s -o %t.o && ld.lld -shared %t.o -o %t.so
; CHECK: reached

@text = private constant [8 x i8] c"reached\00"
@table = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @puts to i64),
                                              i64 ptrtoint (ptr @table to i64)) to i32)

declare i32 @puts(ptr) unnamed_addr

define i32 @main() {
  %distance = load volatile i32, ptr @table
  %function = getelementptr i8, ptr @table, i32 %distance
  call i32 %function(ptr @text)
  ret i32 0
}
