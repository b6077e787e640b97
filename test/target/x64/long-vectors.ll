; RUN: %belay -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s
; RUN: %belay -mtriple=x86_64-linux-gnu -mattr=+avx %s -o - | FileCheck %s --check-prefix=AVX
; RUN: %same-text-x64 -mcpu=x86-64-v3 %s

; AVX alone does integers by halves.
; CHECK-LABEL: sum:
; CHECK: vpaddd %ymm1, %ymm0, %ymm0
; CHECK-NEXT: retq
; AVX-LABEL: sum:
; AVX-COUNT-2: vpaddd %xmm
; AVX: vinsertf128
define <8 x i32> @sum(<8 x i32> %a, <8 x i32> %b) nounwind {
  %sum = add <8 x i32> %a, %b
  ret <8 x i32> %sum
}

; CHECK-LABEL: odd:
; CHECK: vaddpd %ymm1, %ymm0, %ymm0
; CHECK-NEXT: retq
define <3 x double> @odd(<3 x double> %a, <3 x double> %b) nounwind {
  %sum = fadd <3 x double> %a, %b
  ret <3 x double> %sum
}

; CHECK-LABEL: widen:
; CHECK-DAG: vpmovzxbd (%rdi), %ymm
; CHECK-DAG: vpmovzxbd 8(%rdi), %ymm
define <16 x i32> @widen(ptr %p) nounwind {
  %bytes = load <16 x i8>, ptr %p
  %wide = zext <16 x i8> %bytes to <16 x i32>
  ret <16 x i32> %wide
}

; CHECK-LABEL: broadcast:
; CHECK: vpbroadcastd (%rdi), %ymm0
define <8 x float> @broadcast(ptr %p) nounwind {
  %x = load float, ptr %p
  %first = insertelement <8 x float> poison, float %x, i32 0
  %all = shufflevector <8 x float> %first, <8 x float> poison, <8 x i32> zeroinitializer
  ret <8 x float> %all
}

; CHECK-LABEL: contracted:
; CHECK: vfnmadd{{[0-9]+}}pd {{.*}}%ymm
define <4 x double> @contracted(<4 x double> %a, <4 x double> %b, <4 x double> %c) nounwind {
  %product = fmul contract <4 x double> %a, %b
  %difference = fsub contract <4 x double> %c, %product
  ret <4 x double> %difference
}

; CHECK-LABEL: masked:
; CHECK: vpcmpgtd
; CHECK-NEXT: vmaskmovps %ymm0, %ymm{{[0-9]+}}, (%rdi)
; CHECK-NEXT: vzeroupper
; CHECK-NEXT: retq
define void @masked(ptr %p, <8 x i32> %a, <8 x i32> %b) nounwind {
  %mask = icmp sgt <8 x i32> %a, %b
  call void @llvm.masked.store.v8i32.p0(<8 x i32> %a, ptr %p, <8 x i1> %mask)
  ret void
}

declare void @other()
declare coldcc void @cold()

; The upper halves are cleared only where they have been used.
; CHECK-LABEL: across_calls:
; CHECK-NOT: vzeroupper
; CHECK: callq other
; CHECK: vmovups %ymm{{[0-9]+}}, [[SLOT:[0-9]*\(%rsp\)]]
; CHECK-NEXT: vzeroupper
; CHECK-NEXT: callq other
; CHECK-NOT: vzeroupper
; CHECK: callq other
; CHECK: vmovups [[SLOT]], %ymm0
; CHECK-NOT: vzeroupper
; CHECK: retq
define <4 x i64> @across_calls(ptr %p) nounwind {
  call void @other()
  %x = load <4 x i64>, ptr %p
  call void @other()
  call void @other()
  ret <4 x i64> %x
}

; coldcc preserves only the low half of a register.
; CHECK-LABEL: across_cold_call:
; CHECK: vmovups %ymm0,
; CHECK: callq cold
define <4 x i64> @across_cold_call(<4 x i64> %x) nounwind {
  call coldcc void @cold()
  ret <4 x i64> %x
}

; CHECK-LABEL: preserving:
; CHECK: vmovups %ymm15,
; CHECK-NOT: vzeroupper
; CHECK: callq other
; CHECK: vmovups {{.*}}, %ymm15
define preserve_allcc void @preserving() nounwind {
  call void @other()
  ret void
}
