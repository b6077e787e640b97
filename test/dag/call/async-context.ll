; An async function asks for the address of its saved context.
; RUN: %run-all %s

define swifttailcc i32 @resume(ptr swiftasync %context) noinline "frame-pointer"="all" {
  %slot = call ptr @llvm.swift.async.context.addr()
  %saved = load ptr, ptr %slot
  %v = load i32, ptr %saved
  ret i32 %v
}
@task = global i32 8
define i32 @main() {
  %v = call swifttailcc i32 @resume(ptr swiftasync @task)
  %wrong = icmp ne i32 %v, 8
  %status = zext i1 %wrong to i32
  ret i32 %status
}
