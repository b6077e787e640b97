; An outer loop keeps its poll though it shares a latch with a short one.
; RUN: %belay --optimize --verify-each --place-safepoints --spp-no-entry --emit=llvm %s -o - | FileCheck %s
; CHECK-LABEL: @a(
; CHECK: load volatile i1, ptr @f

@f = external global i1

declare void @gc()

define void @gc.safepoint_poll() {
  %r = load volatile i1, ptr @f, align 1
  br i1 %r, label %s, label %g

s:
  call void @gc()
  br label %g

g:
  ret void
}

define void @a(ptr %p) gc "statepoint-example" {
e:
  br label %o

o:
  store volatile i32 0, ptr %p, align 4
  br label %l

l:
  %i = phi i32 [ 0, %o ], [ %j, %l ]
  store volatile i32 %i, ptr %p, align 4
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, 200
  br i1 %c, label %l, label %o
}
