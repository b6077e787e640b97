; A loop with more constants than registers makes some of them on each trip, and has nothing to do on its back edge.
; RUN: %belay -O2 -mtriple=x86_64-linux-gnu --emit=mir %s -o - | FileCheck %s --implicit-check-not=MOVE --implicit-check-not=SWAP

; CHECK: b1: {{.*}}from b0 b1,
define void @crowded(ptr %at) nounwind {
entry:
  br label %loop
loop:
  %x0 = load volatile i64, ptr %at
  %x1 = xor i64 %x0, 1311768464867721217
  %x2 = mul i64 %x1, 1311768482114962437
  %x3 = xor i64 %x2, 1311768507985824267
  %x4 = mul i64 %x3, 1311768542480306707
  %x5 = xor i64 %x4, 1311768585598409757
  %x6 = mul i64 %x5, 1311768637340133417
  %x7 = xor i64 %x6, 1311768697705477687
  %x8 = mul i64 %x7, 1311768766694442567
  %x9 = xor i64 %x8, 1311768844307028057
  %x10 = mul i64 %x9, 1311768930543234157
  %x11 = xor i64 %x10, 1311769025403060867
  %x12 = mul i64 %x11, 1311769128886508187
  %x13 = xor i64 %x12, 1311769240993576117
  %x14 = mul i64 %x13, 1311769361724264657
  %x15 = xor i64 %x14, 1311769491078573807
  %x16 = mul i64 %x15, 1311769629056503567
  %x17 = xor i64 %x16, 1311769775658053937
  %x18 = mul i64 %x17, 1311769930883224917
  store volatile i64 %x18, ptr %at
  %is_done = icmp eq i64 %x18, 0
  br i1 %is_done, label %done, label %loop
done:
  ret void
}
