; A poll may take the thread, and a front end may have a strategy of its own.
; RUN: %belay --gc-strategy=other,my-vm --place-safepoints --emit=llvm %s | FileCheck %s
; RUN: %belay --gc-strategy=my-vm --place-safepoints --optimize --emit=llvm %s | FileCheck %s
; RUN: not %belay --gc-strategy=my --place-safepoints %s 2>&1 | FileCheck %s --check-prefix=UNDECLARED
; UNDECLARED: error: unsupported gc strategy "my-vm"
; UNDECLARED: --gc-strategy

; If the poll's own parameter is marked, only a marked one will do.
; RUN: sed 's/(ptr %%thread) {/(ptr "gc-thread" %%thread) {/' %s | not %belay --gc-strategy=my-vm --place-safepoints 2>&1 \
; RUN:   | FileCheck %s --check-prefix=NONE
; RUN: sed 's/(ptr %%self)/(i64 %%self)/' %s | not %belay --gc-strategy=my-vm --place-safepoints 2>&1 \
; RUN:   | FileCheck %s --check-prefix=NONE
; NONE: error: this function has no thread to give @gc.safepoint_poll

; RUN: %belay --gc-strategy=my-vm --place-safepoints -filetype=obj %s -o %t.o
; RUN: %belay --dump-maps %t.o | FileCheck %s --check-prefix=MAP
; MAP: marked:
; MAP: root

@sink = global i32 0

declare void @stop(ptr)

define void @gc.safepoint_poll(ptr %thread) {
  %requested = load volatile i1, ptr %thread
  br i1 %requested, label %stop, label %go
stop:
  call void @stop(ptr %thread)
  br label %go
go:
  ret void
}

; CHECK-LABEL: define void @first({{.*}} gc "my-vm"
; CHECK:       load volatile i1, ptr %self
; CHECK:       @stop(ptr %self)
define void @first(ptr %self) gc "my-vm" {
  ret void
}

; The optimizer keeps a parameter that only a poll will read.
; CHECK-LABEL: define internal {{.*}}void @inner(ptr {{.*}}%unused
; CHECK:       @stop(ptr %unused)
define internal void @inner(ptr %unused, i32 %n) noinline gc "my-vm" {
  store volatile i32 %n, ptr @sink
  ret void
}

; CHECK-LABEL: define void @outer(
; CHECK:       @inner(ptr {{.*}}%own,
define void @outer(ptr %own) gc "my-vm" {
  call void @inner(ptr %own, i32 1)
  ret void
}

; CHECK-LABEL: define void @marked(
; CHECK:       @stop(ptr %mine)
; CHECK:       @stop(ptr %mine)
define void @marked(ptr %other, ptr "gc-thread" %mine, ptr addrspace(1) %object) gc "my-vm" {
  br label %loop
loop:
  store volatile i8 0, ptr addrspace(1) %object
  br label %loop
}
