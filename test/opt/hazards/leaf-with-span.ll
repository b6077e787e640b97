; A leaf's alloca may hold an interior pointer, since no safepoint sees it. None does once the leaf is inlined, either.
; RUN: %run-x64 --optimize --verify-each %s %moving-gc

declare ptr addrspace(1) @gc_new(i32) "gc-leaf-function"
declare void @gc_collect()

define i32 @first_of(ptr %span) noinline "gc-leaf-function" {
  %start = load ptr addrspace(1), ptr %span
  %value = load i32, ptr addrspace(1) %start
  ret i32 %value
}

define void @find(ptr addrspace(1) %array, ptr %found) noinline "gc-leaf-function" {
  %start = getelementptr i32, ptr addrspace(1) %array, i64 2
  store ptr addrspace(1) %start, ptr %found
  ret void
}

define internal i32 @stores(ptr addrspace(1) %array) "gc-leaf-function" {
  %span = alloca { ptr addrspace(1), i64 }
  %start = getelementptr i32, ptr addrspace(1) %array, i64 1
  store ptr addrspace(1) %start, ptr %span
  %value = call i32 @first_of(ptr %span)
  ret i32 %value
}

define internal i32 @is_given(ptr addrspace(1) %array) gc "statepoint-example" {
  %span = alloca ptr addrspace(1)
  call void @find(ptr addrspace(1) %array, ptr %span)
  %value = call i32 @first_of(ptr %span)
  ret i32 %value
}

define internal i32 @stores_last(ptr addrspace(1) %array) gc "statepoint-example" {
  %span = alloca ptr addrspace(1)
  call void @gc_collect()
  %start = getelementptr i32, ptr addrspace(1) %array, i64 3
  store ptr addrspace(1) %start, ptr %span
  %value = call i32 @first_of(ptr %span)
  ret i32 %value
}

define i32 @main() gc "statepoint-example" {
  %array = call ptr addrspace(1) @gc_new(i32 100)
  %a = call i32 @stores(ptr addrspace(1) %array)
  %b = call i32 @is_given(ptr addrspace(1) %array)
  %c = call i32 @stores_last(ptr addrspace(1) %array)
  call void @gc_collect()
  %some = add i32 %a, %b
  %sum = add i32 %some, %c
  %status = sub i32 %sum, 306
  ret i32 %status
}
