/* The intrinsics that belay knows, by their names without "llvm." and the suffixes that spell out types. */
#ifndef BELAY_IR_INTRINSICS_H
#define BELAY_IR_INTRINSICS_H

#include "ir/op.h"

/* What an intrinsic may have beside IrEffects and IrOpTraits. */
typedef enum IrIntrinsicTrait {
  IR_IS_OF_COROUTINES = 1 << 23, /* lower/coroutines removes it. */
  IR_IS_LOWERED = 1 << 24,       /* lower/intrinsics rewrites it in terms of other IR. */
  IR_TARGET_MAY_LOWER = 1 << 25, /* The target may know better than the DAG does how to do it. */
  IR_HAS_FREE_SUFFIX = 1 << 26,  /* Front ends make up their own, and no other intrinsic extends its name. */
  IR_ONLY_ARGUMENTS = 1 << 27,   /* It touches no memory but what its arguments point at. */
  IR_IS_ANNOTATION = 1 << 28,    /* It says something of the program, and makes no code. */
  IR_IS_BULK_ACCESS = 1 << 29,   /* Its arguments are a destination, a source or a byte, a size, and `volatile`. */
  IR_IS_OF_FRAME = 1 << 30,      /* It would mean something else in another function's frame. */
} IrIntrinsicTrait;

/* The third column is the signature, as LLVM 22 has it: the result, a colon, and a letter for each argument.
 * Every capital in a signature stands for one and the same type, and some small letters are derived from that type.
 *
 *   T  any type       I  integers     F  floats     P  pointers       (scalar or vector)
 *   V  any vector     J  a vector of integers       G  a vector of floats
 *   e  its element    i  integers     m  i1s        q  pointers       (as many as it has lanes)
 *   b  i1    c  i8    w  i32    x  i64    n  an integer    d  double    p  a pointer    t  metadata    k  a token
 *   *  anything       .  any further arguments      {}  a struct      #  the next argument is a constant
 *   v  void           ~  likewise, metadata too
 *
 * The fourth says what a call may do. The order of the rows means nothing.
 */
