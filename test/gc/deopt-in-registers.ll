; -use-registers-for-deopt-values is about the values that are not references. Without it they go where roots may.
; DEFINE: %{compile} = %belay -filetype=obj %s -o %t.o
; DEFINE: %{check} = llvm-readobj --stackmap %t.o | FileCheck %s
; RUN: %{compile} -mtriple=x86_64-linux-gnu && %{check} -DNUMBER=Indirect -DROOT=Indirect
; RUN: %{compile} -mtriple=x86_64-linux-gnu -use-registers-for-deopt-values && %{check} -DNUMBER=Register -DROOT=Indirect
; RUN: %{compile} -mtriple=aarch64-linux-gnu -use-registers-for-deopt-values && %{check} -DNUMBER=Register -DROOT=Indirect
; RUN: %{compile} -mtriple=x86_64-linux-gnu -max-registers-for-gc-values=4 && %{check} -DNUMBER=Register -DROOT=Register
; RUN: %{compile} -mtriple=x86_64-linux-gnu -max-registers-for-gc-values=4 -use-registers-for-deopt-values=false
; RUN: %{check} -DNUMBER=Indirect -DROOT=Register

; CHECK: #4: [[NUMBER]]
; CHECK: #5: [[ROOT]]

declare void @work()

define i64 @f(i64 %n, ptr addrspace(1) %p) gc "statepoint-example" {
  call void @work() [ "deopt"(i64 %n, ptr addrspace(1) %p) ]
  store i64 %n, ptr addrspace(1) %p
  ret i64 %n
}
