; An alloca stays static when a call before it is inlined. That of a caught object must.
; RUN: %belay --optimize --verify-each --emit=llvm %s -o - | FileCheck %s
; RUN: %belay --optimize --check %s -o %t.obj
; CHECK-LABEL: void @f(
; CHECK-NOT: br
; CHECK: %caught = alloca i32
; CHECK: br i1 %wanted

target triple = "x86_64-pc-windows-msvc"

@type = external global ptr
declare void @work()
declare void @use(ptr)
declare i32 @__CxxFrameHandler3(...)

define internal void @maybe_work(i1 %wanted) {
  br i1 %wanted, label %yes, label %done
yes:
  call void @work()
  br label %done
done:
  ret void
}

define void @f(i1 %wanted) personality ptr @__CxxFrameHandler3 {
  call void @maybe_work(i1 %wanted)
  %caught = alloca i32
  invoke void @work() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr @type, i32 0, ptr %caught]
  call void @use(ptr %caught) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}
