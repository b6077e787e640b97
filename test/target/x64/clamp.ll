; An unsigned minimum with a limit whose top bit is set is no signed clamp, and so no saturating pack.
; RUN: sed 's/FEATURES/+sse2/' %s > %t.short.ll && %run-x64 %t.short.ll
; RUN: sed 's/FEATURES/+avx2/' %s > %t.long.ll && %run-x64 %t.long.ll

@input = internal global <8 x i32> splat (i32 200000)

define i32 @main() "target-features"="FEATURES" {
  %lanes = load volatile <8 x i32>, ptr @input
  %halved = lshr <8 x i32> %lanes, splat (i32 1)
  %raised = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %halved, <8 x i32> splat (i32 -5))
  %lowered = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %raised, <8 x i32> splat (i32 -2))
  %narrow = trunc <8 x i32> %lowered to <8 x i16>
  %lane = extractelement <8 x i16> %narrow, i32 5
  %wrong = icmp ne i16 %lane, u0x86a0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
