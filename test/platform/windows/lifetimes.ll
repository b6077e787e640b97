; Two buffers of 3,000 bytes need a stack probe unless they share their memory.
; RUN: %belay -mtriple=x86_64-pc-windows-msvc %s -o - | FileCheck %s

declare void @use(ptr)
declare i32 @__CxxFrameHandler3(...)

; CHECK-LABEL: {{^}}one_after_another:
; CHECK-NOT: __chkstk
define void @one_after_another() personality ptr @__CxxFrameHandler3 {
entry:
  %first = alloca [3000 x i8]
  %second = alloca [3000 x i8]
  call void @llvm.lifetime.start(ptr %first)
  call void @use(ptr %first)
  call void @llvm.lifetime.end(ptr %first)
  call void @llvm.lifetime.start(ptr %second)
  invoke void @use(ptr %second) to label %done unwind label %cleanup

cleanup:
  %pad = cleanuppad within none []
  call void @use(ptr %second) [ "funclet"(token %pad) ]
  call void @llvm.lifetime.end(ptr %second)
  cleanupret from %pad unwind to caller

done:
  call void @llvm.lifetime.end(ptr %second)
  ret void
}

; CHECK-LABEL: {{^}}starts_in_cleanup:
; CHECK: __chkstk
define void @starts_in_cleanup() personality ptr @__CxxFrameHandler3 {
entry:
  %first = alloca [3000 x i8]
  %second = alloca [3000 x i8]
  call void @llvm.lifetime.start(ptr %first)
  call void @use(ptr %first)
  call void @llvm.lifetime.end(ptr %first)
  call void @llvm.lifetime.start(ptr %second)
  invoke void @use(ptr %second) to label %done unwind label %cleanup

cleanup:
  %pad = cleanuppad within none []
  call void @llvm.lifetime.start(ptr %first)
  call void @use(ptr %first) [ "funclet"(token %pad) ]
  call void @use(ptr %second) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller

done:
  ret void
}

; CHECK-LABEL: {{^}}outlives_catch:
; CHECK: __chkstk
define void @outlives_catch() personality ptr @__CxxFrameHandler3 {
entry:
  %first = alloca [3000 x i8]
  %second = alloca [3000 x i8]
  call void @llvm.lifetime.start(ptr %first)
  invoke void @use(ptr %first) to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %caught

caught:
  call void @llvm.lifetime.start(ptr %second)
  call void @use(ptr %second)
  ret void

done:
  ret void
}
