; Strength reduction gives each stream of accesses the form that the target's addresses suit.
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,X64
; RUN: %belay -O2 -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64

; A column of a matrix is walked by a pointer, and the count runs down.
; CHECK-LABEL: column:
; CHECK:       [[LOOP:\.L[0-9]+_1]]:
; CHECK-NOT:   {{mul|madd|cmp}}
; X64-NOT:     test
; X64:         jne [[LOOP]]
; A64:         {{cbnz|b.ne}} {{.*}}[[LOOP]]
define i64 @column(ptr %matrix, i64 %width, i64 %height) nounwind {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %index = mul i64 %i, %width
  %at = getelementptr i64, ptr %matrix, i64 %index
  %item = load i64, ptr %at
  %more = add i64 %sum, %item
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %height
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %more
}

; What is invariant in an index is added to the base before the loop.
; CHECK-LABEL: row:
; X64:         [[LOOP:\.L[0-9]+_1]]:
; X64-NEXT:    movl $0, ({{%r[a-z0-9]+}},[[I:%r[a-z0-9]+]],4)
; X64-NEXT:    incq [[I]]
define void @row(ptr %matrix, i64 %start, i64 %width) nounwind {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = add i64 %start, %i
  %at = getelementptr i32, ptr %matrix, i64 %index
  store i32 0, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %width
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Two arrays of one odd size share a count of bytes, where an address can add that and an offset too.
; CHECK-LABEL: records:
; X64:         [[LOOP:\.L[0-9]+_1]]:
; X64-NEXT:    movl ({{%r[a-z0-9]+}},[[BYTES:%r[a-z0-9]+]]),
; X64-NEXT:    movl {{.*}}({{%r[a-z0-9]+}},[[BYTES]])
; X64:         addq $28, [[BYTES]]
define void @records(ptr %to, ptr %from, i64 %count) nounwind {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr [7 x i32], ptr %from, i64 %i
  %target = getelementptr [7 x i32], ptr %to, i64 %i, i64 3
  %item = load i32, ptr %source
  store i32 %item, ptr %target
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A new pointer into an object that may move would need a base, so none is made.
; CHECK-LABEL: managed:
; CHECK:       {{\.L[0-9]+_1}}:
; CHECK:       {{imulq|madd|mul}}
define void @managed(ptr addrspace(1) %object, i64 %width, i64 %count) nounwind gc "statepoint-example" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = mul i64 %i, %width
  %at = getelementptr i8, ptr addrspace(1) %object, i64 %index
  store i8 0, ptr addrspace(1) %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @out_of_bounds(i64) noreturn

; CHECK-LABEL: checked_column:
; CHECK:       {{ldrb|movzb}}
; CHECK-NOT:   {{mul|madd}}
; CHECK:       out_of_bounds
define i8 @checked_column(ptr %matrix, i64 %size, i64 %width, i64 %column) nounwind {
entry:
  br label %loop
loop:
  %row = phi i64 [ 0, %entry ], [ %next, %fits ]
  %sum = phi i8 [ 0, %entry ], [ %total, %fits ]
  %tag = load volatile i8, ptr %matrix
  %start = mul i64 %row, %width
  %index = add i64 %start, %column
  %is_inside = icmp ult i64 %index, %size
  br i1 %is_inside, label %fits, label %fail
fits:
  %address = getelementptr i8, ptr %matrix, i64 %index
  %element = load i8, ptr %address
  %total = add i8 %sum, %element
  %next = add i64 %row, 1
  %more = icmp ne i64 %next, %width
  br i1 %more, label %loop, label %done
fail:
  call void @out_of_bounds(i64 %index)
  unreachable
done:
  ret i8 %total
}

; A counter that is stepped before it is used needs no copy.
; CHECK-LABEL: stepped_early:
; CHECK:       {{\.L[0-9]+_1}}:
; CHECK-NOT:   {{mov |movq %r.., %}}
; CHECK:       ret
define void @stepped_early(ptr %array, i64 %count) nounwind {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %next = add i64 %i, 1
  %address = getelementptr i8, ptr %array, i64 %i
  %element = load i8, ptr %address
  %is_zero = icmp eq i8 %element, 0
  br i1 %is_zero, label %done, label %latch
latch:
  store volatile i64 %i, ptr %array
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
