; A function may be given interior pointers that it is done with before its first safepoint. It is still done by then.
; RUN: %belay --optimize --verify-each --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s

declare void @collect()
declare void @use(i1) "gc-leaf-function"
declare void @other(i1) "gc-leaf-function"

; CHECK-LABEL: @sunk(
; CHECK-NOT: gc-live
define void @sunk(ptr addrspace(1) %at, ptr addrspace(1) %end, i1 %is_asked) gc "statepoint-example" {
  %is_done = icmp eq ptr addrspace(1) %at, %end
  call void @collect()
  br i1 %is_asked, label %tell, label %done
tell:
  call void @use(i1 %is_done)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @selected(
; CHECK-NOT: gc-live
define i1 @selected(ptr addrspace(1) %at, ptr addrspace(1) %end, i1 %is_asked) gc "statepoint-example" {
  %is_done = icmp eq ptr addrspace(1) %at, %end
  call void @collect()
  %goes_on = select i1 %is_done, i1 false, i1 %is_asked
  ret i1 %goes_on
}

; CHECK-LABEL: @joined(
; CHECK-NOT: gc-live
define i1 @joined(ptr addrspace(1) %at, ptr addrspace(1) %end) gc "statepoint-example" {
  %is_done = icmp eq ptr addrspace(1) %at, %end
  %is_below = icmp ult ptr addrspace(1) %at, %end
  call void @collect()
  %is_within = or i1 %is_done, %is_below
  ret i1 %is_within
}

; CHECK-LABEL: @shared(
; CHECK-NOT: gc-live
define void @shared(ptr addrspace(1) %at, ptr addrspace(1) %end, i1 %way) gc "statepoint-example" {
  br i1 %way, label %left, label %right
left:
  %is_done = icmp eq ptr addrspace(1) %at, %end
  call void @collect()
  call void @use(i1 %is_done)
  ret void
right:
  call void @collect()
  call void @other(i1 false)
  ret void
}
