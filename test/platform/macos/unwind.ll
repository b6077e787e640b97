; A frame has a compact entry where one can describe it, and DWARF's only where none can.
; RUN: %belay -mtriple=arm64-apple-macos13 -filetype=obj %s -o %t.o
; RUN: { llvm-objdump --unwind-info %t.o; llvm-dwarfdump --eh-frame %t.o; } | FileCheck %s --check-prefixes=CHECK,ARM
; RUN: %belay -mtriple=x86_64-apple-macos13 -filetype=obj %s -o %t.o
; RUN: { llvm-objdump --unwind-info %t.o; llvm-dwarfdump --eh-frame %t.o; } | FileCheck %s --check-prefixes=CHECK,X64

declare void @callee(ptr)
declare i32 @__gxx_personality_v0(...)
declare i32 @own_personality(...)

; CHECK: start: {{.*}} _leaf
; ARM: encoding: 0x02000000
; X64: encoding: 0x02010000
define void @leaf() { ret void }

; Apple's AArch64 has a frame record in every function that calls.
; CHECK: start: {{.*}} _keeps_one
; ARM: encoding: 0x04000001
; X64: encoding: 0x02020400
define ptr @keeps_one(ptr %kept) {
  call void @callee(ptr null)
  ret ptr %kept
}

; CHECK: start: {{.*}} _large
; ARM: encoding: 0x04000000
; X64: encoding: 0x04000000
define void @large() {
  %room = alloca [5000 x i8]
  call void @callee(ptr %room)
  ret void
}

; CHECK: start: {{.*}} _cleans_up
; ARM: encoding: 0x44000000
; X64: encoding: 0x41000000
; CHECK-NEXT: personality function: {{.*}} ___gxx_personality_v0
; CHECK-NEXT: LSDA
define void @cleans_up() "frame-pointer"="all" personality ptr @__gxx_personality_v0 {
  invoke void @callee(ptr null) to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}

; CHECK: start: {{.*}} _own_language
; ARM: encoding: 0x03000000
; X64: encoding: 0x04000000
define void @own_language() personality ptr @own_personality {
  call void @callee(ptr null)
  ret void
}

; CHECK: start: {{.*}} _saves_more
; ARM: encoding: 0x03000000
; X64: encoding: 0x04000000
define preserve_mostcc void @saves_more() {
  call void @callee(ptr null)
  ret void
}

; X64: FDE cie
; CHECK: "zPLR"
; CHECK-COUNT-2: FDE cie
; CHECK-NOT: FDE cie
