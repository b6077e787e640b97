; The blocks that an available_externally table lists are in another object, so only the table can tell where they are.
; RUN: %belay --optimize --verify-each %s -o %t.o
; RUN: %belay --optimize --emit=llvm %s -o - | FileCheck %s

target triple = "x86_64-linux-gnu"

@table = available_externally constant { ptr, i64, i64 } {
  ptr blockaddress(@run, %one),
  i64 sub (i64 ptrtoint (ptr blockaddress(@run, %two) to i64), i64 ptrtoint (ptr blockaddress(@run, %one) to i64)),
  i64 42 }

define available_externally i32 @run(ptr %label) {
  indirectbr ptr %label, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}

; CHECK-LABEL: define ptr @label(
; CHECK: load ptr, ptr @table
define ptr @label() {
  %label = load ptr, ptr @table
  ret ptr %label
}

; CHECK-LABEL: define i64 @distance(
; CHECK: load i64
define i64 @distance() {
  %distance = load i64, ptr getelementptr (i8, ptr @table, i64 8)
  ret i64 %distance
}

; CHECK-LABEL: define { ptr, i64 } @both(
; CHECK: load
define { ptr, i64 } @both() {
  %both = load { ptr, i64 }, ptr @table
  ret { ptr, i64 } %both
}

; CHECK-LABEL: define i64 @number(
; CHECK: ret i64 42
define i64 @number() {
  %number = load i64, ptr getelementptr (i8, ptr @table, i64 16)
  ret i64 %number
}
