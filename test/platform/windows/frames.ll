; What belongs to a function's frame, whichever funclet asks; and where its __except blocks lie among its calls.
; REQUIRES: wine
; RUN: %run-windows-msvc %s %S/Inputs/throw.cpp
; RUN: %run-windows-msvc --optimize %s %S/Inputs/throw.cpp
; RUN: %run-windows-msvc -O0 --verify-each %s %S/Inputs/throw.cpp

declare void @throw_now()
declare void @raise_now()
declare void @exit(i32)
declare i32 @__CxxFrameHandler3(...)
declare i32 @__C_specific_handler(...)

@finished = global i32 0

define void @require(i1 %holds, i32 %status) noinline nounwind {
  br i1 %holds, label %fine, label %wrong

fine:
  ret void

wrong:
  call void @exit(i32 %status)
  unreachable
}

define void @nothing() noinline { ret void }

define i32 @reads_in_catch(i32 %named, ...) personality ptr @__CxxFrameHandler3 {
entry:
  %list = alloca ptr
  %caller = call ptr @llvm.returnaddress(i32 0)
  %slot = call ptr @llvm.addressofreturnaddress()
  invoke void @throw_now() to label %never unwind label %dispatch

never:
  unreachable

dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  %caller.again = call ptr @llvm.returnaddress(i32 0)
  %slot.again = call ptr @llvm.addressofreturnaddress()
  %is.same.caller = icmp eq ptr %caller, %caller.again
  %is.same.slot = icmp eq ptr %slot, %slot.again
  call void @require(i1 %is.same.caller, i32 10) [ "funclet"(token %pad) ]
  call void @require(i1 %is.same.slot, i32 11) [ "funclet"(token %pad) ]
  call void @llvm.va_start(ptr %list)
  %argument = va_arg ptr %list, i32
  catchret from %pad to label %done

done:
  ret i32 %argument
}

; The __except has no code, and so starts where the call returns.
define void @goes_on_after_call() personality ptr @__C_specific_handler {
entry:
  invoke void @raise_now() to label %done unwind label %finally

finally:
  %cleanup = cleanuppad within none []
  %old = atomicrmw add ptr @finished, i32 1 monotonic
  cleanupret from %cleanup unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %except] unwind to caller

except:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %done

done:
  %ignored = load volatile i32, ptr @finished
  ret void
}

; It starts between two calls in one __try.
define void @goes_on_between_calls() personality ptr @__C_specific_handler {
entry:
  invoke void @raise_now() to label %middle unwind label %finally

finally:
  %cleanup = cleanuppad within none []
  %old = atomicrmw add ptr @finished, i32 1 monotonic
  cleanupret from %cleanup unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %except] unwind to caller

except:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %middle

middle:
  %ignored = load volatile i32, ptr @finished
  invoke void @nothing() to label %done unwind label %finally

done:
  ret void
}

; System V's list has three words, here too.
define x86_64_sysvcc i64 @copies_list(i64 %named, ...) {
  %list = alloca [3 x ptr]
  %copy = alloca [3 x ptr]
  store [3 x ptr] zeroinitializer, ptr %copy
  call void @llvm.va_start(ptr %list)
  call void @llvm.va_copy(ptr %copy, ptr %list)
  %argument = va_arg ptr %copy, i64
  ret i64 %argument
}

define internal void @succeed() {
  call void @exit(i32 0)
  unreachable
}

; Once that is inlined, nothing leads to the catch. The cleanup must still run.
define void @leaves_in_cleanup() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @throw_now() to label %done unwind label %cleanup

cleanup:
  %first = cleanuppad within none []
  call void @succeed() [ "funclet"(token %first) ]
  cleanupret from %first unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %done

done:
  ret void
}

define i32 @main() {
  %read = call i32 (i32, ...) @reads_in_catch(i32 1, i32 42)
  %is.read = icmp eq i32 %read, 42
  call void @require(i1 %is.read, i32 12)

  call void @goes_on_after_call()
  %first = load i32, ptr @finished
  %is.one = icmp eq i32 %first, 1
  call void @require(i1 %is.one, i32 13)

  call void @goes_on_between_calls()
  %second = load i32, ptr @finished
  %is.two = icmp eq i32 %second, 2
  call void @require(i1 %is.two, i32 14)

  %copied = call x86_64_sysvcc i64 (i64, ...) @copies_list(i64 1, i64 43)
  %is.copied = icmp eq i64 %copied, 43
  call void @require(i1 %is.copied, i32 15)

  call void @leaves_in_cleanup()
  ret i32 16
}
