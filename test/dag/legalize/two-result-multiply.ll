; Use the low half, the high half and the overflow flag of widening and overflowing multiplies on scalars and vectors.
; RUN: %run-all %s %S/Inputs/two-result-multiply.c

define void @umul_1x32(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load i32, ptr %pa, align 4
  %b = load i32, ptr %pb, align 4
  %both = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %a, i32 %b)
  %product = extractvalue { i32, i1 } %both, 0
  %flag = extractvalue { i32, i1 } %both, 1
  %flag.wide = zext i1 %flag to i32
  store i32 %product, ptr %low, align 4
  store i32 %flag.wide, ptr %overflow, align 4
  %a.wide = zext i32 %a to i64
  %b.wide = zext i32 %b to i64
  %full = mul i64 %a.wide, %b.wide
  %shifted = lshr i64 %full, 32
  %top = trunc i64 %shifted to i32
  store i32 %top, ptr %high, align 4
  ret void
}

define void @umul_1x64(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load i64, ptr %pa, align 4
  %b = load i64, ptr %pb, align 4
  %both = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %a, i64 %b)
  %product = extractvalue { i64, i1 } %both, 0
  %flag = extractvalue { i64, i1 } %both, 1
  %flag.wide = zext i1 %flag to i64
  store i64 %product, ptr %low, align 4
  store i64 %flag.wide, ptr %overflow, align 4
  %a.wide = zext i64 %a to i128
  %b.wide = zext i64 %b to i128
  %full = mul i128 %a.wide, %b.wide
  %shifted = lshr i128 %full, 64
  %top = trunc i128 %shifted to i64
  store i64 %top, ptr %high, align 4
  ret void
}

define void @umul_4x32(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load <4 x i32>, ptr %pa, align 4
  %b = load <4 x i32>, ptr %pb, align 4
  %both = call { <4 x i32>, <4 x i1> } @llvm.umul.with.overflow.v4i32(<4 x i32> %a, <4 x i32> %b)
  %product = extractvalue { <4 x i32>, <4 x i1> } %both, 0
  %flag = extractvalue { <4 x i32>, <4 x i1> } %both, 1
  %flag.wide = zext <4 x i1> %flag to <4 x i32>
  store <4 x i32> %product, ptr %low, align 4
  store <4 x i32> %flag.wide, ptr %overflow, align 4
  %a.wide = zext <4 x i32> %a to <4 x i64>
  %b.wide = zext <4 x i32> %b to <4 x i64>
  %full = mul <4 x i64> %a.wide, %b.wide
  %shifted = lshr <4 x i64> %full, <i64 32, i64 32, i64 32, i64 32>
  %top = trunc <4 x i64> %shifted to <4 x i32>
  store <4 x i32> %top, ptr %high, align 4
  ret void
}

define void @umul_3x32(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load <3 x i32>, ptr %pa, align 4
  %b = load <3 x i32>, ptr %pb, align 4
  %both = call { <3 x i32>, <3 x i1> } @llvm.umul.with.overflow.v3i32(<3 x i32> %a, <3 x i32> %b)
  %product = extractvalue { <3 x i32>, <3 x i1> } %both, 0
  %flag = extractvalue { <3 x i32>, <3 x i1> } %both, 1
  %flag.wide = zext <3 x i1> %flag to <3 x i32>
  store <3 x i32> %product, ptr %low, align 4
  store <3 x i32> %flag.wide, ptr %overflow, align 4
  %a.wide = zext <3 x i32> %a to <3 x i64>
  %b.wide = zext <3 x i32> %b to <3 x i64>
  %full = mul <3 x i64> %a.wide, %b.wide
  %shifted = lshr <3 x i64> %full, <i64 32, i64 32, i64 32>
  %top = trunc <3 x i64> %shifted to <3 x i32>
  store <3 x i32> %top, ptr %high, align 4
  ret void
}

define void @umul_2x64(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load <2 x i64>, ptr %pa, align 4
  %b = load <2 x i64>, ptr %pb, align 4
  %both = call { <2 x i64>, <2 x i1> } @llvm.umul.with.overflow.v2i64(<2 x i64> %a, <2 x i64> %b)
  %product = extractvalue { <2 x i64>, <2 x i1> } %both, 0
  %flag = extractvalue { <2 x i64>, <2 x i1> } %both, 1
  %flag.wide = zext <2 x i1> %flag to <2 x i64>
  store <2 x i64> %product, ptr %low, align 4
  store <2 x i64> %flag.wide, ptr %overflow, align 4
  %a.wide = zext <2 x i64> %a to <2 x i128>
  %b.wide = zext <2 x i64> %b to <2 x i128>
  %full = mul <2 x i128> %a.wide, %b.wide
  %shifted = lshr <2 x i128> %full, <i128 64, i128 64>
  %top = trunc <2 x i128> %shifted to <2 x i64>
  store <2 x i64> %top, ptr %high, align 4
  ret void
}

define void @smul_1x32(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load i32, ptr %pa, align 4
  %b = load i32, ptr %pb, align 4
  %both = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %product = extractvalue { i32, i1 } %both, 0
  %flag = extractvalue { i32, i1 } %both, 1
  %flag.wide = zext i1 %flag to i32
  store i32 %product, ptr %low, align 4
  store i32 %flag.wide, ptr %overflow, align 4
  %a.wide = sext i32 %a to i64
  %b.wide = sext i32 %b to i64
  %full = mul i64 %a.wide, %b.wide
  %shifted = lshr i64 %full, 32
  %top = trunc i64 %shifted to i32
  store i32 %top, ptr %high, align 4
  ret void
}

