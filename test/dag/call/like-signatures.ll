; Where a signature's values go is remembered. Calls that differ only in an attribute or a convention must not share that.
; RUN: %belay -mtriple=aarch64-linux-gnu -filetype=asm %s -o - | FileCheck %s --check-prefix=A64
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=asm %s -o - | FileCheck %s --check-prefix=X64

declare void @plain(ptr)
declare void @result(ptr sret(i64))
declare void @chained(ptr nest)
declare preserve_nonecc void @unsaving(ptr)
declare void @unsigned_byte(i8 zeroext)
declare void @signed_byte(i8 signext)

; A64-LABEL: addresses:
; A64:      movz w0, #1
; A64-NEXT: bl plain
; A64-NEXT: movz w8, #2
; A64-NEXT: bl result
; A64-NEXT: movz w0, #4
; A64-NEXT: bl plain
; X64-LABEL: addresses:
; X64:      $1, %edi
; X64:      $2, %edi
; X64:      $4, %edi
define void @addresses() {
  call void @plain(ptr inttoptr (i64 1 to ptr))
  call void @result(ptr inttoptr (i64 2 to ptr))
  call void @plain(ptr inttoptr (i64 4 to ptr))
  ret void
}

; X64-LABEL: conventions:
; X64:      $3, %r10d
; X64:      $5, %r12d
define void @conventions() {
  call void @chained(ptr inttoptr (i64 3 to ptr))
  call preserve_nonecc void @unsaving(ptr inttoptr (i64 5 to ptr))
  ret void
}

; X64-LABEL: bytes:
; X64:      $254, %edi
; X64:      {{\$-2|\$4294967294}}, %edi
define void @bytes() {
  call void @unsigned_byte(i8 -2)
  call void @signed_byte(i8 -2)
  ret void
}
