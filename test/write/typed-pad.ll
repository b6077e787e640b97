; LLVM has no way to relocate a narrow reference at a landing pad that has a value. What belay's opt writes for one, its
; llc still reads.
; RUN: %belay -passes=rewrite-statepoints-for-gc --bitcode %s -o %t.bc
; RUN: %belay -filetype=obj %t.bc -o %t.o && %belay -filetype=obj %s -o %t.direct.o
; RUN: diff <(%belay --dump-maps %t.o) <(%belay --dump-maps %t.direct.o)

target datalayout = "e-p3:32:32-i64:64-n8:16:32:64-S128"

declare void @throw()
declare void @use(ptr, ptr addrspace(3)) "gc-leaf-function"
declare i32 @personality(...)

define void @f(ptr addrspace(3) %object) gc "statepoint-example" personality ptr @personality {
  invoke void @throw() to label %returned unwind label %pad
returned:
  call void @use(ptr null, ptr addrspace(3) %object)
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  %exception = extractvalue { ptr, i32 } %caught, 0
  call void @use(ptr %exception, ptr addrspace(3) %object)
  ret void
}
