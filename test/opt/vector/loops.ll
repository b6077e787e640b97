; DEFINE: %{optimize} = %belay --optimize --disable-pass=carry-stores
; RUN: %{optimize} --verify-each -mtriple=x86_64-linux-gnu --remarks=vectorize --emit=llvm %s -o %t 2>&1 \
; RUN:   | FileCheck %s --check-prefixes=CHECK,SHORT
; RUN: FileCheck %s --check-prefix=CODE < %t
; RUN: %{optimize} -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 --remarks=vectorize %s -o %t 2>&1 \
; RUN:   | FileCheck %s --check-prefixes=CHECK,AVX
; RUN: %{optimize} -mtriple=aarch64-linux-gnu --remarks=vectorize %s -o %t 2>&1 | FileCheck %s --check-prefixes=CHECK,SHORT
; RUN: %{optimize} -mtriple=armv7-linux-gnueabihf -mattr=+neon --remarks=vectorize %s -o %t 2>&1 \
; RUN:   | FileCheck %s --check-prefix=ARM

declare void @fail() noreturn cold

; SHORT-DAG: in 'apart': vectorized: width 8, epilogue 0, overlap checks 0
; AVX-DAG: in 'apart': vectorized: width 16, epilogue 4
define void @apart(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %new = add i32 %old, 1
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'may_overlap': vectorized: {{.*}} overlap checks 1
define void @may_overlap(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %new = add i32 %old, 1
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'four_ahead': vectorized: width 4,
define void @four_ahead(ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %later = add i64 %i, 4
  %source = getelementptr inbounds i32, ptr %to, i64 %i
  %old = load i32, ptr %source
  %new = add i32 %old, 1
  %target = getelementptr inbounds i32, ptr %to, i64 %later
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'one_ahead': not vectorized: one trip depends on what another stores
define void @one_ahead(ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %later = add i64 %i, 1
  %source = getelementptr inbounds i32, ptr %to, i64 %i
  %old = load i32, ptr %source
  %new = add i32 %old, 1
  %target = getelementptr inbounds i32, ptr %to, i64 %later
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Sixteen bits of the product are enough.
; CODE-LABEL: @bytes(
; CODE: mul {{.*}}<32 x i16>
define void @bytes(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i8, ptr %from, i64 %i
  %old = load i8, ptr %source
  %wide = zext i8 %old to i32
  %product = mul i32 %wide, 77
  %high = lshr i32 %product, 8
  %new = trunc i32 %high to i8
  %target = getelementptr inbounds i8, ptr %to, i64 %i
  store i8 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'ordered': not vectorized: its floats may not be reordered
define float @ordered(ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ zeroinitializer, %entry ], [ %more, %loop ]
  %source = getelementptr inbounds float, ptr %from, i64 %i
  %old = load float, ptr %source
  %more = fadd float %sum, %old
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret float %more
}

; CODE-LABEL: @unordered(
; CODE: @llvm.vector.reduce.fadd
; CHECK-DAG: in 'unordered': vectorized
define float @unordered(ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ zeroinitializer, %entry ], [ %more, %loop ]
  %source = getelementptr inbounds float, ptr %from, i64 %i
  %old = load float, ptr %source
  %more = fadd reassoc float %sum, %old
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret float %more
}

; The other elements may be read-only, or belong to another thread.
; SHORT-DAG: in 'sometimes': not vectorized: a load or a store is conditional
; AVX-DAG: in 'sometimes': vectorized
define void @sometimes(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %wanted = icmp sgt i32 %old, 0
  br i1 %wanted, label %then, label %latch
then:
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %old, ptr %target
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'checked': vectorized
define void @checked(ptr noalias %to, ptr %from, i64 %n, i64 %length) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %inside = icmp ult i64 %i, %length
  br i1 %inside, label %latch, label %failed
failed:
  call void @fail()
  unreachable
latch:
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %new = add i32 %old, 1
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'references': not vectorized: it has a type that vectors do not hold
define void @references(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds ptr addrspace(1), ptr %from, i64 %i
  %old = load ptr addrspace(1), ptr %source
  %target = getelementptr inbounds ptr addrspace(1), ptr %to, i64 %i
  store ptr addrspace(1) %old, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'declined': not vectorized: its metadata says so
define void @declined(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %new = add i32 %old, 1
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-DAG: in 'asked': vectorized: width 2,
define void @asked(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i64 %i
  %old = load i32, ptr %source
  %new = add i32 %old, 1
  %target = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; ARMv7's vectors flush denormals.
; ARM-DAG: in 'denormals': not vectorized: the target lacks an operation on vectors
; ARM-DAG: in 'fast': vectorized
; CHECK-DAG: in 'denormals': vectorized
define void @denormals(ptr noalias %to, ptr %from, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds float, ptr %from, i32 %i
  %old = load float, ptr %source
  %new = fmul float %old, 3.0
  %target = getelementptr inbounds float, ptr %to, i32 %i
  store float %new, ptr %target
  %next = add nuw nsw i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @fast(ptr noalias %to, ptr %from, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds float, ptr %from, i32 %i
  %old = load float, ptr %source
  %new = fmul fast float %old, 3.0
  %target = getelementptr inbounds float, ptr %to, i32 %i
  store float %new, ptr %target
  %next = add nuw nsw i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'strided': vectorized
; CODE-LABEL: @strided(
; CODE: icmp {{eq|ne}} i64 %{{.*}}, 4
define void @strided(ptr %array, i64 %stride, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %offset = mul i64 %i, %stride
  %at = getelementptr i8, ptr %array, i64 %offset
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-DAG: in 'three_bytes': vectorized
define void @three_bytes(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %first = getelementptr [3 x i8], ptr %from, i64 %i
  %last = getelementptr i8, ptr %first, i64 2
  %red = load i8, ptr %first
  %blue = load i8, ptr %last
  %a = zext i8 %red to i16
  %b = zext i8 %blue to i16
  %c = mul i16 %a, 77
  %d = mul i16 %b, 29
  %sum = add i16 %c, %d
  %target = getelementptr i16, ptr %to, i64 %i
  store i16 %sum, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 false}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.vectorize.width", i32 2}

; Each load would wait for two stores.
; CHECK-DAG: in 'lags_by_seven': not vectorized: one trip depends on what another stores
define void @lags_by_seven(ptr %words, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %words, i64 %i
  %old = load i32, ptr %source
  %new = add i32 %old, 1
  %target = getelementptr inbounds i32, ptr %source, i64 7
  store i32 %new, ptr %target
  %next = add nuw nsw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
