; Assembly may be the fence between an object's stores and its publication, so a delayed object gets one too.
; RUN: %belay -mtriple=aarch64-linux-gnu --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; CHECK: store i64 %value
; CHECK: {{fence release|dmb}}
; CHECK: store {{.*}} @shared

declare ptr addrspace(1) @new(i64, i64) "gc-allocator"

@shared = global ptr addrspace(1) null

define void @f(i64 %value, i1 %is_needless) gc "statepoint-example" {
  %box = call ptr addrspace(1) @new(i64 16, i64 1)
  %field = getelementptr i8, ptr addrspace(1) %box, i64 8
  store i64 %value, ptr addrspace(1) %field
  call void asm sideeffect "dmb ishst", "~{memory}"()
  br i1 %is_needless, label %done, label %publish, !prof !{!"branch_weights", i32 10, i32 1}
publish:
  store ptr addrspace(1) %box, ptr @shared
  br label %done
done:
  ret void
}
