; A base may turn out to be a constant only once the DAG has folded its select or phi.
; RUN: %run-all --rewrite-statepoints %s %moving-gc

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_collect()
@table = addrspace(1) constant [4 x i32] [i32 1, i32 0, i32 1, i32 1]

define i32 @main(i32 %count) gc "statepoint-example" {
entry:
  %object = call ptr addrspace(1) @gc_new(i32 5)
  %static = getelementptr i32, ptr addrspace(1) @table, i32 %count
  %always = icmp ult i32 0, 1
  %p = select i1 %always, ptr addrspace(1) %static, ptr addrspace(1) %object
  call void @gc_collect()
  %v = load i32, ptr addrspace(1) %p
  %other = icmp eq i32 %count, 7
  br i1 %other, label %heap, label %join
heap:
  br label %join
join:
  %q = phi ptr addrspace(1) [ %p, %entry ], [ %object, %heap ]
  call void @gc_collect()
  %w = load i32, ptr addrspace(1) %q
  %status = or i32 %v, %w
  ret i32 %status
}
