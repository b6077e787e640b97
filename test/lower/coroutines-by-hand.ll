; Coroutines as other front ends write them: unmarked and with the intrinsics of LLVM 14, with no arguments, with a
; switch on an extended result, with a transfer that is a plain coro.resume, and with no suspension at all.
; RUN: %run-all --verify-each %s | FileCheck %s

; CHECK: 0
; CHECK-NEXT: 1
; CHECK-NEXT: 2
; CHECK-NEXT: -1
; CHECK-NEXT: 1000000
; CHECK-NEXT: 7

@format = constant [4 x i8] c"%d\0A\00"
@partners = global [2 x ptr] zeroinitializer
@volleys = global i32 0

define void @print(i32 %n) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %n)
  ret void
}

define ptr @allocate(i32 %size) {
  %bytes = inttoptr i32 %size to ptr
  %memory = call ptr @malloc(ptr %bytes)
  ret ptr %memory
}

define ptr @counter() {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i32 @llvm.coro.size.i32()
  %memory = call ptr @allocate(i32 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %n, 1
  call void @print(i32 %n)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %wide = sext i8 %how to i32
  switch i32 %wide, label %cleanup [ i32 0, label %loop
                                     i32 -1, label %end ]
cleanup:
  call void @print(i32 -1)
  %freed = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %freed)
  br label %end
end:
  %unused = call i1 @llvm.coro.end(ptr %handle, i1 false)
  ret ptr %handle
}

define ptr @player(ptr %partner) {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i32 @llvm.coro.size.i32()
  %memory = call ptr @allocate(i32 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %first, label %end [ i8 0, label %play ]
play:
  %count = load i32, ptr @volleys
  %more = add i32 %count, 1
  store i32 %more, ptr @volleys
  %over = icmp eq i32 %more, 1000000
  %other = load ptr, ptr %partner
  %nobody = call ptr @llvm.coro.noop()
  %next = select i1 %over, ptr %nobody, ptr %other
  %save = call token @llvm.coro.save(ptr null)
  call void @llvm.coro.resume(ptr %next)
  %how = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %how, label %end [ i8 0, label %play ]
end:
  %unused = call i1 @llvm.coro.end(ptr %handle, i1 false)
  ret ptr %handle
}

define i32 @hasty(i32 %n) {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i32 @llvm.coro.size.i32()
  %memory = call ptr @allocate(i32 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %freed = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %freed)
  %unused = call i1 @llvm.coro.end(ptr %handle, i1 false)
  ret i32 %n
}

define i32 @main() {
  %counter = call ptr @counter()
  call void @llvm.coro.resume(ptr %counter)
  call void @llvm.coro.resume(ptr %counter)
  call void @llvm.coro.destroy(ptr %counter)

  %second.place = getelementptr ptr, ptr @partners, i32 1
  %first = call ptr @player(ptr %second.place)
  %second = call ptr @player(ptr @partners)
  store ptr %first, ptr @partners
  store ptr %second, ptr %second.place
  call void @llvm.coro.resume(ptr %first)
  %volleys = load i32, ptr @volleys
  call void @print(i32 %volleys)

  %seven = call i32 @hasty(i32 7)
  call void @print(i32 %seven)
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare ptr @malloc(ptr)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare ptr @llvm.coro.noop()
declare i1 @llvm.coro.end(ptr, i1)
