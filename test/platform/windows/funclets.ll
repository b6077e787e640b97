; References survive collections inside funclets: those of the funclet, of its function, of the frames that the
; exception has yet to reach, and of their callers, who keep theirs in registers.
; REQUIRES: wine
; RUN: %run-windows-msvc %s %S/Inputs/throw.cpp %S/Inputs/entries.c %heap
; RUN: %run-windows-msvc --gc-map=compact --optimize %s %S/Inputs/throw.cpp %S/Inputs/entries.c %heap
; RUN: %same-ir %s

declare ptr addrspace(1) @new_cell(i32)
declare void @collect()
declare void @throw_native()
declare void @raise_native()
declare void @expect(i32, i32) "gc-leaf-function"
declare i32 @__CxxFrameHandler3(...)
declare i32 @__C_specific_handler(...)

define void @check(ptr addrspace(1) %cell, i32 %wanted) noinline gc "statepoint-example" {
  call void @collect()
  %value = load i32, ptr addrspace(1) %cell
  call void @expect(i32 %value, i32 %wanted)
  ret void
}

define void @cleans_up(ptr addrspace(1) %outer) gc "statepoint-example" personality ptr @__CxxFrameHandler3 {
entry:
  %own = call ptr addrspace(1) @new_cell(i32 2)
  %derived = getelementptr i8, ptr addrspace(1) %own, i64 4
  invoke void @throw_native() to label %never unwind label %cleanup

never:
  unreachable

cleanup:
  %pad = cleanuppad within none []
  %inner = call ptr addrspace(1) @new_cell(i32 3) [ "funclet"(token %pad) ]
  call void @check(ptr addrspace(1) %own, i32 2) [ "funclet"(token %pad) ]
  call void @check(ptr addrspace(1) %outer, i32 1) [ "funclet"(token %pad) ]
  call void @check(ptr addrspace(1) %inner, i32 3) [ "funclet"(token %pad) ]
  %twice = load i32, ptr addrspace(1) %derived
  call void @expect(i32 %twice, i32 4) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
}

; The catch catches another exception itself, and then hands the function a reference.
define ptr addrspace(1) @catches() gc "statepoint-example" personality ptr @__CxxFrameHandler3 {
entry:
  %first = call ptr addrspace(1) @new_cell(i32 10)
  %second = invoke ptr addrspace(1) @new_cell(i32 1) to label %body unwind label %dispatch

body:
  invoke void @cleans_up(ptr addrspace(1) %second) to label %done unwind label %dispatch

dispatch:
  %latest = phi ptr addrspace(1) [ %first, %entry ], [ %second, %body ]
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  %made = call ptr addrspace(1) @new_cell(i32 20) [ "funclet"(token %pad) ]
  call void @check(ptr addrspace(1) %latest, i32 1) [ "funclet"(token %pad) ]
  invoke void @cleans_up(ptr addrspace(1) %latest) [ "funclet"(token %pad) ] to label %leave unwind label %again

again:
  %inner.switch = catchswitch within %pad [label %inner] unwind to caller

inner:
  %inner.pad = catchpad within %inner.switch [ptr null, i32 64, ptr null]
  call void @check(ptr addrspace(1) %made, i32 20) [ "funclet"(token %inner.pad) ]
  catchret from %inner.pad to label %leave

leave:
  call void @check(ptr addrspace(1) %made, i32 20) [ "funclet"(token %pad) ]
  catchret from %pad to label %done

done:
  %result = phi ptr addrspace(1) [ null, %body ], [ %made, %leave ]
  call void @check(ptr addrspace(1) %first, i32 10)
  ret ptr addrspace(1) %result
}

define void @tries() gc "statepoint-example" personality ptr @__C_specific_handler {
entry:
  %cell = call ptr addrspace(1) @new_cell(i32 30)
  invoke void @raise_native() to label %done unwind label %finally

finally:
  %cleanup = cleanuppad within none []
  call void @check(ptr addrspace(1) %cell, i32 30) [ "funclet"(token %cleanup) ]
  cleanupret from %cleanup unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %except] unwind to caller

except:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %done

done:
  call void @check(ptr addrspace(1) %cell, i32 30)
  ret void
}

; The place where it goes on has no code of its own.
define void @swallows() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @throw_native() to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller

catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %done

done:
  call void @expect(i32 0, i32 0)
  ret void
}

define void @test() gc "statepoint-example" {
  %a = call ptr addrspace(1) @new_cell(i32 100)
  %b = call ptr addrspace(1) @new_cell(i32 200)
  %c = call ptr addrspace(1) @new_cell(i32 300)
  %caught = call ptr addrspace(1) @catches()
  call void @tries()
  call void @swallows()
  call void @check(ptr addrspace(1) %a, i32 100)
  call void @check(ptr addrspace(1) %b, i32 200)
  call void @check(ptr addrspace(1) %c, i32 300)
  call void @check(ptr addrspace(1) %caught, i32 20)
  ret void
}
