; What the table of passes gives: listing, printing, leaving out, verifying and bisecting.
; RUN: %belay --print-passes | FileCheck %s --check-prefix=LIST
; LIST: {{^}}read
; LIST: promote-allocas optional
; LIST: regalloc

; RUN: %belay --print-after=read %s | FileCheck %s --check-prefix=MEMORY
; RUN: %belay --emit=llvm --disable-pass=simplify --disable-pass=promote-allocas %s | FileCheck %s --check-prefix=MEMORY
; MEMORY-COUNT-2: alloca

; RUN: %belay --print-after=promote-allocas --verify-each %s | FileCheck %s --check-prefix=PROMOTED
; RUN: %belay --emit=llvm --disable-pass=simplify %s | FileCheck %s --check-prefix=PROMOTED
; PROMOTED-NOT: alloca
; PROMOTED: add i32 1, 2

; RUN: %belay --print-after=build-dag %s > %t.dag && %belay --emit=dag %s | cmp - %t.dag
; RUN: %belay --print-after=frame %s > %t.mir && %belay --emit=mir %s | cmp - %t.mir
; RUN: %belay --print-after=select %s | not cmp -s - %t.mir

; RUN: %belay --emit=llvm --opt-bisect-limit=1 %s 2>&1 | FileCheck %s --check-prefix=BISECT
; BISECT: warning: the last step taken, 1, is the pass 'promote-allocas' on 'first'
; BISECT: define i32 @first()
; BISECT-NOT: alloca
; BISECT: define i32 @second()
; BISECT: alloca

; RUN: not %belay --print-after=regaloc %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: there is no pass 'regaloc'
; RUN: not %belay --disable-pass=regalloc %s -o %t.s 2>&1 | FileCheck %s --check-prefix=NEEDED
; NEEDED: error: the pass 'regalloc' cannot be left out

define i32 @first() {
  %slot = alloca i32
  store i32 1, ptr %slot
  %one = load i32, ptr %slot
  %sum = add i32 %one, 2
  ret i32 %sum
}

define i32 @second() {
  %slot = alloca i32
  store i32 1, ptr %slot
  %one = load i32, ptr %slot
  ret i32 %one
}
