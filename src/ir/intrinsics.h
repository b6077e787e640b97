/* The intrinsics that belay knows, by their names without "llvm." and the suffixes that spell out types. */
#ifndef BELAY_IR_INTRINSICS_H
#define BELAY_IR_INTRINSICS_H

#include "support/base.h"

/* The third column is the signature, as LLVM 22 has it: the result, a colon, and a letter for each argument.
 * Every capital in a signature stands for one and the same type, and some small letters are derived from that type.
 *
 *   T  any type       I  integers     F  floats     P  pointers       (scalar or vector)
 *   V  any vector     J  a vector of integers       G  a vector of floats
 *   e  its element    i  integers     m  i1s        q  pointers       (as many as it has lanes)
 *   b  i1    c  i8    w  i32    x  i64    n  an integer    d  double    p  a pointer    t  metadata    v  void
 *   *  anything       .  any further arguments      {}  a struct      #  the next argument is a constant
 *                     ~  likewise, metadata too
 */
// clang-format off
#define IR_INTRINSICS(X) \
  X(ABS, "abs", "I:I#b") \
  X(SMAX, "smax", "I:II") \
  X(SMIN, "smin", "I:II") \
  X(UMAX, "umax", "I:II") \
  X(UMIN, "umin", "I:II") \
  X(SCMP, "scmp", "i:II") \
  X(UCMP, "ucmp", "i:II") \
  X(BSWAP, "bswap", "I:I") \
  X(BITREVERSE, "bitreverse", "I:I") \
  X(CTPOP, "ctpop", "I:I") \
  X(CTLZ, "ctlz", "I:I#b") \
  X(CTTZ, "cttz", "I:I#b") \
  X(FSHL, "fshl", "I:III") \
  X(FSHR, "fshr", "I:III") \
  X(SADD_WITH_OVERFLOW, "sadd.with.overflow", "{Im}:II") \
  X(UADD_WITH_OVERFLOW, "uadd.with.overflow", "{Im}:II") \
  X(SSUB_WITH_OVERFLOW, "ssub.with.overflow", "{Im}:II") \
  X(USUB_WITH_OVERFLOW, "usub.with.overflow", "{Im}:II") \
  X(SMUL_WITH_OVERFLOW, "smul.with.overflow", "{Im}:II") \
  X(UMUL_WITH_OVERFLOW, "umul.with.overflow", "{Im}:II") \
  X(SADD_SAT, "sadd.sat", "I:II") \
  X(UADD_SAT, "uadd.sat", "I:II") \
  X(SSUB_SAT, "ssub.sat", "I:II") \
  X(USUB_SAT, "usub.sat", "I:II") \
  X(SSHL_SAT, "sshl.sat", "I:II") \
  X(USHL_SAT, "ushl.sat", "I:II") \
  X(FPTOSI_SAT, "fptosi.sat", "i:F") \
  X(FPTOUI_SAT, "fptoui.sat", "i:F") \
  X(SQRT, "sqrt", "F:F") \
  X(FABS, "fabs", "F:F") \
  X(COPYSIGN, "copysign", "F:FF") \
  X(FMA, "fma", "F:FFF") \
  X(FMULADD, "fmuladd", "F:FFF") \
  X(MINNUM, "minnum", "F:FF") \
  X(MAXNUM, "maxnum", "F:FF") \
  X(MINIMUM, "minimum", "F:FF") \
  X(MAXIMUM, "maximum", "F:FF") \
  X(MINIMUMNUM, "minimumnum", "F:FF") \
  X(MAXIMUMNUM, "maximumnum", "F:FF") \
  X(FLOOR, "floor", "F:F") \
  X(CEIL, "ceil", "F:F") \
  X(TRUNC, "trunc", "F:F") \
  X(RINT, "rint", "F:F") \
  X(NEARBYINT, "nearbyint", "F:F") \
  X(ROUND, "round", "F:F") \
  X(ROUNDEVEN, "roundeven", "F:F") \
  X(LROUND, "lround", "i:F") \
  X(LLROUND, "llround", "i:F") \
  X(LRINT, "lrint", "i:F") \
  X(LLRINT, "llrint", "i:F") \
  X(POWI, "powi", "F:Fn") \
  X(POW, "pow", "F:FF") \
  X(SIN, "sin", "F:F") \
  X(COS, "cos", "F:F") \
  X(TAN, "tan", "F:F") \
  X(ASIN, "asin", "F:F") \
  X(ACOS, "acos", "F:F") \
  X(ATAN, "atan", "F:F") \
  X(ATAN2, "atan2", "F:FF") \
  X(SINH, "sinh", "F:F") \
  X(COSH, "cosh", "F:F") \
  X(TANH, "tanh", "F:F") \
  X(SINCOS, "sincos", "{FF}:F") \
  X(MODF, "modf", "{FF}:F") \
  X(EXP, "exp", "F:F") \
  X(EXP2, "exp2", "F:F") \
  X(EXP10, "exp10", "F:F") \
  X(LOG, "log", "F:F") \
  X(LOG2, "log2", "F:F") \
  X(LOG10, "log10", "F:F") \
  X(LDEXP, "ldexp", "F:Fi") \
  X(FREXP, "frexp", "{Fi}:F") \
  X(IS_FPCLASS, "is.fpclass", "m:F#w") \
  X(CANONICALIZE, "canonicalize", "F:F") \
  X(REDUCE_ADD, "vector.reduce.add", "e:J") \
  X(REDUCE_MUL, "vector.reduce.mul", "e:J") \
  X(REDUCE_AND, "vector.reduce.and", "e:J") \
  X(REDUCE_OR, "vector.reduce.or", "e:J") \
  X(REDUCE_XOR, "vector.reduce.xor", "e:J") \
  X(REDUCE_SMAX, "vector.reduce.smax", "e:J") \
  X(REDUCE_SMIN, "vector.reduce.smin", "e:J") \
  X(REDUCE_UMAX, "vector.reduce.umax", "e:J") \
  X(REDUCE_UMIN, "vector.reduce.umin", "e:J") \
  X(REDUCE_FADD, "vector.reduce.fadd", "e:eG") \
  X(REDUCE_FMUL, "vector.reduce.fmul", "e:eG") \
  X(REDUCE_FMAX, "vector.reduce.fmax", "e:G") \
  X(REDUCE_FMIN, "vector.reduce.fmin", "e:G") \
  X(REDUCE_FMAXIMUM, "vector.reduce.fmaximum", "e:G") \
  X(REDUCE_FMINIMUM, "vector.reduce.fminimum", "e:G") \
  X(MASKED_LOAD, "masked.load", "V:pmV") \
  X(MASKED_STORE, "masked.store", "v:Vpm") \
  X(MASKED_GATHER, "masked.gather", "V:qmV") \
  X(MASKED_SCATTER, "masked.scatter", "v:Vqm") \
  X(MASKED_EXPANDLOAD, "masked.expandload", "V:pmV") \
  X(MASKED_COMPRESSSTORE, "masked.compressstore", "v:Vpm") \
  X(MEMCPY, "memcpy", "v:ppn#b") \
  X(MEMCPY_INLINE, "memcpy.inline", "v:ppn#b") \
  X(MEMMOVE, "memmove", "v:ppn#b") \
  X(MEMSET, "memset", "v:pcn#b") \
  X(MEMSET_INLINE, "memset.inline", "v:pcn#b") \
  X(MEMCPY_ATOMIC, "memcpy.element.unordered.atomic", "v:ppn#w") \
  X(MEMMOVE_ATOMIC, "memmove.element.unordered.atomic", "v:ppn#w") \
  X(MEMSET_ATOMIC, "memset.element.unordered.atomic", "v:pcn#w") \
  X(VA_START, "va_start", "v:p") \
  X(VA_END, "va_end", "v:p") \
  X(VA_COPY, "va_copy", "v:pp") \
  X(STACKSAVE, "stacksave", "p:") \
  X(STACKRESTORE, "stackrestore", "v:p") \
  X(FRAMEADDRESS, "frameaddress", "p:#w") \
  X(RETURNADDRESS, "returnaddress", "p:#w") \
  X(ADDRESSOFRETURNADDRESS, "addressofreturnaddress", "p:") \
  X(PREFETCH, "prefetch", "v:p#w#w#w") \
  X(THREADLOCAL_ADDRESS, "threadlocal.address", "p:p") \
  X(THREAD_POINTER, "thread.pointer", "p:") \
  X(PTRMASK, "ptrmask", "P:Pi") \
  X(LOAD_RELATIVE, "load.relative", "p:pn") \
  X(TRAP, "trap", "v:") \
  X(DEBUGTRAP, "debugtrap", "v:") \
  X(UBSANTRAP, "ubsantrap", "v:#c") \
  X(EH_TYPEID_FOR, "eh.typeid.for", "w:p") \
  X(EXPECT, "expect", "I:II") \
  X(EXPECT_WITH_PROBABILITY, "expect.with.probability", "I:II#d") \
  X(IS_CONSTANT, "is.constant", "b:T") \
  X(OBJECTSIZE, "objectsize", "n:p#b#b#b") \
  X(LAUNDER_INVARIANT_GROUP, "launder.invariant.group", "P:P") \
  X(STRIP_INVARIANT_GROUP, "strip.invariant.group", "P:P") \
  X(LIFETIME_START, "lifetime.start", "v:p") \
  X(LIFETIME_END, "lifetime.end", "v:p") \
  X(INVARIANT_START, "invariant.start", "p:#xp") \
  X(INVARIANT_END, "invariant.end", "v:p#xp") \
  X(ASSUME, "assume", "v:b") \
  X(DONOTHING, "donothing", "v:") \
  X(SIDEEFFECT, "sideeffect", "v:") \
  X(FAKE_USE, "fake.use", "v:.") \
  X(NOALIAS_SCOPE_DECL, "experimental.noalias.scope.decl", "v:t") \
  X(DBG_DECLARE, "dbg.declare", "v:t~") \
  X(DBG_VALUE, "dbg.value", "v:t~") \
  X(DBG_LABEL, "dbg.label", "v:t") \
  X(DBG_ASSIGN, "dbg.assign", "v:t~") \
  X(ARITHMETIC_FENCE, "arithmetic.fence", "F:F") \
  X(VECTOR_REVERSE, "vector.reverse", "V:V") \
  X(STEPVECTOR, "stepvector", "J:") \
  X(READ_REGISTER, "read_register", "n:t") \
  X(READ_VOLATILE_REGISTER, "read_volatile_register", "n:t") \
  X(WRITE_REGISTER, "write_register", "v:tn") \
  X(READCYCLECOUNTER, "readcyclecounter", "x:") \
  X(CLEAR_CACHE, "clear_cache", "v:pp") \
  X(STACKGUARD, "stackguard", "p:") \
  X(STACKPROTECTOR, "stackprotector", "v:pp") \
  X(LOCALESCAPE, "localescape", "v:.") \
  X(LOCALRECOVER, "localrecover", "p:pp#w") \
  X(ANNOTATION, "annotation", "I:Ippw") \
  X(PTR_ANNOTATION, "ptr.annotation", "P:Pppw.") \
  X(VAR_ANNOTATION, "var.annotation", "v:pppw.") \
  X(SSA_COPY, "ssa.copy", "T:T") \
  X(WIDENABLE_CONDITION, "experimental.widenable.condition", "b:") \
  X(GCROOT, "gcroot", "v:pp") \
  X(GCREAD, "gcread", "p:pp") \
  X(GCWRITE, "gcwrite", "v:ppp") \
  X(GC_STATEPOINT, "experimental.gc.statepoint", "*:.") \
  X(GC_RESULT, "experimental.gc.result", "*:.") \
  X(GC_RELOCATE, "experimental.gc.relocate", "*:.") \
  X(GC_GET_POINTER_BASE, "experimental.gc.get.pointer.base", "P:P") \
  X(GC_GET_POINTER_OFFSET, "experimental.gc.get.pointer.offset", "x:p") \
  X(DEOPTIMIZE, "experimental.deoptimize", "*:.") \
  X(GUARD, "experimental.guard", "v:b.") \
  X(STACKMAP, "experimental.stackmap", "v:#x#w.") \
  X(PATCHPOINT, "experimental.patchpoint", "*:#x#wp#w.") \
  /* Those from here on are rewritten in terms of the others: see lower/intrinsics/lower.h. */ \
  X(CONSTRAINED, "experimental.constrained", "*:~") \
  X(SMUL_FIX, "smul.fix", "I:II#w") \
  X(SMUL_FIX_SAT, "smul.fix.sat", "I:II#w") \
  X(UMUL_FIX, "umul.fix", "I:II#w") \
  X(UMUL_FIX_SAT, "umul.fix.sat", "I:II#w") \
  X(SDIV_FIX, "sdiv.fix", "I:II#w") \
  X(SDIV_FIX_SAT, "sdiv.fix.sat", "I:II#w") \
  X(UDIV_FIX, "udiv.fix", "I:II#w") \
  X(UDIV_FIX_SAT, "udiv.fix.sat", "I:II#w") \
  X(CLMUL, "clmul", "I:II") \
  X(FROM_FP16, "convert.from.fp16", "F:n") \
  X(TO_FP16, "convert.to.fp16", "n:F") \
  X(VECTOR_EXTRACT, "vector.extract", "*:V#x") \
  X(VECTOR_INSERT, "vector.insert", "V:V*#x") \
  X(SPLICE, "vector.splice", "V:VV#w") \
  X(SPLICE_LEFT, "vector.splice.left", "V:VV#w") \
  X(SPLICE_RIGHT, "vector.splice.right", "V:VV#w") \
  X(INTERLEAVE2, "vector.interleave2", "*:VV") \
  X(INTERLEAVE3, "vector.interleave3", "*:VVV") \
  X(INTERLEAVE4, "vector.interleave4", "*:VVVV") \
  X(INTERLEAVE5, "vector.interleave5", "*:VVVVV") \
  X(INTERLEAVE6, "vector.interleave6", "*:VVVVVV") \
  X(INTERLEAVE7, "vector.interleave7", "*:VVVVVVV") \
  X(INTERLEAVE8, "vector.interleave8", "*:VVVVVVVV") \
  X(DEINTERLEAVE2, "vector.deinterleave2", "*:V") \
  X(DEINTERLEAVE3, "vector.deinterleave3", "*:V") \
  X(DEINTERLEAVE4, "vector.deinterleave4", "*:V") \
  X(DEINTERLEAVE5, "vector.deinterleave5", "*:V") \
  X(DEINTERLEAVE6, "vector.deinterleave6", "*:V") \
  X(DEINTERLEAVE7, "vector.deinterleave7", "*:V") \
  X(DEINTERLEAVE8, "vector.deinterleave8", "*:V") \
  X(PARTIAL_REDUCE_ADD, "vector.partial.reduce.add", "J:J*") \
  X(COMPRESS, "experimental.vector.compress", "V:VmV") \
  X(LAST_ACTIVE, "experimental.vector.extract.last.active", "e:Vme") \
  X(ACTIVE_LANE_MASK, "get.active.lane.mask", "J:nn") \
  X(CTTZ_ELTS, "experimental.cttz.elts", "n:J#b") \
  X(STACKADDRESS, "stackaddress", "p:") \
  X(DYNAMIC_AREA_OFFSET, "get.dynamic.area.offset", "n:") \
  X(ALLOW_RUNTIME_CHECK, "allow.runtime.check", "b:t") \
  X(ALLOW_UBSAN_CHECK, "allow.ubsan.check", "b:#c") \
  X(PRESERVE_STATIC_OFFSET, "preserve.static.offset", "P:P") \
  X(PSEUDOPROBE, "pseudoprobe", "v:~") \
  X(PCMARKER, "pcmarker", "v:w") \
  X(CODEVIEW_ANNOTATION, "codeview.annotation", "v:t") \
  X(MEMSET_PATTERN, "experimental.memset.pattern", "v:pTn#b") \
  X(PREDICATED, "vp", "*:~") \
  X(GET_FPENV, "get.fpenv", "n:") \
  X(SET_FPENV, "set.fpenv", "v:n") \
  X(RESET_FPENV, "reset.fpenv", "v:") \
  X(GET_FPMODE, "get.fpmode", "n:") \
  X(SET_FPMODE, "set.fpmode", "v:n") \
  X(RESET_FPMODE, "reset.fpmode", "v:") \
  X(ADJUST_TRAMPOLINE, "adjust.trampoline", "p:p") \
  /* And these in terms of the target's instructions. */ \
  X(INIT_TRAMPOLINE, "init.trampoline", "v:ppp") \
  X(GET_ROUNDING, "get.rounding", "w:") \
  X(SET_ROUNDING, "set.rounding", "v:w") \
  X(SETJMP, "eh.sjlj.setjmp", "w:p") \
  X(LONGJMP, "eh.sjlj.longjmp", "v:p")
// clang-format on

typedef enum IrIntrinsic {
  IR_NO_INTRINSIC,
  IR_UNKNOWN_INTRINSIC, /* Any other name that starts with "llvm."; perhaps the target knows it. */
#define X(name, ...) IR_INTRINSIC_##name,
  IR_INTRINSICS(X)
#undef X
      IR_INTRINSIC_COUNT
} IrIntrinsic;

/* Besides those that always are, the target may know better than the DAG does how to do these. */
static inline bool ir_may_be_expanded(IrIntrinsic intrinsic) {
  return intrinsic >= IR_INTRINSIC_CONSTRAINED || intrinsic == IR_UNKNOWN_INTRINSIC ||
         (intrinsic >= IR_INTRINSIC_READ_REGISTER && intrinsic <= IR_INTRINSIC_READCYCLECOUNTER);
}

IrIntrinsic ir_find_intrinsic(String function_name);
const char *ir_intrinsic_stem(IrIntrinsic known); /* The second column. */

#endif