define void @smul_1x64(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load i64, ptr %pa, align 4
  %b = load i64, ptr %pb, align 4
  %both = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %a, i64 %b)
  %product = extractvalue { i64, i1 } %both, 0
  %flag = extractvalue { i64, i1 } %both, 1
  %flag.wide = zext i1 %flag to i64
  store i64 %product, ptr %low, align 4
  store i64 %flag.wide, ptr %overflow, align 4
  %a.wide = sext i64 %a to i128
  %b.wide = sext i64 %b to i128
  %full = mul i128 %a.wide, %b.wide
  %shifted = lshr i128 %full, 64
  %top = trunc i128 %shifted to i64
  store i64 %top, ptr %high, align 4
  ret void
}

define void @smul_4x32(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load <4 x i32>, ptr %pa, align 4
  %b = load <4 x i32>, ptr %pb, align 4
  %both = call { <4 x i32>, <4 x i1> } @llvm.smul.with.overflow.v4i32(<4 x i32> %a, <4 x i32> %b)
  %product = extractvalue { <4 x i32>, <4 x i1> } %both, 0
  %flag = extractvalue { <4 x i32>, <4 x i1> } %both, 1
  %flag.wide = zext <4 x i1> %flag to <4 x i32>
  store <4 x i32> %product, ptr %low, align 4
  store <4 x i32> %flag.wide, ptr %overflow, align 4
  %a.wide = sext <4 x i32> %a to <4 x i64>
  %b.wide = sext <4 x i32> %b to <4 x i64>
  %full = mul <4 x i64> %a.wide, %b.wide
  %shifted = lshr <4 x i64> %full, <i64 32, i64 32, i64 32, i64 32>
  %top = trunc <4 x i64> %shifted to <4 x i32>
  store <4 x i32> %top, ptr %high, align 4
  ret void
}

define void @smul_3x32(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load <3 x i32>, ptr %pa, align 4
  %b = load <3 x i32>, ptr %pb, align 4
  %both = call { <3 x i32>, <3 x i1> } @llvm.smul.with.overflow.v3i32(<3 x i32> %a, <3 x i32> %b)
  %product = extractvalue { <3 x i32>, <3 x i1> } %both, 0
  %flag = extractvalue { <3 x i32>, <3 x i1> } %both, 1
  %flag.wide = zext <3 x i1> %flag to <3 x i32>
  store <3 x i32> %product, ptr %low, align 4
  store <3 x i32> %flag.wide, ptr %overflow, align 4
  %a.wide = sext <3 x i32> %a to <3 x i64>
  %b.wide = sext <3 x i32> %b to <3 x i64>
  %full = mul <3 x i64> %a.wide, %b.wide
  %shifted = lshr <3 x i64> %full, <i64 32, i64 32, i64 32>
  %top = trunc <3 x i64> %shifted to <3 x i32>
  store <3 x i32> %top, ptr %high, align 4
  ret void
}

define void @smul_2x64(ptr %pa, ptr %pb, ptr %low, ptr %high, ptr %overflow) {
  %a = load <2 x i64>, ptr %pa, align 4
  %b = load <2 x i64>, ptr %pb, align 4
  %both = call { <2 x i64>, <2 x i1> } @llvm.smul.with.overflow.v2i64(<2 x i64> %a, <2 x i64> %b)
  %product = extractvalue { <2 x i64>, <2 x i1> } %both, 0
  %flag = extractvalue { <2 x i64>, <2 x i1> } %both, 1
  %flag.wide = zext <2 x i1> %flag to <2 x i64>
  store <2 x i64> %product, ptr %low, align 4
  store <2 x i64> %flag.wide, ptr %overflow, align 4
  %a.wide = sext <2 x i64> %a to <2 x i128>
  %b.wide = sext <2 x i64> %b to <2 x i128>
  %full = mul <2 x i128> %a.wide, %b.wide
  %shifted = lshr <2 x i128> %full, <i128 64, i128 64>
  %top = trunc <2 x i128> %shifted to <2 x i64>
  store <2 x i64> %top, ptr %high, align 4
  ret void
}

declare { i32, i1 } @llvm.umul.with.overflow.i32(i32, i32)
declare { i64, i1 } @llvm.umul.with.overflow.i64(i64, i64)
declare { <4 x i32>, <4 x i1> } @llvm.umul.with.overflow.v4i32(<4 x i32>, <4 x i32>)
declare { <3 x i32>, <3 x i1> } @llvm.umul.with.overflow.v3i32(<3 x i32>, <3 x i32>)
declare { <2 x i64>, <2 x i1> } @llvm.umul.with.overflow.v2i64(<2 x i64>, <2 x i64>)
declare { i32, i1 } @llvm.smul.with.overflow.i32(i32, i32)
declare { i64, i1 } @llvm.smul.with.overflow.i64(i64, i64)
declare { <4 x i32>, <4 x i1> } @llvm.smul.with.overflow.v4i32(<4 x i32>, <4 x i32>)
declare { <3 x i32>, <3 x i1> } @llvm.smul.with.overflow.v3i32(<3 x i32>, <3 x i32>)
declare { <2 x i64>, <2 x i1> } @llvm.smul.with.overflow.v2i64(<2 x i64>, <2 x i64>)
