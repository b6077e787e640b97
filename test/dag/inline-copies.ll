; The inline forms of memcpy and memset never call the library, whatever the size.
; RUN: %run-all %s
; RUN: %belay --emit=dag %s | FileCheck %s

; CHECK-NOT: call @mem
; CHECK:     return

define i32 @main() {
  %from = alloca [1001 x i8]
  %to = alloca [1001 x i8]
  %from.last = getelementptr i8, ptr %from, i32 1000
  %to.last = getelementptr i8, ptr %to, i32 1000
  %to.before = getelementptr i8, ptr %to, i32 999
  store i8 1, ptr %from.last
  store i8 2, ptr %to.last
  call void @llvm.memset.inline.p0.i32(ptr %from, i8 7, i32 1000, i1 false)
  call void @llvm.memcpy.inline.p0.p0.i32(ptr %to, ptr %from, i32 1000, i1 false)
  %a = load i8, ptr %from.last
  %b = load i16, ptr %to.before, align 1
  %a.wrong = icmp ne i8 %a, 1
  %b.wrong = icmp ne i16 %b, u0x0207
  %wrong = or i1 %a.wrong, %b.wrong
  %status = zext i1 %wrong to i32
  ret i32 %status
}
