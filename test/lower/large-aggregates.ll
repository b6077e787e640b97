; The code for a large aggregate does not grow with it, and the references in one are roots.
; RUN: %run-all %s %moving-gc
; RUN: %belay -O2 -filetype=obj %s -o %t.o
; RUN: llvm-size-22 -A %t.o | FileCheck %s
; CHECK: {{^}}.text {{ *[0-3]?[0-9][0-9][0-9] }}

%Bytes = type [32768 x i8]
%Cells = type { i32, [100 x ptr addrspace(1)] }

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()

define %Bytes @ending_in(i8 %byte) noinline {
  %bytes = insertvalue %Bytes zeroinitializer, i8 %byte, 32767
  ret %Bytes %bytes
}

define i8 @ends(%Bytes %bytes) noinline {
  %first = extractvalue %Bytes %bytes, 0
  %last = extractvalue %Bytes %bytes, 32767
  %sum = add i8 %first, %last
  ret i8 %sum
}

define i32 @cleared() noinline {
  %table = alloca [120000 x i32]
  %last = getelementptr i32, ptr %table, i32 119999
  store volatile i32 7, ptr %last
  store [120000 x i32] zeroinitializer, ptr %table
  %word = load volatile i32, ptr %last
  ret i32 %word
}

define %Cells @make() noinline gc "statepoint-example" {
  %a = call ptr addrspace(1) @gc_new(i32 30)
  %one = insertvalue %Cells poison, ptr addrspace(1) %a, 1, 99
  call void @gc_collect()
  ret %Cells %one
}

define i32 @read(%Cells %cells) noinline gc "statepoint-example" {
  call void @gc_collect()
  %a = extractvalue %Cells %cells, 1, 99
  %word = load i32, ptr addrspace(1) %a
  ret i32 %word
}

define i32 @main() gc "statepoint-example" {
  %bytes = call %Bytes @ending_in(i8 5)
  %cells = call %Cells @make()
  %five = call i8 @ends(%Bytes %bytes)
  %zero = call i32 @cleared()
  call void @gc_collect()
  %thirty = call i32 @read(%Cells %cells)
  %again = call i32 @read(%Cells %cells)
  %a = zext i8 %five to i32
  %b = add i32 %a, %zero
  %c = add i32 %b, %thirty
  %sum = add i32 %c, %again
  %status = sub i32 %sum, 65
  ret i32 %status
}
