; A call may come back on another thread, so a thread-local's address is found anew after it, in every model; and an
; address that was taken before it stays the old thread's. The driver's threads set worker_id to 1, 2 and so on.
; RUN: sed 's/MODEL//' %s > %t.general.ll && %run-all %t.general.ll %S/Inputs/migrate.c -pthread
; RUN: sed 's/MODEL/(initialexec)/' %s > %t.initial.ll && %run-all %t.initial.ll %S/Inputs/migrate.c -pthread
; RUN: sed 's/MODEL/(localexec)/' %s > %t.exec.ll && %run-all %t.exec.ll %S/Inputs/migrate.c -pthread
; RUN: sed 's/thread_localMODEL/dso_local thread_local/' %s > %t.local.ll && %run-all %t.local.ll %S/Inputs/migrate.c -pthread

@worker_id = thread_localMODEL global i32 0
declare void @fiber_yield()

define i32 @fiber_body() {
entry:
  %kept = alloca ptr
  %p0 = call ptr @llvm.threadlocal.address(ptr @worker_id)
  store ptr %p0, ptr %kept
  %first = load i32, ptr %p0
  %pointer0 = call ptr @llvm.thread.pointer()
  call void @fiber_yield()
  %p1 = call ptr @llvm.threadlocal.address(ptr @worker_id)
  %second = load i32, ptr %p1
  %pointer1 = call ptr @llvm.thread.pointer()
  %old = load ptr, ptr %kept
  %same_address = icmp eq ptr %old, %p1
  %same_pointer = icmp eq ptr %pointer0, %pointer1
  %same = or i1 %same_address, %same_pointer
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  call void @fiber_yield()
  %id = load i32, ptr @worker_id
  %more = add i32 %sum, %id
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  %two = add i32 %first, %second
  %all = add i32 %two, %more
  %bad_sum = icmp ne i32 %all, 15
  %wrong = or i1 %bad_sum, %same
  %status = zext i1 %wrong to i32
  ret i32 %status
}
