; A collection may change the order of two objects, so they are compared again after it.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s

declare void @collect()
declare void @use(i1) "gc-leaf-function"

; CHECK-LABEL: @twice(
; CHECK: icmp ult
; CHECK: @collect
; CHECK: icmp ult
define void @twice(ptr addrspace(1) %object, ptr addrspace(1) %value) gc "statepoint-example" {
  %before = icmp ult ptr addrspace(1) %object, %value
  call void @use(i1 %before)
  call void @collect()
  %after = icmp ult ptr addrspace(1) %object, %value
  call void @use(i1 %after)
  ret void
}

; CHECK-LABEL: @in_loop(
; CHECK: @collect
; CHECK-NEXT: icmp ult
define void @in_loop(ptr addrspace(1) %object) gc "statepoint-example" {
entry:
  br label %loop
loop:
  call void @collect()
  %is_young = icmp ult ptr addrspace(1) %object, inttoptr (i64 1048576 to ptr addrspace(1))
  br i1 %is_young, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @threaded(
; CHECK: icmp ult
; CHECK: @collect
; CHECK-NEXT: icmp ult
; CHECK-NOT: @collect
; CHECK: ret void
define void @threaded(ptr addrspace(1) %object, ptr addrspace(1) %value) gc "statepoint-example" {
  %before = icmp ult ptr addrspace(1) %object, %value
  br i1 %before, label %first, label %join
first:
  call void @use(i1 true)
  br label %join
join:
  call void @collect()
  %after = icmp ult ptr addrspace(1) %object, %value
  br i1 %after, label %second, label %done
second:
  call void @use(i1 false)
  br label %done
done:
  ret void
}

; Nor does the clean-up after promotion take a branch on the first for the second.
; RUN: %belay --rewrite-statepoints --emit=llvm %s -o - | FileCheck %s --check-prefix=PROMOTED
; PROMOTED-LABEL: @decided(
; PROMOTED-COUNT-2: icmp ult
define i1 @decided(ptr addrspace(1) %object, ptr addrspace(1) %value) gc "statepoint-example" {
  %variable = alloca ptr addrspace(1)
  store ptr addrspace(1) %object, ptr %variable
  %before = icmp ult ptr addrspace(1) %object, %value
  br i1 %before, label %again, label %done
again:
  call void @collect()
  %same = load ptr addrspace(1), ptr %variable
  %after = icmp ult ptr addrspace(1) %same, %value
  ret i1 %after
done:
  ret i1 false
}
