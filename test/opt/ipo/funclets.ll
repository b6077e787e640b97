; RUN: %belay --optimize --verify-each --emit=llvm %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: opt-22 -passes=verify -disable-output %t.ll
; RUN: %belay --optimize --verify-each -filetype=null %s

target triple = "x86_64-pc-windows-msvc"

declare i32 @__CxxFrameHandler3(...)
declare i32 @__C_specific_handler(...)
declare void @risk()
declare void @note(i32) nounwind
declare void @look(ptr) nounwind

@shared = global i32 0
@type = external global i8

define internal void @note_from(ptr %place) {
  %value = load i32, ptr %place
  call void @note(i32 %value)
  ret void
}

define internal void @nothing() { ret void }

; CHECK-LABEL: @promotes(
; CHECK-NOT: alloca
; CHECK: [[PAD:%.*]] = cleanuppad within none
; CHECK-NEXT: call void @note(i32 7) [ "funclet"(token [[PAD]]) ]
; CHECK-NEXT: call void @note(i32 8) [ "funclet"(token [[PAD]]) ]
; CHECK-NEXT: cleanupret from [[PAD]] unwind to caller
define void @promotes() personality ptr @__CxxFrameHandler3 {
entry:
  %local = alloca i32
  store i32 7, ptr %local
  invoke void @risk() to label %done unwind label %first

first:
  %one = cleanuppad within none []
  call void @note_from(ptr %local) [ "funclet"(token %one) ]
  cleanupret from %one unwind label %second

second:
  %two = cleanuppad within none []
  call void @note(i32 8) [ "funclet"(token %two) ]
  cleanupret from %two unwind to caller

done:
  ret void
}

; CHECK-LABEL: @loses_cleanup(
; CHECK-NOT: cleanuppad
; CHECK: call void @risk()
; CHECK-NEXT: ret void
define void @loses_cleanup() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @risk() to label %done unwind label %cleanup

cleanup:
  %pad = cleanuppad within none []
  call void @nothing() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller

done:
  ret void
}

; The callee's cleanup goes on to the catch. In the catch, the callee stays a call.
; CHECK-LABEL: @inlines(
; CHECK: invoke void @risk()
; CHECK: cleanupret from {{.*}} unwind label
; CHECK: [[CATCH:%.*]] = catchpad
; CHECK-NEXT: call void @promotes() alwaysinline [ "funclet"(token [[CATCH]]) ]
define void @inlines() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @promotes() to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  call void @promotes() alwaysinline [ "funclet"(token %pad) ]
  catchret from %pad to label %done

done:
  ret void
}

; CHECK-LABEL: @borrows_personality() {{.*}}personality ptr @__CxxFrameHandler3
; CHECK: cleanuppad
define void @borrows_personality() {
  call void @promotes()
  ret void
}

; CHECK-LABEL: @collected(
; CHECK: call void @promotes()
define void @collected() gc "statepoint-example" {
  call void @promotes()
  ret void
}

; The first store is read beyond a cleanup's end, and the exception's destructor may write what the catch has stored.
; CHECK-LABEL: @keeps_accesses(
; CHECK: store i32 5, ptr [[LOCAL:%.*]],
; CHECK: store i32 6, ptr @shared
; CHECK-NEXT: catchret
; CHECK: [[LATE:%.*]] = load i32, ptr @shared
; CHECK: ret i32 [[LATE]]
define i32 @keeps_accesses() personality ptr @__CxxFrameHandler3 {
entry:
  %local = alloca i32
  invoke void @risk() to label %never unwind label %cleanup

never:
  unreachable

cleanup:
  %first = cleanuppad within none []
  store i32 5, ptr %local
  cleanupret from %first unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  call void @look(ptr %local) [ "funclet"(token %pad) ]
  store i32 6, ptr @shared
  catchret from %pad to label %done

done:
  %late = load i32, ptr @shared
  ret i32 %late
}

; The object stays where the personality routine puts it.
; CHECK-LABEL: @copies_object(
; CHECK: [[OBJECT:%.*]] = alloca [40 x i32], align 4
; CHECK: catchpad within {{.*}} [ptr @type, i32 0, ptr [[OBJECT]]]
define void @copies_object() personality ptr @__CxxFrameHandler3 {
entry:
  %object = alloca [40 x i32], align 4
  %copy = alloca [40 x i32], align 64
  invoke void @risk() to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %pad = catchpad within %switch [ptr @type, i32 0, ptr %object]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %object, i64 160, i1 false)
  call void @llvm.lifetime.end.p0(ptr %object)
  call void @look(ptr %copy) [ "funclet"(token %pad) ]
  catchret from %pad to label %done

done:
  ret void
}

; Splitting the phi needs room before the inner catchswitch.
; CHECK-LABEL: @makes_room(
; CHECK: cleanuppad
; CHECK-NEXT: extractvalue
define i32 @makes_room({ i32, i32 } %pair) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @risk() to label %again unwind label %outer

again:
  invoke void @risk() to label %done unwind label %inner

inner:
  %inner.switch = catchswitch within none [label %inner.catch] unwind label %outer

inner.catch:
  %inner.pad = catchpad within %inner.switch [ptr @type, i32 0, ptr null]
  catchret from %inner.pad to label %done

outer:
  %joined = phi { i32, i32 } [ { i32 1, i32 2 }, %entry ], [ %pair, %inner ]
  %outer.switch = catchswitch within none [label %outer.catch] unwind to caller

outer.catch:
  %outer.pad = catchpad within %outer.switch [ptr null, i32 64, ptr null]
  %member = extractvalue { i32, i32 } %joined, 1
  catchret from %outer.pad to label %done

done:
  %result = phi i32 [ 0, %again ], [ 0, %inner.catch ], [ %member, %outer.catch ]
  ret i32 %result
}

; A __try catches the faults of a function that throws nothing.
; CHECK-LABEL: @tries(
; CHECK: invoke void @note(
define void @tries() personality ptr @__C_specific_handler {
entry:
  invoke void @note(i32 1) to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %except] unwind to caller

except:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %done

done:
  ret void
}

define void @has_buffer() {
  %buffer = alloca [30000 x i8]
  call void @look(ptr %buffer)
  ret void
}

; Each copy would have a buffer of its own.
; CHECK-LABEL: @keeps_frame_small(
; CHECK: call void @has_buffer()
define void @keeps_frame_small() personality ptr @__CxxFrameHandler3 {
entry:
  call void @has_buffer()
  invoke void @risk() to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %done

done:
  ret void
}
