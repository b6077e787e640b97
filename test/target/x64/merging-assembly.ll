; Statements of inline assembly that use the same registers are not the same statement.
; RUN: %belay -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; CHECK-DAG: pause
; CHECK-DAG: mfence
define void @choose(i32 %which) {
  switch i32 %which, label %done [ i32 10, label %first
                                   i32 200, label %second ], !prof !0
first:
  call void asm sideeffect "pause", ""()
  br label %done
second:
  call void asm sideeffect "mfence", ""()
  br label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 100, i32 1, i32 1}
