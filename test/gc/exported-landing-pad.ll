; LLVM cannot relocate at a landing pad that has a value, so the explicit form takes references there in slots.
; RUN: %belay -mtriple=x86_64-linux-gnu --rewrite-statepoints --emit=llvm %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: llc-22 -mtriple=x86_64-linux-gnu %t.ll -filetype=obj -o %t.o
; RUN: llvm-readobj-22 --stackmap %t.o | FileCheck %s --check-prefix=MAP
; RUN: %belay --rewrite-statepoints --emit=llvm %s | grep -v '^target' > %t.any.ll
; RUN: %run-all --verify-safepoints %t.any.ll %moving-gc
; RUN: %run-all --optimize %t.any.ll %moving-gc

; CHECK: [[SLOT:%[a-z0-9]+]] = alloca ptr addrspace(1), {{.*}}!belay.rooted
; CHECK: invoke {{.*}}"gc-live"({{.*}}, ptr [[SLOT]])
; CHECK: landingpad { ptr, i32 } cleanup
; CHECK-NEXT: load ptr addrspace(1), ptr [[SLOT]]
; CHECK-NEXT: store ptr addrspace(1) null, ptr [[SLOT]]
; MAP: Direct

declare ptr addrspace(1) @gc_new(i32)
declare void @gc_throw()
declare i32 @__gcc_personality_v0(...)

@gc_exception = external global i8
@distance = global i64 64

define i32 @main() gc "statepoint-example" personality ptr @__gcc_personality_v0 {
entry:
  %p = call ptr addrspace(1) @gc_new(i32 42)
  %distance = load volatile i64, ptr @distance
  %outside = getelementptr i8, ptr addrspace(1) %p, i64 %distance
  %unseen = call ptr addrspace(1) @gc_new(i32 2)
  invoke void @gc_throw() to label %returned unwind label %pad
returned:
  %failure = load i32, ptr addrspace(1) %unseen
  ret i32 %failure
pad:
  %caught = landingpad { ptr, i32 } cleanup
  %exception = extractvalue { ptr, i32 } %caught, 0
  %same = icmp eq ptr %exception, @gc_exception
  %later = call ptr addrspace(1) @gc_new(i32 0)
  %back = getelementptr i8, ptr addrspace(1) %outside, i64 -64
  %value = load i32, ptr addrspace(1) %back
  %kept = icmp eq i32 %value, 42
  %ok = and i1 %same, %kept
  %status = select i1 %ok, i32 0, i32 1
  ret i32 %status
}