// clang-format off
#define IR_PURE_   IR_OP_COMPUTES
#define IR_LOADS_  (IR_READS | IR_TRAPS | IR_ONLY_ARGUMENTS)
#define IR_STORES_ (IR_LOADS_ | IR_WRITES | IR_PINNED)
#define IR_OPAQUE_ (IR_READS | IR_WRITES | IR_TRAPS | IR_PINNED)
#define IR_NOTE_   (IR_PINNED | IR_IS_ANNOTATION)
#define IR_CORO_   (IR_OPAQUE_ | IR_IS_OF_COROUTINES)
#define IR_RUNS_   (IR_ANY_EFFECT | IR_IS_OF_COROUTINES)
#define IR_INTRINSICS(X) \
  X(ABS, "abs", "I:I#b", IR_PURE_) \
  X(SMAX, "smax", "I:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(SMIN, "smin", "I:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(UMAX, "umax", "I:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(UMIN, "umin", "I:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(SCMP, "scmp", "i:II", IR_PURE_) \
  X(UCMP, "ucmp", "i:II", IR_PURE_) \
  X(BSWAP, "bswap", "I:I", IR_PURE_) \
  X(BITREVERSE, "bitreverse", "I:I", IR_PURE_) \
  X(CTPOP, "ctpop", "I:I", IR_PURE_) \
  X(CTLZ, "ctlz", "I:I#b", IR_PURE_) \
  X(CTTZ, "cttz", "I:I#b", IR_PURE_) \
  X(FSHL, "fshl", "I:III", IR_PURE_) \
  X(FSHR, "fshr", "I:III", IR_PURE_) \
  X(SADD_WITH_OVERFLOW, "sadd.with.overflow", "{Im}:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(UADD_WITH_OVERFLOW, "uadd.with.overflow", "{Im}:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(SSUB_WITH_OVERFLOW, "ssub.with.overflow", "{Im}:II", IR_PURE_) \
  X(USUB_WITH_OVERFLOW, "usub.with.overflow", "{Im}:II", IR_PURE_) \
  X(SMUL_WITH_OVERFLOW, "smul.with.overflow", "{Im}:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(UMUL_WITH_OVERFLOW, "umul.with.overflow", "{Im}:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(SADD_SAT, "sadd.sat", "I:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(UADD_SAT, "uadd.sat", "I:II", IR_PURE_ | IR_OP_COMMUTES) \
  X(SSUB_SAT, "ssub.sat", "I:II", IR_PURE_) \
  X(USUB_SAT, "usub.sat", "I:II", IR_PURE_) \
  X(SSHL_SAT, "sshl.sat", "I:II", IR_PURE_) \
  X(USHL_SAT, "ushl.sat", "I:II", IR_PURE_) \
  X(FPTOSI_SAT, "fptosi.sat", "i:F", IR_PURE_) \
  X(FPTOUI_SAT, "fptoui.sat", "i:F", IR_PURE_) \
  X(SQRT, "sqrt", "F:F", IR_PURE_) \
  X(FABS, "fabs", "F:F", IR_PURE_) \
  X(COPYSIGN, "copysign", "F:FF", IR_PURE_) \
  X(FMA, "fma", "F:FFF", IR_PURE_) \
  X(FMULADD, "fmuladd", "F:FFF", IR_PURE_) \
  X(MINNUM, "minnum", "F:FF", IR_PURE_) \
  X(MAXNUM, "maxnum", "F:FF", IR_PURE_) \
  X(MINIMUM, "minimum", "F:FF", IR_PURE_) \
  X(MAXIMUM, "maximum", "F:FF", IR_PURE_) \
  X(MINIMUMNUM, "minimumnum", "F:FF", IR_PURE_) \
  X(MAXIMUMNUM, "maximumnum", "F:FF", IR_PURE_) \
  X(FLOOR, "floor", "F:F", IR_PURE_) \
  X(CEIL, "ceil", "F:F", IR_PURE_) \
  X(TRUNC, "trunc", "F:F", IR_PURE_) \
  X(RINT, "rint", "F:F", IR_PURE_) \
  X(NEARBYINT, "nearbyint", "F:F", IR_PURE_) \
  X(ROUND, "round", "F:F", IR_PURE_) \
  X(ROUNDEVEN, "roundeven", "F:F", IR_PURE_) \
  X(LROUND, "lround", "i:F", IR_PURE_) \
  X(LLROUND, "llround", "i:F", IR_PURE_) \
  X(LRINT, "lrint", "i:F", IR_PURE_) \
  X(LLRINT, "llrint", "i:F", IR_PURE_) \
  X(POWI, "powi", "F:Fn", IR_PURE_) \
  X(POW, "pow", "F:FF", IR_PURE_) \
  X(SIN, "sin", "F:F", IR_PURE_) \
  X(COS, "cos", "F:F", IR_PURE_) \
  X(TAN, "tan", "F:F", IR_PURE_) \
  X(ASIN, "asin", "F:F", IR_PURE_) \
  X(ACOS, "acos", "F:F", IR_PURE_) \
  X(ATAN, "atan", "F:F", IR_PURE_) \
  X(ATAN2, "atan2", "F:FF", IR_PURE_) \
  X(SINH, "sinh", "F:F", IR_PURE_) \
  X(COSH, "cosh", "F:F", IR_PURE_) \
  X(TANH, "tanh", "F:F", IR_PURE_) \
  X(SINCOS, "sincos", "{FF}:F", IR_PURE_) \
  X(MODF, "modf", "{FF}:F", IR_PURE_) \
  X(EXP, "exp", "F:F", IR_PURE_) \
  X(EXP2, "exp2", "F:F", IR_PURE_) \
  X(EXP10, "exp10", "F:F", IR_PURE_) \
  X(LOG, "log", "F:F", IR_PURE_) \
  X(LOG2, "log2", "F:F", IR_PURE_) \
  X(LOG10, "log10", "F:F", IR_PURE_) \
  X(LDEXP, "ldexp", "F:Fi", IR_PURE_) \
  X(FREXP, "frexp", "{Fi}:F", IR_PURE_) \
  X(IS_FPCLASS, "is.fpclass", "m:F#w", IR_PURE_) \
  X(CANONICALIZE, "canonicalize", "F:F", IR_PURE_) \
  X(REDUCE_ADD, "vector.reduce.add", "e:J", IR_PURE_) \
  X(REDUCE_MUL, "vector.reduce.mul", "e:J", IR_PURE_) \
  X(REDUCE_AND, "vector.reduce.and", "e:J", IR_PURE_) \
  X(REDUCE_OR, "vector.reduce.or", "e:J", IR_PURE_) \
  X(REDUCE_XOR, "vector.reduce.xor", "e:J", IR_PURE_) \
  X(REDUCE_SMAX, "vector.reduce.smax", "e:J", IR_PURE_) \
  X(REDUCE_SMIN, "vector.reduce.smin", "e:J", IR_PURE_) \
  X(REDUCE_UMAX, "vector.reduce.umax", "e:J", IR_PURE_) \
  X(REDUCE_UMIN, "vector.reduce.umin", "e:J", IR_PURE_) \
  X(REDUCE_FADD, "vector.reduce.fadd", "e:eG", IR_PURE_) \
  X(REDUCE_FMUL, "vector.reduce.fmul", "e:eG", IR_PURE_) \
  X(REDUCE_FMAX, "vector.reduce.fmax", "e:G", IR_PURE_) \
  X(REDUCE_FMIN, "vector.reduce.fmin", "e:G", IR_PURE_) \
  X(REDUCE_FMAXIMUM, "vector.reduce.fmaximum", "e:G", IR_PURE_) \
  X(REDUCE_FMINIMUM, "vector.reduce.fminimum", "e:G", IR_PURE_) \
  X(MASKED_LOAD, "masked.load", "V:pmV", IR_LOADS_) \
  X(MASKED_STORE, "masked.store", "v:Vpm", IR_STORES_) \
  X(MASKED_GATHER, "masked.gather", "V:qmV", IR_LOADS_) \
  X(MASKED_SCATTER, "masked.scatter", "v:Vqm", IR_STORES_) \
  X(MASKED_EXPANDLOAD, "masked.expandload", "V:pmV", IR_LOADS_) \
  X(MASKED_COMPRESSSTORE, "masked.compressstore", "v:Vpm", IR_STORES_) \
  X(MEMCPY, "memcpy", "v:ppn#b", IR_STORES_ | IR_IS_BULK_ACCESS) \
  X(MEMCPY_INLINE, "memcpy.inline", "v:ppn#b", IR_STORES_ | IR_IS_BULK_ACCESS) \
  X(MEMMOVE, "memmove", "v:ppn#b", IR_STORES_ | IR_IS_BULK_ACCESS) \
  X(MEMSET, "memset", "v:pcn#b", (IR_STORES_ & ~IR_READS) | IR_IS_BULK_ACCESS) \
  X(MEMSET_INLINE, "memset.inline", "v:pcn#b", (IR_STORES_ & ~IR_READS) | IR_IS_BULK_ACCESS) \
  X(MEMCPY_ATOMIC, "memcpy.element.unordered.atomic", "v:ppn#w", IR_ANY_EFFECT) \
  X(MEMMOVE_ATOMIC, "memmove.element.unordered.atomic", "v:ppn#w", IR_ANY_EFFECT) \
  X(MEMSET_ATOMIC, "memset.element.unordered.atomic", "v:pcn#w", IR_ANY_EFFECT) \
  X(VA_START, "va_start", "v:p", IR_STORES_ | IR_IS_OF_FRAME) \
  X(VA_END, "va_end", "v:p", IR_STORES_) \
  X(VA_COPY, "va_copy", "v:pp", IR_STORES_) \
  X(STACKSAVE, "stacksave", "p:", IR_OPAQUE_) \
  X(STACKRESTORE, "stackrestore", "v:p", IR_OPAQUE_) \
  X(FRAMEADDRESS, "frameaddress", "p:#w", IR_IS_OF_FRAME) \
  X(RETURNADDRESS, "returnaddress", "p:#w", IR_IS_OF_FRAME) \
  X(ADDRESSOFRETURNADDRESS, "addressofreturnaddress", "p:", IR_IS_OF_FRAME) \
  X(PREFETCH, "prefetch", "v:p#w#w#w", IR_PINNED) \
  X(THREADLOCAL_ADDRESS, "threadlocal.address", "p:p", 0) \
  X(THREAD_POINTER, "thread.pointer", "p:", 0) \
  X(PTRMASK, "ptrmask", "P:Pi", IR_PURE_) \
  X(LOAD_RELATIVE, "load.relative", "p:pn", IR_LOADS_) \
  X(TRAP, "trap", "v:", IR_OPAQUE_ | IR_DIVERGES) \
  X(DEBUGTRAP, "debugtrap", "v:", IR_OPAQUE_ | IR_DIVERGES) \
  X(UBSANTRAP, "ubsantrap", "v:#c", IR_OPAQUE_ | IR_DIVERGES) \
  X(EH_TYPEID_FOR, "eh.typeid.for", "w:p", 0) \
  X(EXPECT, "expect", "I:II", 0) \
  X(EXPECT_WITH_PROBABILITY, "expect.with.probability", "I:II#d", 0) \
  X(IS_CONSTANT, "is.constant", "b:T", 0) \
  X(OBJECTSIZE, "objectsize", "n:p#b#b#b", 0) \
  X(LAUNDER_INVARIANT_GROUP, "launder.invariant.group", "P:P", 0) \
  X(STRIP_INVARIANT_GROUP, "strip.invariant.group", "P:P", 0) \
  X(LIFETIME_START, "lifetime.start", "v:p", IR_NOTE_ | IR_WRITES | IR_ONLY_ARGUMENTS) \
  X(LIFETIME_END, "lifetime.end", "v:p", IR_NOTE_ | IR_WRITES | IR_ONLY_ARGUMENTS) \
  X(INVARIANT_START, "invariant.start", "p:#xp", IR_NOTE_) \
  X(INVARIANT_END, "invariant.end", "v:p#xp", IR_NOTE_) \
  X(ASSUME, "assume", "v:b", IR_NOTE_) \
  X(DONOTHING, "donothing", "v:", IR_NOTE_) \
  X(SIDEEFFECT, "sideeffect", "v:", IR_PINNED) \
  X(FAKE_USE, "fake.use", "v:.", IR_PINNED) \
  X(NOALIAS_SCOPE_DECL, "experimental.noalias.scope.decl", "v:t", IR_NOTE_) \
  X(DBG_DECLARE, "dbg.declare", "v:t~", IR_NOTE_) \
  X(DBG_VALUE, "dbg.value", "v:t~", IR_NOTE_) \
  X(DBG_LABEL, "dbg.label", "v:t", IR_NOTE_) \
  X(DBG_ASSIGN, "dbg.assign", "v:t~", IR_NOTE_) \
  X(ARITHMETIC_FENCE, "arithmetic.fence", "F:F", IR_PURE_) \
  X(VECTOR_REVERSE, "vector.reverse", "V:V", IR_PURE_) \
  X(STEPVECTOR, "stepvector", "J:", IR_PURE_) \
  X(READ_REGISTER, "read_register", "n:t", IR_OPAQUE_ | IR_TARGET_MAY_LOWER) \
  X(READ_VOLATILE_REGISTER, "read_volatile_register", "n:t", IR_OPAQUE_ | IR_TARGET_MAY_LOWER) \
  X(WRITE_REGISTER, "write_register", "v:tn", IR_OPAQUE_ | IR_TARGET_MAY_LOWER) \
  X(READCYCLECOUNTER, "readcyclecounter", "x:", IR_OPAQUE_ | IR_TARGET_MAY_LOWER) \
  X(CLEAR_CACHE, "clear_cache", "v:pp", IR_OPAQUE_) \
  X(STACKGUARD, "stackguard", "p:", IR_OPAQUE_) \
  X(STACKPROTECTOR, "stackprotector", "v:pp", IR_OPAQUE_ | IR_IS_OF_FRAME) \
  X(LOCALESCAPE, "localescape", "v:.", IR_OPAQUE_ | IR_IS_OF_FRAME) \
  X(LOCALRECOVER, "localrecover", "p:pp#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(LOCALADDRESS, "localaddress", "p:", IR_OPAQUE_ | IR_IS_OF_FRAME) \
  X(RECOVER_FRAME, "eh.recoverfp", "p:pp", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(EXCEPTION_CODE, "eh.exceptioncode", "w:k", IR_OPAQUE_ | IR_IS_OF_FRAME) \
  X(REENTRY, "belay.reentry", "p:", IR_OPAQUE_ | IR_UNWINDS | IR_IS_OF_FRAME) /* see ir/funclets.h */ \
  X(ANNOTATION, "annotation", "I:Ippw", IR_PINNED) \
  X(PTR_ANNOTATION, "ptr.annotation", "P:Pppw.", IR_PINNED) \
  X(VAR_ANNOTATION, "var.annotation", "v:pppw.", IR_NOTE_) \
  X(SSA_COPY, "ssa.copy", "T:T", 0) \
  X(WIDENABLE_CONDITION, "experimental.widenable.condition", "b:", IR_PINNED) \
  X(GCROOT, "gcroot", "v:pp", IR_OPAQUE_ | IR_IS_OF_FRAME) \
  X(GCREAD, "gcread", "p:pp", IR_LOADS_) \
  X(GCWRITE, "gcwrite", "v:ppp", IR_STORES_) \
  X(GC_STATEPOINT, "experimental.gc.statepoint", "*:.", IR_ANY_EFFECT | IR_HAS_FREE_SUFFIX) \
  X(GC_RESULT, "experimental.gc.result", "*:.", IR_ANY_EFFECT | IR_HAS_FREE_SUFFIX) \
  X(GC_RELOCATE, "experimental.gc.relocate", "*:.", IR_ANY_EFFECT | IR_HAS_FREE_SUFFIX) \
  X(GC_GET_POINTER_BASE, "experimental.gc.get.pointer.base", "P:P", 0 | IR_HAS_FREE_SUFFIX) \
  X(GC_GET_POINTER_OFFSET, "experimental.gc.get.pointer.offset", "x:p", 0 | IR_HAS_FREE_SUFFIX) \
  X(DEOPTIMIZE, "experimental.deoptimize", "*:.", IR_ANY_EFFECT | IR_HAS_FREE_SUFFIX) \
  X(GUARD, "experimental.guard", "v:b.", IR_ANY_EFFECT | IR_HAS_FREE_SUFFIX) \
  X(STACKMAP, "experimental.stackmap", "v:#x#w.", IR_ANY_EFFECT | IR_HAS_FREE_SUFFIX) \
  X(PATCHPOINT, "experimental.patchpoint", "*:#x#wp#w.", IR_ANY_EFFECT | IR_HAS_FREE_SUFFIX) \
  X(CORO_ID, "coro.id", "k:#wppp", IR_CORO_) \
  X(CORO_ALLOC, "coro.alloc", "b:k", IR_CORO_) \
  X(CORO_BEGIN, "coro.begin", "p:kp", IR_CORO_) \
  X(CORO_FREE, "coro.free", "p:kp", IR_CORO_) \
  X(CORO_END, "coro.end", "*:p#b~", IR_CORO_) \
  X(CORO_FRAME, "coro.frame", "p:", IR_CORO_) \
  X(CORO_IS_IN_RAMP, "coro.is_in_ramp", "b:", IR_CORO_) \
  X(CORO_NOOP, "coro.noop", "p:", IR_CORO_) \
  X(CORO_SIZE, "coro.size", "n:", IR_CORO_) \
  X(CORO_ALIGN, "coro.align", "n:", IR_CORO_) \
  X(CORO_SAVE, "coro.save", "k:p", IR_CORO_) \
  X(CORO_SUSPEND, "coro.suspend", "c:k#b", IR_CORO_) \
  X(CORO_DONE, "coro.done", "b:p", IR_CORO_) \
  X(CORO_PROMISE, "coro.promise", "p:p#w#b", IR_CORO_) \
  X(CORO_SUBFN_ADDR, "coro.subfn.addr", "p:p#c", IR_CORO_) \
  X(CORO_RESUME, "coro.resume", "v:p", IR_RUNS_) \
  X(CORO_DESTROY, "coro.destroy", "v:p", IR_RUNS_) \
  X(CORO_AWAIT_VOID, "coro.await.suspend.void", "v:ppp", IR_RUNS_) \
  X(CORO_AWAIT_BOOL, "coro.await.suspend.bool", "b:ppp", IR_RUNS_) \
  X(CORO_AWAIT_HANDLE, "coro.await.suspend.handle", "v:ppp", IR_RUNS_) \
  X(CONSTRAINED, "experimental.constrained", "*:~", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SMUL_FIX, "smul.fix", "I:II#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SMUL_FIX_SAT, "smul.fix.sat", "I:II#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(UMUL_FIX, "umul.fix", "I:II#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(UMUL_FIX_SAT, "umul.fix.sat", "I:II#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SDIV_FIX, "sdiv.fix", "I:II#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SDIV_FIX_SAT, "sdiv.fix.sat", "I:II#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(UDIV_FIX, "udiv.fix", "I:II#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(UDIV_FIX_SAT, "udiv.fix.sat", "I:II#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(CLMUL, "clmul", "I:II", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(FROM_FP16, "convert.from.fp16", "F:n", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(TO_FP16, "convert.to.fp16", "n:F", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(VECTOR_EXTRACT, "vector.extract", "*:V#x", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(VECTOR_INSERT, "vector.insert", "V:V*#x", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SPLICE, "vector.splice", "V:VV#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SPLICE_LEFT, "vector.splice.left", "V:VV#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SPLICE_RIGHT, "vector.splice.right", "V:VV#w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(INTERLEAVE2, "vector.interleave2", "*:VV", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(INTERLEAVE3, "vector.interleave3", "*:VVV", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(INTERLEAVE4, "vector.interleave4", "*:VVVV", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(INTERLEAVE5, "vector.interleave5", "*:VVVVV", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(INTERLEAVE6, "vector.interleave6", "*:VVVVVV", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(INTERLEAVE7, "vector.interleave7", "*:VVVVVVV", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(INTERLEAVE8, "vector.interleave8", "*:VVVVVVVV", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(DEINTERLEAVE2, "vector.deinterleave2", "*:V", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(DEINTERLEAVE3, "vector.deinterleave3", "*:V", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(DEINTERLEAVE4, "vector.deinterleave4", "*:V", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(DEINTERLEAVE5, "vector.deinterleave5", "*:V", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(DEINTERLEAVE6, "vector.deinterleave6", "*:V", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(DEINTERLEAVE7, "vector.deinterleave7", "*:V", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(DEINTERLEAVE8, "vector.deinterleave8", "*:V", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(PARTIAL_REDUCE_ADD, "vector.partial.reduce.add", "J:J*", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(COMPRESS, "experimental.vector.compress", "V:VmV", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(LAST_ACTIVE, "experimental.vector.extract.last.active", "e:Vme", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(ACTIVE_LANE_MASK, "get.active.lane.mask", "J:nn", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(CTTZ_ELTS, "experimental.cttz.elts", "n:J#b", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(STACKADDRESS, "stackaddress", "p:", IR_OPAQUE_ | IR_IS_LOWERED | IR_IS_OF_FRAME) \
  X(DYNAMIC_AREA_OFFSET, "get.dynamic.area.offset", "n:", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(ALLOW_RUNTIME_CHECK, "allow.runtime.check", "b:t", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(ALLOW_UBSAN_CHECK, "allow.ubsan.check", "b:#c", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(PRESERVE_STATIC_OFFSET, "preserve.static.offset", "P:P", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(PSEUDOPROBE, "pseudoprobe", "v:~", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(PCMARKER, "pcmarker", "v:w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(CODEVIEW_ANNOTATION, "codeview.annotation", "v:t", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(MEMSET_PATTERN, "experimental.memset.pattern", "v:pTn#b", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(PREDICATED, "vp", "*:~", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(GET_FPENV, "get.fpenv", "n:", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SET_FPENV, "set.fpenv", "v:n", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(RESET_FPENV, "reset.fpenv", "v:", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(GET_FPMODE, "get.fpmode", "n:", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SET_FPMODE, "set.fpmode", "v:n", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(RESET_FPMODE, "reset.fpmode", "v:", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(ADJUST_TRAMPOLINE, "adjust.trampoline", "p:p", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(INIT_TRAMPOLINE, "init.trampoline", "v:ppp", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(GET_ROUNDING, "get.rounding", "w:", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SET_ROUNDING, "set.rounding", "v:w", IR_OPAQUE_ | IR_IS_LOWERED) \
  X(SETJMP, "eh.sjlj.setjmp", "w:p", IR_ANY_EFFECT | IR_IS_LOWERED | IR_IS_OF_FRAME) \
  X(LONGJMP, "eh.sjlj.longjmp", "v:p", IR_ANY_EFFECT | IR_IS_LOWERED)
// clang-format on

typedef enum IrIntrinsic {
  IR_NO_INTRINSIC,
  IR_UNKNOWN_INTRINSIC, /* Any other name that starts with "llvm."; perhaps the target knows it. */
#define X(name, ...) IR_INTRINSIC_##name,
  IR_INTRINSICS(X)
#undef X
      IR_INTRINSIC_COUNT
} IrIntrinsic;

extern const uint32_t ir_intrinsic_properties[IR_INTRINSIC_COUNT];

/* Whether an intrinsic has any of some effects and traits. No intrinsic, or an unknown one, has every effect. */
static inline bool ir_intrinsic_has(IrIntrinsic intrinsic, uint32_t properties) {
  return ir_intrinsic_properties[intrinsic] & properties;
}

static inline bool ir_may_be_lowered(IrIntrinsic intrinsic) {
  return ir_intrinsic_has(intrinsic, IR_IS_LOWERED | IR_TARGET_MAY_LOWER);
}

IrIntrinsic ir_find_intrinsic(String function_name);
const char *ir_intrinsic_stem(IrIntrinsic known); /* The second column. */

#endif
