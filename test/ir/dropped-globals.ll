; What the optimizer drops is still declared if metadata names it.
; RUN: %belay --optimize --emit=llvm %s -o - | opt -S | FileCheck %s --implicit-check-not=@unnamed
; CHECK-DAG: @variable = external
; CHECK-DAG: declare void @function()

@variable = internal global i32 0
@unnamed = internal global i32 0

define internal void @function() {
  ret void
}

!list = !{!0}
!0 = !{ptr @variable, ptr @function}
