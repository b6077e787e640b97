/* The intrinsics that belay knows, by their names without "llvm." and the suffixes that spell out types. */
#ifndef BELAY_IR_INTRINSICS_H
#define BELAY_IR_INTRINSICS_H

#include "support/base.h"

// clang-format off
#define IR_INTRINSICS(X) \
  X(ABS, "abs") \
  X(SMAX, "smax") \
  X(SMIN, "smin") \
  X(UMAX, "umax") \
  X(UMIN, "umin") \
  X(SCMP, "scmp") \
  X(UCMP, "ucmp") \
  X(BSWAP, "bswap") \
  X(BITREVERSE, "bitreverse") \
  X(CTPOP, "ctpop") \
  X(CTLZ, "ctlz") \
  X(CTTZ, "cttz") \
  X(FSHL, "fshl") \
  X(FSHR, "fshr") \
  X(SADD_WITH_OVERFLOW, "sadd.with.overflow") \
  X(UADD_WITH_OVERFLOW, "uadd.with.overflow") \
  X(SSUB_WITH_OVERFLOW, "ssub.with.overflow") \
  X(USUB_WITH_OVERFLOW, "usub.with.overflow") \
  X(SMUL_WITH_OVERFLOW, "smul.with.overflow") \
  X(UMUL_WITH_OVERFLOW, "umul.with.overflow") \
  X(SADD_SAT, "sadd.sat") \
  X(UADD_SAT, "uadd.sat") \
  X(SSUB_SAT, "ssub.sat") \
  X(USUB_SAT, "usub.sat") \
  X(SSHL_SAT, "sshl.sat") \
  X(USHL_SAT, "ushl.sat") \
  X(FPTOSI_SAT, "fptosi.sat") \
  X(FPTOUI_SAT, "fptoui.sat") \
  X(SQRT, "sqrt") \
  X(FABS, "fabs") \
  X(COPYSIGN, "copysign") \
  X(FMA, "fma") \
  X(FMULADD, "fmuladd") \
  X(MINNUM, "minnum") \
  X(MAXNUM, "maxnum") \
  X(MINIMUM, "minimum") \
  X(MAXIMUM, "maximum") \
  X(MINIMUMNUM, "minimumnum") \
  X(MAXIMUMNUM, "maximumnum") \
  X(FLOOR, "floor") \
  X(CEIL, "ceil") \
  X(TRUNC, "trunc") \
  X(RINT, "rint") \
  X(NEARBYINT, "nearbyint") \
  X(ROUND, "round") \
  X(ROUNDEVEN, "roundeven") \
  X(LROUND, "lround") \
  X(LLROUND, "llround") \
  X(LRINT, "lrint") \
  X(LLRINT, "llrint") \
  X(POWI, "powi") \
  X(POW, "pow") \
  X(SIN, "sin") \
  X(COS, "cos") \
  X(TAN, "tan") \
  X(ASIN, "asin") \
  X(ACOS, "acos") \
  X(ATAN, "atan") \
  X(ATAN2, "atan2") \
  X(SINH, "sinh") \
  X(COSH, "cosh") \
  X(TANH, "tanh") \
  X(SINCOS, "sincos") \
  X(MODF, "modf") \
  X(EXP, "exp") \
  X(EXP2, "exp2") \
  X(EXP10, "exp10") \
  X(LOG, "log") \
  X(LOG2, "log2") \
  X(LOG10, "log10") \
  X(LDEXP, "ldexp") \
  X(FREXP, "frexp") \
  X(IS_FPCLASS, "is.fpclass") \
  X(CANONICALIZE, "canonicalize") \
  X(REDUCE_ADD, "vector.reduce.add") \
  X(REDUCE_MUL, "vector.reduce.mul") \
  X(REDUCE_AND, "vector.reduce.and") \
  X(REDUCE_OR, "vector.reduce.or") \
  X(REDUCE_XOR, "vector.reduce.xor") \
  X(REDUCE_SMAX, "vector.reduce.smax") \
  X(REDUCE_SMIN, "vector.reduce.smin") \
  X(REDUCE_UMAX, "vector.reduce.umax") \
  X(REDUCE_UMIN, "vector.reduce.umin") \
  X(REDUCE_FADD, "vector.reduce.fadd") \
  X(REDUCE_FMUL, "vector.reduce.fmul") \
  X(REDUCE_FMAX, "vector.reduce.fmax") \
  X(REDUCE_FMIN, "vector.reduce.fmin") \
  X(REDUCE_FMAXIMUM, "vector.reduce.fmaximum") \
  X(REDUCE_FMINIMUM, "vector.reduce.fminimum") \
  X(MASKED_LOAD, "masked.load") \
  X(MASKED_STORE, "masked.store") \
  X(MASKED_GATHER, "masked.gather") \
  X(MASKED_SCATTER, "masked.scatter") \
  X(MASKED_EXPANDLOAD, "masked.expandload") \
  X(MASKED_COMPRESSSTORE, "masked.compressstore") \
  X(MEMCPY, "memcpy") \
  X(MEMCPY_INLINE, "memcpy.inline") \
  X(MEMMOVE, "memmove") \
  X(MEMSET, "memset") \
  X(MEMSET_INLINE, "memset.inline") \
  X(MEMCPY_ATOMIC, "memcpy.element.unordered.atomic") \
  X(MEMMOVE_ATOMIC, "memmove.element.unordered.atomic") \
  X(MEMSET_ATOMIC, "memset.element.unordered.atomic") \
  X(VA_START, "va_start") \
  X(VA_END, "va_end") \
  X(VA_COPY, "va_copy") \
  X(STACKSAVE, "stacksave") \
  X(STACKRESTORE, "stackrestore") \
  X(FRAMEADDRESS, "frameaddress") \
  X(RETURNADDRESS, "returnaddress") \
  X(ADDRESSOFRETURNADDRESS, "addressofreturnaddress") \
  X(PREFETCH, "prefetch") \
  X(THREADLOCAL_ADDRESS, "threadlocal.address") \
  X(THREAD_POINTER, "thread.pointer") \
  X(PTRMASK, "ptrmask") \
  X(LOAD_RELATIVE, "load.relative") \
  X(TRAP, "trap") \
  X(DEBUGTRAP, "debugtrap") \
  X(UBSANTRAP, "ubsantrap") \
  X(EH_TYPEID_FOR, "eh.typeid.for") \
  X(EXPECT, "expect") \
  X(EXPECT_WITH_PROBABILITY, "expect.with.probability") \
  X(IS_CONSTANT, "is.constant") \
  X(OBJECTSIZE, "objectsize") \
  X(LAUNDER_INVARIANT_GROUP, "launder.invariant.group") \
  X(STRIP_INVARIANT_GROUP, "strip.invariant.group") \
  X(LIFETIME_START, "lifetime.start") \
  X(LIFETIME_END, "lifetime.end") \
  X(INVARIANT_START, "invariant.start") \
  X(INVARIANT_END, "invariant.end") \
  X(ASSUME, "assume") \
  X(DONOTHING, "donothing") \
  X(SIDEEFFECT, "sideeffect") \
  X(FAKE_USE, "fake.use") \
  X(NOALIAS_SCOPE_DECL, "experimental.noalias.scope.decl") \
  X(DBG_DECLARE, "dbg.declare") \
  X(DBG_VALUE, "dbg.value") \
  X(DBG_LABEL, "dbg.label") \
  X(DBG_ASSIGN, "dbg.assign") \
  X(GC_STATEPOINT, "experimental.gc.statepoint") \
  X(GC_RESULT, "experimental.gc.result") \
  X(GC_RELOCATE, "experimental.gc.relocate") \
  X(GC_GET_POINTER_BASE, "experimental.gc.get.pointer.base") \
  X(GC_GET_POINTER_OFFSET, "experimental.gc.get.pointer.offset") \
  X(DEOPTIMIZE, "experimental.deoptimize") \
  X(GUARD, "experimental.guard") \
  X(STACKMAP, "experimental.stackmap") \
  X(PATCHPOINT, "experimental.patchpoint")
// clang-format on

typedef enum IrIntrinsic {
  IR_NO_INTRINSIC,
  IR_UNKNOWN_INTRINSIC, /* Any other name that starts with "llvm."; perhaps the target knows it. */
#define X(name, ...) IR_INTRINSIC_##name,
  IR_INTRINSICS(X)
#undef X
      IR_INTRINSIC_COUNT
} IrIntrinsic;

IrIntrinsic ir_find_intrinsic(String function_name);

#endif
