; A search for a zero calls strlen only if that name means the library's function.
; RUN: sed 's/^;PLAIN //' %s | %belay --optimize --emit=llvm - -o - | FileCheck %s --check-prefix=CALL
; RUN: sed 's/^;UNUSED //' %s | %belay --optimize --emit=llvm - -o - | FileCheck %s
; RUN: sed 's/^;FOREIGN //' %s | %belay --optimize --emit=llvm - -o - | FileCheck %s
; RUN: sed 's/^;REPLACED //' %s | %belay --optimize --emit=llvm - -o - | FileCheck %s

target triple = "x86_64-linux-gnu"

;PLAIN declare i64 @strlen(ptr)
;UNUSED define internal i64 @strlen(ptr %text) { ret i64 7 }
;FOREIGN declare win64cc i64 @strlen(ptr)
;REPLACED declare i64 @strlen(ptr) nobuiltin

; CALL: call i64 @strlen(
; CHECK-LABEL: define i64 @length(
; CHECK-NOT: @strlen
; CHECK: load i8
define i64 @length(ptr %text) {
entry:
  br label %loop
loop:
  %index = phi i64 [0, %entry], [%next, %loop]
  %address = getelementptr i8, ptr %text, i64 %index
  %byte = load i8, ptr %address
  %next = add i64 %index, 1
  %is_end = icmp eq i8 %byte, 0
  br i1 %is_end, label %done, label %loop
done:
  ret i64 %index
}
