; RUN: %belay --optimize --verify-each --disable-pass=unroll --disable-pass=vectorize --emit=llvm %s -o - | FileCheck %s
; RUN: %belay --optimize --remarks=rotate,hoist,promote --emit=llvm %s -o %t 2>&1 | FileCheck %s --check-prefix=REMARK

; Once the loop is rotated, the load and the division are sure to run, and go between the guard and the loop.
; CHECK-LABEL: @sure(
; CHECK: load i32, ptr %factor
; CHECK-NEXT: sdiv
; CHECK-NEXT: br label %body
; REMARK-DAG: rotate: in 'sure': rotated
; REMARK-DAG: hoist: in 'sure': load hoisted
define void @sure(ptr noalias %to, ptr %factor, i32 %d, i64 %n) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %done
body:
  %f = load i32, ptr %factor
  %q = sdiv i32 %f, %d
  %at = getelementptr i32, ptr %to, i64 %i
  store i32 %q, ptr %at
  %next = add i64 %i, 1
  br label %head
done:
  ret void
}

; CHECK-LABEL: @overwritten(
; CHECK: phi
; CHECK: load
; REMARK-DAG: hoist: in 'overwritten': load not hoisted: the loop may write there
define void @overwritten(ptr %to, ptr %factor, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %f = load i32, ptr %factor
  %g = add i32 %f, 1
  %at = getelementptr i32, ptr %to, i64 %i
  store i32 %g, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare i1 @ask() memory(inaccessiblemem: readwrite) nounwind willreturn
declare void @use(i32, i32, ptr addrspace(1)) memory(inaccessiblemem: readwrite) nounwind willreturn

; Under a condition, only what cannot fault moves, and never a reference.
; CHECK-LABEL: @conditional(
; CHECK: load i32
; CHECK: call i1 @ask
; CHECK-DAG: load i32
; CHECK-DAG: load ptr addrspace(1)
; CHECK: call void @use
define void @conditional(ptr dereferenceable(16) align 8 %safe, ptr %unsafe) {
entry:
  br label %loop
loop:
  %wanted = call i1 @ask()
  br i1 %wanted, label %then, label %latch
then:
  %a = load i32, ptr %safe
  %b = load i32, ptr %unsafe
  %at = getelementptr i8, ptr %safe, i64 8
  %r = load ptr addrspace(1), ptr %at
  call void @use(i32 %a, i32 %b, ptr addrspace(1) %r)
  br label %latch
latch:
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @total(
; CHECK: load i32
; CHECK: phi
; CHECK-NOT: store
; CHECK: br i1
; CHECK: store
; REMARK-DAG: promote: in 'total': kept in a register, and stored after the loop
define void @total(ptr noalias %sum) {
entry:
  br label %loop
loop:
  %old = load i32, ptr %sum
  %new = mul i32 %old, 3
  store i32 %new, ptr %sum
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A store that might never run must not be made afterwards, since another thread may own the place.
; CHECK-LABEL: @sometimes(
; CHECK: load i32
; CHECK: call i1 @ask
; CHECK-NOT: load
; CHECK: store
; CHECK: call i1 @ask
; CHECK-NOT: store
; CHECK: ret
; REMARK-DAG: promote: in 'sometimes': kept in a register too
define void @sometimes(ptr noalias dereferenceable(4) %sum) {
entry:
  br label %loop
loop:
  %wanted = call i1 @ask()
  br i1 %wanted, label %then, label %latch
then:
  %old = load i32, ptr %sum
  %new = mul i32 %old, 3
  store i32 %new, ptr %sum
  br label %latch
latch:
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @running(
; CHECK: load double
; CHECK: phi double
; CHECK-NOT: load
; CHECK: ret
define void @running(ptr %array, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr double, ptr %array, i64 %i
  %old = load double, ptr %from
  %new = fmul double %old, 3.0
  %to = getelementptr double, ptr %array, i64 %next
  store double %new, ptr %to
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @keep(ptr)

; Nothing that the loop loads can point at the local, since its address gets out only afterwards.
; REMARK-DAG: hoist: in 'captured_later': load hoisted
; REMARK-DAG: hoist: in 'captured_before': load not hoisted
define void @captured_later(ptr noalias %local, ptr %list, i64 %n) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %list, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %own = load i32, ptr %local
  %new = add i32 %own, 1
  store i32 %new, ptr %next
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  call void @keep(ptr %local)
  ret void
}

define void @captured_before(ptr noalias %local, ptr %list, i64 %n) {
entry:
  br label %again
again:
  br label %loop
loop:
  %node = phi ptr [ %list, %again ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %own = load i32, ptr %local
  %new = add i32 %own, 1
  store i32 %new, ptr %next
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  call void @keep(ptr %local)
  br label %again
}
