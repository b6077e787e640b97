; A search for a zero byte is the library's strlen.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llvm-as-22 %t.ll -o /dev/null
; RUN: %run-all --optimize %s | FileCheck %s --check-prefix=OUT
; OUT: 5 0 3 5 5

; The module may have a declaration that it makes no use of, or a definition.
; RUN: sed 's/^; UNUSED //' %s > %t.declared.ll
; RUN: %belay --optimize --emit=llvm %t.declared.ll -o - | llvm-as-22 -o /dev/null
; RUN: %run-x64 --optimize %t.declared.ll | FileCheck %s --check-prefix=OUT
; UNUSED declare i64 @strlen(ptr)
; RUN: sed 's/@freestanding/@strlen/' %s | %belay --optimize --emit=llvm -o - | FileCheck %s --check-prefix=OWN
; OWN-LABEL: @length(
; OWN-NOT: call
; OWN: ret

; CHECK-LABEL: @length(
; CHECK-NOT: br
; CHECK: call i64 @strlen(ptr %text)
; CHECK-NOT: br
; CHECK: ret
define i32 @length(ptr %text) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr %text, i32 %i
  %byte = load i8, ptr %at
  %next = add nsw i32 %i, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %loop
done:
  ret i32 %i
}

; CHECK-LABEL: @every_other(
; CHECK-NOT: @strlen
define i32 @every_other(ptr %text) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i16, ptr %text, i32 %i
  %byte = load i8, ptr %at
  %next = add nsw i32 %i, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %loop
done:
  ret i32 %i
}

; CHECK-LABEL: @freestanding(
; CHECK-NOT: @strlen
; CHECK: ret
define i32 @freestanding(ptr %text) noinline "no-builtins" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr %text, i32 %i
  %byte = load i8, ptr %at
  %next = add nsw i32 %i, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %loop
done:
  ret i32 %i
}

@hello = global [7 x i8] c"hello\00\00"
@format = constant [16 x i8] c"%d %d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
  %a = call i32 @length(ptr @hello)
  %b = call i32 @length(ptr getelementptr (i8, ptr @hello, i32 5))
  %c = call i32 @every_other(ptr @hello)
  %d = call i32 @freestanding(ptr @hello)
  store i8 33, ptr getelementptr (i8, ptr @hello, i32 5)
  %e = call i32 @length(ptr getelementptr (i8, ptr @hello, i32 1))
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret i32 0
}
