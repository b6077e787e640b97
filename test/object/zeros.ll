; A variable of zeros and undef takes no room in the file.
; RUN: %belay -filetype=obj %s -o - | llvm-nm-22 - | FileCheck %s
; CHECK: D mixed
; CHECK: B nested
; CHECK: B padded
@padded = global { i8, [7 x i8], [4096 x i8] } { i8 0, [7 x i8] undef, [4096 x i8] zeroinitializer }
@nested = global [2 x { ptr, <2 x i32> }] [{ ptr, <2 x i32> } { ptr null, <2 x i32> <i32 poison, i32 0> }, { ptr, <2 x i32> } undef]
@mixed = global { i8, double } { i8 undef, double -0.0 }
