; What is loaded or returned is a base, though it was made by rounding an address, or was in a struct.
; RUN: %run-x64 --optimize --verify-each %s %moving-gc

declare ptr addrspace(1) @gc_new(i32) "gc-leaf-function"
declare void @gc_collect()

@top = global ptr addrspace(1) null

define internal void @round_up() "gc-leaf-function" {
  %old = load ptr addrspace(1), ptr @top
  %past = getelementptr i8, ptr addrspace(1) %old, i64 67
  %new = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %past, i64 -4)
  store ptr addrspace(1) %new, ptr @top
  ret void
}

define i32 @loaded() noinline gc "statepoint-example" {
  %first = call ptr addrspace(1) @gc_new(i32 100)
  call ptr addrspace(1) @gc_new(i32 200)
  store ptr addrspace(1) %first, ptr @top
  call void @round_up()
  %object = load ptr addrspace(1), ptr @top
  call void @gc_collect()
  %value = load i32, ptr addrspace(1) %object
  %status = sub i32 %value, 200
  ret i32 %status
}

define internal { ptr addrspace(1), i1 } @next(ptr addrspace(1) %last) "gc-leaf-function" {
  store ptr addrspace(1) %last, ptr @top
  %object = getelementptr i8, ptr addrspace(1) %last, i64 64
  %pair = insertvalue { ptr addrspace(1), i1 } { ptr addrspace(1) null, i1 true }, ptr addrspace(1) %object, 0
  ret { ptr addrspace(1), i1 } %pair
}

define i32 @returned() noinline gc "statepoint-example" {
  %first = call ptr addrspace(1) @gc_new(i32 100)
  call ptr addrspace(1) @gc_new(i32 200)
  %pair = call { ptr addrspace(1), i1 } @next(ptr addrspace(1) %first)
  %object = extractvalue { ptr addrspace(1), i1 } %pair, 0
  call void @gc_collect()
  %value = load i32, ptr addrspace(1) %object
  %status = sub i32 %value, 200
  ret i32 %status
}

define i32 @main() gc "statepoint-example" {
  %a = call i32 @loaded()
  %b = call i32 @returned()
  %either = or i32 %a, %b
  %failed = icmp ne i32 %either, 0
  %status = zext i1 %failed to i32
  ret i32 %status
}
