; What clang seldom writes.
source_filename = "every\0Athing"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl first"
module asm ".globl second"

%0 = type { i8, %pair }
%pair = type <{ i8, ptr }>
%"no body" = type opaque
$group = comdat any
$single = comdat nodeduplicate

@0 = private unnamed_addr constant [3 x i8] c"a\22\00", align 1
@1 = internal local_unnamed_addr global %0 { i8 poison, %pair undef }
@"odd\0Aname" = weak hidden thread_local(initialexec) global [2 x i16] [i16 1, i16 -2], section "s", comdat($group), align 8
@single = linkonce_odr dso_local protected global i128 -170141183460469231731687303715884105728, comdat, code_model "large", !own !0 #1
@outside = external dllimport addrspace(3) externally_initialized global %"no body", no_sanitize_address
@maybe = extern_weak global i1, partition "part"
@shared = common global [4 x double] zeroinitializer
@floats = global { half, bfloat, float, double, x86_fp80, fp128 } { half 1.0, bfloat 0xR7FC1, float 0x7FF4000000000000, double -0.0, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000 }
@short = global fp128 0xL01
@lanes = global <3 x i7> <i7 1, i7 poison, i7 undef>
@splat = global <2 x float> splat (float 2.5)
@inside = global ptr getelementptr inbounds nuw inrange(-1, 4) (%0, ptr @1, i32 0, i32 1, i32 1)
@cast = global ptr addrspace(1) addrspacecast (ptr @1 to ptr addrspace(1))
@distance = global i32 trunc (i64 sub nuw (i64 ptrtoint (ptr dso_local_equivalent @callee to i64), i64 ptrtoaddr (ptr @distance to i64)) to i32)
@number = global ptr inttoptr (i16 -1 to ptr)
@targets = global [2 x ptr] [ptr blockaddress(@control, %far), ptr no_cfi @callee]
@llvm.used = appending global [1 x ptr] [ptr @single], section "llvm.metadata"
@alias = weak_odr alias i8, getelementptr (i8, ptr @shared, i64 8)
@chosen = ifunc void (), ptr @resolver

declare !own !0 cc 200 void @callee(...) addrspace(0) gc "any"
declare zeroext range(i8 1, -1) i8 @attributed(ptr byval(%pair) align 4 initializes((0, 1), (4, 8)) dead_on_unwind, ptr captures(address, ret: provenance) dereferenceable(8) "key"="value", float nofpclass(nan pinf), i128 range(i128 0, 36893488147419103232)) allocsize(3) allockind("alloc,zeroed") memory(read, argmem: readwrite) uwtable(sync) vscale_range(1,2) alignstack(8)

define internal ptr @resolver() prefix i32 7 prologue i8 -112 {
  ret ptr @callee
}

define <2 x float> @compute(i32 %0, <2 x float> %lanes, { i8, [2 x i1] } %record) section "code" align 32 !prof !2 {
  %2 = add nuw nsw i32 %0, -1
  %"a b" = lshr exact i32 %2, 1
  %or = or disjoint i32 %2, %"a b"
  %less = icmp samesign ult i32 %or, 4
  %narrow = trunc nuw i32 %or to i8
  %wide = uitofp nneg i8 %narrow to float
  %sum = fadd reassoc nsz float %wide, 1.0, !fpmath !3
  %negated = fneg fast <2 x float> %lanes
  %ordered = fcmp nnan ord float %sum, %wide
  %double = fpext arcp float %sum to double
  %choice = select ninf i1 %less, float %sum, float poison, !unpredictable !0, !prof !4
  %frozen = freeze float %choice
  %inserted = insertelement <2 x float> %negated, float %frozen, i8 1
  %lane = extractelement <2 x float> %inserted, i64 0
  %bit = extractvalue { i8, [2 x i1] } %record, 1, 0
  %changed = insertvalue { i8, [2 x i1] } %record, i1 %ordered, 1, 1
  %root = tail call afn float @llvm.sqrt.f32(float %lane)
  %shuffled = shufflevector <2 x float> %inserted, <2 x float> undef, <2 x i32> <i32 poison, i32 2>
  ret <2 x float> %shuffled
}

define void @memory(ptr %p, i64 %n, ...) {
entry:
  %array = alloca i8, i64 %n, align 64
  %error = alloca swifterror ptr
  %elsewhere = alloca i32, addrspace(5)
  %member = getelementptr nusw %0, ptr %p, i64 %n, i32 1
  %many = getelementptr i8, ptr %p, <2 x i64> <i64 1, i64 2>
  %address = ptrtoaddr ptr %p to i64
  %loaded = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !range !5, !own !1
  store atomic i32 %loaded, ptr %p syncscope("singlethread") release, align 4
  store volatile i8 0, ptr null, align 4294967296, !nontemporal !6
  %old = cmpxchg weak volatile ptr %p, i32 %loaded, i32 0 acq_rel monotonic, align 8
  %most = atomicrmw fmaximum ptr %p, float 1.0 seq_cst
  fence syncscope("singlethread") seq_cst
  %argument = va_arg ptr %p, double
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "cold"() ]
  %register = call i64 @llvm.read_register.i64(metadata !7)
  %rounded = call float @llvm.experimental.constrained.fadd.f32(float %most, float %most, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  musttail call void (ptr, i64, ...) @memory(ptr %p, i64 %n, ...)
  ret void
}

define i32 @control(i32 %x, ptr %to) personality ptr @callee {
  switch i32 %x, label %loop [ i32 1, label %far
                               i32 -5, label %far ], !prof !8
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %again ]
  br label %step
again:
  %used = add i32 %next, 1
  indirectbr ptr %to, [label %loop, label %far]
step:
  %next = add i32 %i, 1
  invoke cc 200 void (...) @callee(i32 signext %next) #0 to label %again unwind label %pad
far:
  callbr void asm sideeffect alignstack inteldialect "", "r,!i"(i32 %x) to label %done [label %never]
done:
  ret i32 0
never:
  unreachable
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @0]
  resume { ptr, i32 } %caught
}

define ptr addrspace(1) @managed(ptr addrspace(1) %object) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 7, i32 0, ptr elementtype(ptr ()) @resolver, i32 0, i32 1, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object), "gc-transition"(), "deopt"(i32 3) ]
  %result = call ptr @llvm.experimental.gc.result.p0(token %token)
  %moved = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  ret ptr addrspace(1) %moved
}

attributes #0 = { cold "empty" }
attributes #1 = { "data-section"="mine" }

!named = !{!0, !1}
!odd\20name = !{}
!0 = !{}
!1 = distinct !{!1, null, !"\00", ptr @single, <2 x i8> <i8 1, i8 2>, i64 add (i64 ptrtoint (ptr @1 to i64), i64 1), !{!0}}
!2 = !{!"function_entry_count", i64 3}
!3 = !{float 2.5}
!4 = !{!"branch_weights", !"expected", i32 1, i32 2000}
!5 = !{i32 0, i32 9}
!6 = !{i32 1}
!7 = !{!"rsp"}
!8 = !{!"branch_weights", i32 1, i32 2, i32 3}
