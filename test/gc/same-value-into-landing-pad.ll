; Keep one reference live under two IR names across an invoke, and use the second name in the landing pad.
; RUN: %run-all %s %S/Inputs/same-value-into-landing-pad.cpp
; RUN: %belay -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o && llvm-readobj-22 --stackmap %t.o | FileCheck %s
; CHECK: 5 locations

declare void @maybe_throw(i32)
declare i32 @__gxx_personality_v0(...)

define i32 @guarded(i32 addrspace(1)* %object, i32 %fail) gc "statepoint-example" personality i32 (...)* @__gxx_personality_v0 {
entry:
  %bytes = bitcast i32 addrspace(1)* %object to i8 addrspace(1)*
  %token = invoke token (i64, i32, void (i32)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_isVoidi32f(i64 7, i32 0, void (i32)* @maybe_throw, i32 1, i32 0, i32 %fail, i32 0, i32 0) [ "deopt"(), "gc-live"(i32 addrspace(1)* %object, i8 addrspace(1)* %bytes) ]
          to label %returned unwind label %threw

returned:
  %object.moved = call coldcc i32 addrspace(1)* @llvm.experimental.gc.relocate.p1i32(token %token, i32 0, i32 0)
  %word = load i32, i32 addrspace(1)* %object.moved
  ret i32 %word

threw:
  %pad = landingpad token
          catch i8* null
  %bytes.moved = call coldcc i8 addrspace(1)* @llvm.experimental.gc.relocate.p1i8(token %pad, i32 1, i32 1)
  %byte = load i8, i8 addrspace(1)* %bytes.moved
  %low = zext i8 %byte to i32
  ret i32 %low
}

declare token @llvm.experimental.gc.statepoint.p0f_isVoidi32f(i64, i32, void (i32)*, i32, i32, ...)
declare i32 addrspace(1)* @llvm.experimental.gc.relocate.p1i32(token, i32, i32)
declare i8 addrspace(1)* @llvm.experimental.gc.relocate.p1i8(token, i32, i32)
