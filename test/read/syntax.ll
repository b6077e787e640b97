; One of everything that LLVM 22 prints. It must read alike from text, from what LLVM makes of that text, and from
; bitcode.
; RUN: %belay -mtriple=x86_64-linux-gnu --print-after=verify %s -o - | FileCheck %s
; RUN: llvm-as-22 %s -o %t.bc && llvm-dis-22 %t.bc -o %t.ll
; RUN: %belay -mtriple=x86_64-linux-gnu --print-after=verify %t.ll -o %t.from-text && FileCheck %s < %t.from-text
; RUN: %belay -mtriple=x86_64-linux-gnu --print-after=verify %t.bc -o %t.from-bitcode
; RUN: diff <(grep -v '= type' %t.from-text) <(grep -v '= type' %t.from-bitcode)

source_filename = "syntax"
module asm ".globl marker"

%pair = type { i32, %inner }
%inner = type <{ i8, [2 x i16] }>
%hidden = type opaque

$group = comdat any

; CHECK-DAG: @wide = global i128 {{.*}}
@wide = global i128 -170141183460469231731687303715884105727
; CHECK-DAG: @"odd name\0A" = internal {{.*}}constant [4 x i8] c"a\\\FF\00"
@"odd name\0A" = internal unnamed_addr constant [4 x i8] c"a\\\FF\00", section "here", align 16
@0 = private global %pair { i32 1, %inner <{ i8 2, [2 x i16] [i16 3, i16 -4] }> }
; CHECK-DAG: @field = {{.*}}getelementptr {{.*}}@{{[0-9]+}}, i64 7)
@field = weak_odr hidden global ptr getelementptr inbounds (%pair, ptr @0, i64 0, i32 1, i32 1, i64 1), comdat($group)
; CHECK-DAG: @local = {{.*}}thread_local(initialexec) global
@local = thread_local(initialexec) global <2 x float> <float 1.5, float 0xFFF0000000000000>
@floats = global { half, bfloat, x86_fp80, fp128, double } { half 0.5, bfloat 0xR3F80, x86_fp80 0xK4000C90FDAA22168C235, fp128 0xL00000000000000014000000000000000, double -1.0e-300 }
@mixed = global [3 x i64] [i64 1, i64 ptrtoint (ptr @wide to i64), i64 undef]
@relative = global i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @memory to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@elsewhere = extern_weak global %hidden
@targets = constant [2 x ptr] [ptr blockaddress(@control, %second), ptr blockaddress(@control, %"the third")]
; CHECK-DAG: @other = alias
@other = alias i8, getelementptr (i8, ptr @wide, i64 8)

; CHECK-LABEL: define {{.*}}@arithmetic(
; CHECK: add nuw nsw i32
; CHECK: lshr exact i32
; CHECK: or disjoint i32
; CHECK: zext nneg i32
; CHECK: fadd fast float
; CHECK: fcmp nsz uno
; CHECK: icmp samesign ult i32
; CHECK: shufflevector {{.*}} <i32 0, i32 poison, i32 3>
define fastcc noundef signext i8 @arithmetic(i32 noundef range(i32 0, 9) %0, float nofpclass(nan) %f, <2 x i32> %v) #0 {
  %2 = add nuw nsw i32 %0, -1
  %7 = lshr exact i32 %2, 1
  %8 = or disjoint i32 %7, u0x10
  zext nneg i32 %8 to i64
  %sum = fadd fast float %f, 1.0
  %negated = fneg ninf float %sum
  %nan = fcmp nsz uno float %negated, 0.0
  %less = icmp samesign ult i32 %8, 5
  %frozen = freeze i64 %9
  %lanes = add <2 x i32> %v, splat (i32 7)
  %put = insertelement <2 x i32> %lanes, i32 %2, i64 1
  %shuffled = shufflevector <2 x i32> %put, <2 x i32> zeroinitializer, <3 x i32> <i32 0, i32 poison, i32 3>
  %lane = extractelement <3 x i32> %shuffled, i32 2
  %built = insertvalue %pair poison, i16 9, 1, 1, 0
  %taken = extractvalue %pair %built, 1, 0
  %chosen = select i1 %less, i8 %taken, i8 3, !unpredictable !{}
  ret i8 %chosen
}

; CHECK-LABEL: define {{.*}}@memory(
; CHECK: alloca %pair, i64 %n, align 32
; CHECK: load atomic volatile i32, {{.*}} syncscope("singlethread") acquire, align 4
; CHECK: cmpxchg {{.*}} acq_rel monotonic, align 8
; CHECK: atomicrmw volatile umin
; CHECK: fence seq_cst
define void @memory(ptr byval(%pair) align 8 captures(none) %p, i64 %n, <2 x i64> %offsets, ...) comdat($group) {
  %array = alloca %pair, i64 %n, align 32
  %x = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4, !range !{i32 0, i32 5}
  store atomic i32 %x, ptr %array release, align 4
  %exchanged = cmpxchg weak ptr %p, i64 0, i64 %n acq_rel monotonic
  %old = atomicrmw volatile umin ptr %p, i16 4 monotonic
  fence seq_cst
  %spread = getelementptr inbounds nuw i32, ptr %p, <2 x i64> %offsets
  store <2 x ptr> %spread, ptr %array
  %argument = va_arg ptr %p, double
  ret void
}

; CHECK-LABEL: define {{.*}}@control(
; CHECK: switch i32 {{.*}}
; CHECK: "branch_weights", i32 1, i32 4000000000, i32 3
; CHECK: invoke void {{.*}} [ "deopt"(i32 1) ]
; CHECK: landingpad { ptr, i32 }
define i32 @control(i32 %n, ptr %where) personality ptr @personality {
  switch i32 %n, label %second [ i32 1, label %"the third" i32 2, label %cold ], !prof !0
second:
  %i = phi i32 [ 0, %0 ], [ %next, %second ], [ 1, %"the third" ]
  %next = add i32 %i, 1
  %done = tail call zeroext i1 @test(i32 %next) nounwind
  br i1 %done, label %second, label %"the third"
"the third":
  indirectbr ptr %where, [label %second]
cold:
  invoke void %where() [ "deopt"(i32 1) ] to label %late unwind label %cleanup
cleanup:
  %pad = landingpad { ptr, i32 } cleanup catch ptr @wide filter [1 x ptr] [ptr null]
  resume { ptr, i32 } %pad
early:
  call void @llvm.assume(i1 true) [ "align"(ptr %where, i64 8) ]
  ret i32 %defined.later
late:
  %defined.later = call i32 asm sideeffect "", "=r,0"(i32 %n)
  br label %early
}

declare i32 @personality(...)
declare zeroext i1 @test(i32) memory(argmem: read)

attributes #0 = { nounwind uwtable(sync) alignstack=16 "frame-pointer"="all" "no-value" }

!0 = !{!"branch_weights", !"expected", i32 1, i32 -294967296, i32 3}
