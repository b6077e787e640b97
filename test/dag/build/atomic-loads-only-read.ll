; Where the processor can load two words at once without writing, an atomic load works on read-only memory.
; RUN: sed 's/PAIR/i128/g; s/SIZE/16/g' %s > %t.wide.ll
; RUN: sed 's/PAIR/i64/g; s/SIZE/8/g' %s > %t.narrow.ll
; RUN: %run-x64 %t.wide.ll -mcpu=x86-64-v3
; RUN: %run-x64 %t.wide.ll -mattr=+avx,+cx16
; RUN: %run-a64 %t.wide.ll -mattr=+lse2
; RUN: %run-a64 %t.wide.ll -mattr=+v8.4a
; RUN: %run-a64 %t.wide.ll -mcpu=neoverse-v1
; RUN: %run-arm %t.narrow.ll
; RUN: %belay -mtriple=aarch64-linux-gnu -mcpu=neoverse-v1 -filetype=asm %t.wide.ll -o - | FileCheck %s
; RUN: %belay -mtriple=aarch64-linux-gnu -mcpu=neoverse-n1 -filetype=asm %t.wide.ll -o - | FileCheck %s --check-prefix=OLDER

; CHECK-LABEL: main:
; CHECK: ldp
; CHECK-NEXT: ldp
; CHECK-NEXT: dmb #9
; CHECK-NEXT: ldar
; CHECK-NEXT: ldp
; CHECK-NEXT: dmb #9
; OLDER: ldaxp

@fixed = constant PAIR -81985529216486895, align SIZE
@address = global ptr @fixed
@changing = global PAIR 0, align SIZE

define i32 @main() {
  %p = load volatile ptr, ptr @address
  %a = load atomic PAIR, ptr %p monotonic, align SIZE
  %b = load atomic PAIR, ptr %p acquire, align SIZE
  %c = load atomic PAIR, ptr %p seq_cst, align SIZE
  store atomic PAIR %c, ptr @changing seq_cst, align SIZE
  %exchange = cmpxchg ptr @changing, PAIR %a, PAIR 7 acq_rel monotonic, align SIZE
  %old = extractvalue { PAIR, i1 } %exchange, 0
  %seven = load atomic PAIR, ptr @changing unordered, align SIZE
  %sum = add PAIR %b, %old
  %total = add PAIR %sum, %seven
  %is_wrong = icmp ne PAIR %total, -163971058432973783
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
