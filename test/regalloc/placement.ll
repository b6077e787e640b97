; Where the allocator puts stores, reloads, constants and the prologue.
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu -relocation-model=pic %s -o - | FileCheck %s

declare void @rare() cold
declare void @work(i64)

; A fast path that needs no stack has no prologue.
; CHECK-LABEL: fast_path:
; CHECK-NOT:   push
; CHECK:       ret
; CHECK:       push
; CHECK:       call{{.*}}rare
define i64 @fast_path(i64 %x) nounwind {
entry:
  %zero = icmp eq i64 %x, 0
  br i1 %zero, label %slow, label %done
slow:
  call void @rare()
  br label %done
done:
  %sum = add i64 %x, 1
  ret i64 %sum
}

; A float that only a rare call displaces is stored and reloaded beside that call, and not in the loop.
; CHECK-LABEL: store_when_rare:
; CHECK-NOT:   (%rsp)
; CHECK:       ret
; CHECK:       movsd %xmm0, {{.*}}(%rsp)
; CHECK:       call{{.*}}rare
; CHECK:       movsd {{.*}}(%rsp), %xmm0
define double @store_when_rare(double %start, ptr %flag, i64 %count) nounwind {
entry:
  br label %loop
loop:
  %sum = phi double [ %start, %entry ], [ %next, %latch ]
  %left = phi i64 [ %count, %entry ], [ %fewer, %latch ]
  %wanted = load volatile i8, ptr %flag
  %is_wanted = icmp ne i8 %wanted, 0
  br i1 %is_wanted, label %slow, label %latch
slow:
  call void @rare()
  br label %latch
latch:
  %next = fadd double %sum, %sum
  %fewer = sub i64 %left, 1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  ret double %next
}

; A constant is made before its loop, and the accumulator stays in one register.
; CHECK-LABEL: hoist_constant:
; CHECK:       movabs
; CHECK:       [[LOOP:.L[0-9_]+]]:
; CHECK-NOT:   mov
; CHECK:       jne [[LOOP]]
define i64 @hoist_constant(i64 %start, i64 %count) nounwind {
entry:
  br label %loop
loop:
  %hash = phi i64 [ %start, %entry ], [ %next, %loop ]
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  %next = mul i64 %hash, 6364136223846793005
  %fewer = sub i64 %left, 1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  ret i64 %next
}

; What a loop holds across its call is in preserved registers from the start.
; CHECK-LABEL: across_calls:
; CHECK:       call{{.*}}work
; CHECK-NOT:   mov
; CHECK:       jne
define void @across_calls(i64 %count) nounwind {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @work(i64 %index)
  %next = add i64 %index, 1
  %again = icmp ne i64 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A phi's constant is made before the test, which spares its edge a block and a jump.
; CHECK-LABEL: made_before_branch:
; CHECK:       movl $7, %eax
; CHECK-NEXT:  testq %rdi, %rdi
; CHECK-NEXT:  je
; CHECK-NOT:   jmp
; CHECK:       ret
define i64 @made_before_branch(ptr %from, ptr %to) nounwind {
entry:
  %is_null = icmp eq ptr %from, null
  br i1 %is_null, label %done, label %load
load:
  %loaded = load volatile i64, ptr %from
  br label %done
done:
  %result = phi i64 [ 7, %entry ], [ %loaded, %load ]
  store volatile i64 %result, ptr %to
  store volatile i64 %result, ptr %to
  ret i64 %result
}

; Not so if the other path still reads the register: here, the copy of an argument that it passes on.
; CHECK-LABEL: argument_is_kept:
; CHECK-NOT:   %edi
; CHECK:       {{je|jne}}
; CHECK:       movl $7, %edi
define void @argument_is_kept(i64 %x, i1 %skips, ptr %to) nounwind {
entry:
  store volatile i64 %x, ptr %to
  br i1 %skips, label %done, label %call
call:
  call void @work(i64 %x)
  %next = add i64 %x, 1
  br label %done
done:
  %result = phi i64 [ 7, %entry ], [ %next, %call ]
  call void @work(i64 %result)
  ret void
}

; A wide constant stays in its register for a use in a block nearby, but is made again after a call.
; CHECK-LABEL: wide_constant:
; CHECK:       movabsq $9222246136947933200
; CHECK-NOT:   movabsq
; CHECK:       call{{.*}}work
; CHECK:       movabsq $9222246136947933200
; CHECK:       ret
define i64 @wide_constant(i64 %x, i64 %y, ptr %to) nounwind {
entry:
  %low = xor i64 %x, 9222246136947933200
  %is_zero = icmp ult i64 %low, %y
  br i1 %is_zero, label %store, label %join
store:
  store volatile i64 %y, ptr %to
  br label %join
join:
  %masked = and i64 %y, 9222246136947933200
  call void @work(i64 %masked)
  %word = load volatile i64, ptr %to
  %result = and i64 %word, 9222246136947933200
  ret i64 %result
}
