/* The IR's operations, and the one table of what each of them does. The order of the rows means nothing. */
#ifndef BELAY_IR_OP_H
#define BELAY_IR_OP_H

#include "ir/type.h"

/* What an operation may do at worst. ir/effects.h narrows that for one instruction, by its flags and attributes. */
typedef enum IrEffect {
  IR_READS = 1 << 0,
  IR_WRITES = 1 << 1,
  IR_TRAPS = 1 << 2,    /* Some operands make it undefined, so it must not run where the program would not run it. */
  IR_COLLECTS = 1 << 3, /* Objects may move while it runs. */
  IR_UNWINDS = 1 << 4,
  IR_DIVERGES = 1 << 5, /* It may never finish. */
  IR_PINNED = 1 << 6,   /* It stays where it is, even if nothing uses its value. */
  IR_ANY_EFFECT = IR_READS | IR_WRITES | IR_TRAPS | IR_COLLECTS | IR_UNWINDS | IR_DIVERGES | IR_PINNED,
} IrEffect;

/* What sort of operation it is. These share a word with the effects. */
typedef enum IrOpTrait {
  IR_OP_LEAF = 1 << 8,           /* In no block. */
  IR_OP_INTEGER_BINARY = 1 << 9, /* Two operands of its own type, */
  IR_OP_FLOAT_BINARY = 1 << 10,  /* likewise. */
  IR_OP_CAST = 1 << 11,          /* One operand. */
  IR_OP_ROUNDS = 1 << 12,        /* A cast that takes or gives a float's value, not its bits. */
  IR_OP_COMMUTES = 1 << 13,      /* Its two operands may be exchanged, */
  IR_OP_ASSOCIATES = 1 << 14,    /* and a chain of them regrouped. */
  IR_OP_COMPUTES = 1 << 15,      /* Its value depends on nothing but its operands. */
  IR_OP_ALIGNED = 1 << 16,       /* Has a .log_alignment. */
  IR_OP_CALL = 1 << 17,          /* Has a .call. */
  IR_OP_ENDS_BLOCK = 1 << 18,
  IR_OP_PRIVATE = 1 << 19, /* LLVM has no instruction of this name. */
  IR_OP_PAD = 1 << 20,     /* It follows its block's phis, and only an exception reaches it. */
} IrOpTrait;

/* Name, spelling, effects and traits; then the operands, and which of the instruction's other fields count. */
// clang-format off
#define IR_LEAF_         (IR_OP_LEAF | IR_OP_PRIVATE)
#define IR_INTEGER_      (IR_OP_COMPUTES | IR_OP_INTEGER_BINARY)
#define IR_MONOID_       (IR_INTEGER_ | IR_OP_COMMUTES | IR_OP_ASSOCIATES)
#define IR_FLOAT_        (IR_OP_COMPUTES | IR_OP_FLOAT_BINARY)
#define IR_CAST_         (IR_OP_COMPUTES | IR_OP_CAST)
#define IR_ACCESS_       (IR_OP_ALIGNED | IR_TRAPS)
#define IR_UPDATE_       (IR_READS | IR_WRITES | IR_PINNED)
#define IR_CALL_         (IR_OP_CALL | IR_ANY_EFFECT)
#define IR_PAD_          (IR_OP_PAD | IR_PINNED)
#define IR_END_          (IR_OP_ENDS_BLOCK | IR_PINNED)
#define IR_OPS(X) \
  X(NOP,            "nop",            IR_LEAF_)  /* a removed instruction */ \
  X(ARGUMENT,       "argument",       IR_LEAF_) \
  X(CONSTANT,       "constant",       IR_LEAF_)  /* .constant */ \
  X(INLINE_ASM,     "asm",            IR_LEAF_)  /* only ever a callee; .assembly */ \
  X(METADATA,       "metadata",       IR_LEAF_)  /* only ever an intrinsic's argument; .text if it is a string */ \
  X(ADD,            "add",            IR_MONOID_) \
  X(SUB,            "sub",            IR_INTEGER_) \
  X(MUL,            "mul",            IR_MONOID_) \
  X(UDIV,           "udiv",           IR_INTEGER_ | IR_TRAPS) \
  X(SDIV,           "sdiv",           IR_INTEGER_ | IR_TRAPS) \
  X(UREM,           "urem",           IR_INTEGER_ | IR_TRAPS) \
  X(SREM,           "srem",           IR_INTEGER_ | IR_TRAPS) \
  X(SHL,            "shl",            IR_INTEGER_) \
  X(LSHR,           "lshr",           IR_INTEGER_) \
  X(ASHR,           "ashr",           IR_INTEGER_) \
  X(AND,            "and",            IR_MONOID_) \
  X(OR,             "or",             IR_MONOID_) \
  X(XOR,            "xor",            IR_MONOID_) \
  X(FADD,           "fadd",           IR_FLOAT_ | IR_OP_COMMUTES) \
  X(FSUB,           "fsub",           IR_FLOAT_) \
  X(FMUL,           "fmul",           IR_FLOAT_ | IR_OP_COMMUTES) \
  X(FDIV,           "fdiv",           IR_FLOAT_) \
  X(FREM,           "frem",           IR_FLOAT_) \
  X(FNEG,           "fneg",           IR_OP_COMPUTES) \
  X(TRUNC,          "trunc",          IR_CAST_) \
  X(ZEXT,           "zext",           IR_CAST_) \
  X(SEXT,           "sext",           IR_CAST_) \
  X(FPTRUNC,        "fptrunc",        IR_CAST_ | IR_OP_ROUNDS) \
  X(FPEXT,          "fpext",          IR_CAST_ | IR_OP_ROUNDS) \
  X(FPTOUI,         "fptoui",         IR_CAST_ | IR_OP_ROUNDS) \
  X(FPTOSI,         "fptosi",         IR_CAST_ | IR_OP_ROUNDS) \
  X(UITOFP,         "uitofp",         IR_CAST_ | IR_OP_ROUNDS) \
  X(SITOFP,         "sitofp",         IR_CAST_ | IR_OP_ROUNDS) \
  X(PTRTOINT,       "ptrtoint",       IR_CAST_) \
  X(INTTOPTR,       "inttoptr",       IR_CAST_) \
  X(BITCAST,        "bitcast",        IR_CAST_) \
  X(ADDRSPACECAST,  "addrspacecast",  IR_CAST_) \
  X(ICMP,           "icmp",           IR_OP_COMPUTES)  /* left, right; .detail is an IrPredicate */ \
  X(FCMP,           "fcmp",           IR_OP_COMPUTES)  /* likewise */ \
  X(SELECT,         "select",         IR_OP_COMPUTES)  /* condition, if true, if false; .weights */ \
  X(FREEZE,         "freeze",         IR_OP_COMPUTES) \
  X(PHI,            "phi",            0)               /* a value for each incoming edge; .incoming */ \
  X(EXTRACTELEMENT, "extractelement", IR_OP_COMPUTES)  /* vector, index */ \
  X(INSERTELEMENT,  "insertelement",  IR_OP_COMPUTES)  /* vector, element, index */ \
  X(SHUFFLEVECTOR,  "shufflevector",  IR_OP_COMPUTES)  /* left, right; .lanes */ \
  X(EXTRACTVALUE,   "extractvalue",   IR_OP_COMPUTES)  /* aggregate; .path */ \
  X(INSERTVALUE,    "insertvalue",    IR_OP_COMPUTES)  /* aggregate, member; .path */ \
  X(GEP,            "getelementptr",  IR_OP_COMPUTES)  /* pointer, indices; .element_type */ \
  X(ALLOCA,         "alloca",         IR_OP_ALIGNED)   /* count; .element_type */ \
  X(LOAD,           "load",           IR_ACCESS_ | IR_READS)               /* address; .ordering */ \
  X(STORE,          "store",          IR_ACCESS_ | IR_WRITES | IR_PINNED)  /* address, value; .ordering */ \
  X(FENCE,          "fence",          IR_UPDATE_)               /* .ordering */ \
  X(CMPXCHG,        "cmpxchg",        IR_ACCESS_ | IR_UPDATE_)  /* address, expected, new; .ordering, .detail on failure */ \
  X(ATOMICRMW,      "atomicrmw",      IR_ACCESS_ | IR_UPDATE_)  /* address, value; .ordering, .detail is an IrUpdate */ \
  X(VA_ARG,         "va_arg",         IR_TRAPS | IR_UPDATE_)    /* list */ \
  X(LANDINGPAD,     "landingpad",     IR_PAD_)  /* clauses, all constants: a filter is an array, a catch is not */ \
  X(GC_RESULT,      "gc.result",      IR_OP_PRIVATE | IR_PINNED)  /* token */ \
  X(GC_RELOCATE,    "gc.relocate",    IR_OP_PRIVATE | IR_PINNED)  /* token, or a landing pad of any type; .relocate */ \
  X(COPY,           "copy",           IR_OP_PRIVATE)  /* value: a distinct value with its bits as they are here */ \
  X(KEEP_ALIVE,     "keepalive",      IR_OP_PRIVATE | IR_PINNED)  /* reference: a use that generates no code */ \
  X(CALL,           "call",           IR_CALL_)              /* see IrCall */ \
  X(INVOKE,         "invoke",         IR_CALL_ | IR_END_)    /* likewise; successors: normal, unwind */ \
  X(CALLBR,         "callbr",         IR_CALL_ | IR_END_)    /* likewise; successors: fall-through, then the labels */ \
  X(RET,            "ret",            IR_END_)  /* value, if any */ \
  X(BR,             "br",             IR_END_)  /* condition, if any; successors: true, false; .weights */ \
  X(SWITCH,         "switch",         IR_END_)  /* value, cases; successors: default, then each case's; .weights */ \
  X(INDIRECTBR,     "indirectbr",     IR_END_)  /* address; .weights */ \
  X(RESUME,         "resume",         IR_END_ | IR_UNWINDS)  /* exception */ \
  X(UNREACHABLE,    "unreachable",    IR_END_) \
  /* Funclets: see ir/funclets.h. The first operand of each is a pad's token, or `none`. */ \
  X(CATCHSWITCH,    "catchswitch",    IR_PAD_ | IR_END_ | IR_UNWINDS)  /* parent; successors: handlers, and unwind if .detail */ \
  X(CATCHPAD,       "catchpad",       IR_PAD_ | IR_UPDATE_)  /* its catchswitch, arguments */ \
  X(CLEANUPPAD,     "cleanuppad",     IR_PAD_)               /* parent, arguments */ \
  X(CATCHRET,       "catchret",       IR_END_ | IR_UPDATE_)  /* catchpad; successor */ \
  X(CLEANUPRET,     "cleanupret",     IR_END_ | IR_UNWINDS)  /* cleanuppad; successor: unwind, if any */

typedef enum IrOp {
#define X(name, ...) IR_##name,
  IR_OPS(X)
#undef X
  IR_OP_COUNT
} IrOp;

typedef enum IrOrdering {
  IR_NOT_ATOMIC, IR_UNORDERED, IR_MONOTONIC, IR_ACQUIRE, IR_RELEASE, IR_ACQ_REL, IR_SEQ_CST,
} IrOrdering;

typedef enum IrUpdate {
  IR_UPDATE_XCHG, IR_UPDATE_ADD, IR_UPDATE_SUB, IR_UPDATE_AND, IR_UPDATE_NAND, IR_UPDATE_OR, IR_UPDATE_XOR,
  IR_UPDATE_MAX, IR_UPDATE_MIN, IR_UPDATE_UMAX, IR_UPDATE_UMIN, IR_UPDATE_FADD, IR_UPDATE_FSUB, IR_UPDATE_FMAX,
  IR_UPDATE_FMIN, IR_UPDATE_UINC_WRAP, IR_UPDATE_UDEC_WRAP, IR_UPDATE_USUB_COND, IR_UPDATE_USUB_SAT,
  IR_UPDATE_FMAXIMUM, IR_UPDATE_FMINIMUM,
} IrUpdate;
// clang-format on

typedef enum IrFlag {
  IR_NO_UNSIGNED_WRAP = 1 << 0,
  IR_NO_SIGNED_WRAP = 1 << 1,
  IR_EXACT = 1 << 2,
  IR_DISJOINT = 1 << 3,
  IR_NON_NEGATIVE = 1 << 4,
  IR_REASSOCIATE = 1 << 5,
  IR_NO_NANS = 1 << 6,
  IR_CONTRACT = 1 << 7,
  IR_VOLATILE = 1 << 8,
  IR_SINGLE_THREAD = 1 << 9,
  IR_CLEANUP = 1 << 10,       /* landingpad */
  IR_UNPREDICTABLE = 1 << 11, /* br, select */
  IR_IS_BASE = 1 << 12,       /* Marked !is_base_value. */
  IR_ROOTED = 1 << 13,        /* alloca: every safepoint reports the references in it. */
  IR_STALE = 1 << 14,         /* Of reference type, but only bits: no safepoint reports or changes it. */

  IR_IN_BOUNDS = 1 << 15,               /* getelementptr; never without the next. */
  IR_NO_UNSIGNED_SIGNED_WRAP = 1 << 16, /* getelementptr */
  IR_SAME_SIGN = 1 << 17,               /* icmp */
  IR_NO_INFINITIES = 1 << 18,
  IR_NO_SIGNED_ZEROS = 1 << 19,
  IR_RECIPROCAL = 1 << 20,
  IR_APPROXIMATE = 1 << 21,
  IR_WEAK = 1 << 22,              /* cmpxchg */
  IR_HOLDS_ERROR = 1 << 23,       /* alloca swifterror */
  IR_ADDRESS_ONLY = 1 << 24,      /* A ptrtoint that was written ptrtoaddr. */
  IR_ALIGNMENT_IMPLIED = 1 << 25, /* At IR_DETAIL_VERBATIM: the source gave none. */
  IR_MAKE_IMPLICIT = 1 << 26,     /* br: it tests a pointer that is hardly ever null. */

  IR_FAST_MATH = IR_REASSOCIATE | IR_NO_NANS | IR_NO_INFINITIES | IR_NO_SIGNED_ZEROS | IR_RECIPROCAL | IR_CONTRACT |
                 IR_APPROXIMATE,
  /* Those that make the value poison if they do not hold. */
  IR_PROMISES = IR_NO_UNSIGNED_WRAP | IR_NO_SIGNED_WRAP | IR_EXACT | IR_DISJOINT | IR_NON_NEGATIVE | IR_IN_BOUNDS |
                IR_NO_UNSIGNED_SIGNED_WRAP | IR_SAME_SIGN | IR_NO_NANS | IR_NO_INFINITIES,
} IrFlag;

/* The flags that are written after an opcode, in their order. The first word with a flag stands for all that it has. */
// clang-format off
#define IR_FLAG_WORDS(X) \
  X(IR_IN_BOUNDS | IR_NO_UNSIGNED_SIGNED_WRAP, "inbounds") X(IR_NO_UNSIGNED_SIGNED_WRAP, "nusw") \
  X(IR_NO_UNSIGNED_WRAP, "nuw") X(IR_NO_SIGNED_WRAP, "nsw") X(IR_EXACT, "exact") X(IR_DISJOINT, "disjoint") \
  X(IR_NON_NEGATIVE, "nneg") X(IR_SAME_SIGN, "samesign") X(IR_FAST_MATH, "fast") X(IR_REASSOCIATE, "reassoc") \
  X(IR_NO_NANS, "nnan") X(IR_NO_INFINITIES, "ninf") X(IR_NO_SIGNED_ZEROS, "nsz") X(IR_RECIPROCAL, "arcp") \
  X(IR_CONTRACT, "contract") X(IR_APPROXIMATE, "afn")
// clang-format on

/* Which of those an operation may have, if its value is of this type. */
uint32_t ir_allowed_flags(IrOp op, const IrType *type);

extern const uint32_t ir_op_properties[IR_OP_COUNT];

/* Whether an operation has any of some effects and traits. */
static inline bool ir_op_has(IrOp op, uint32_t properties) { return ir_op_properties[op] & properties; }
static inline bool ir_is_terminator(IrOp op) { return ir_op_has(op, IR_OP_ENDS_BLOCK); }
static inline bool ir_is_cast(IrOp op) { return ir_op_has(op, IR_OP_CAST); }
static inline bool ir_is_call(IrOp op) { return ir_op_has(op, IR_OP_CALL); }
static inline bool ir_is_binary(IrOp op) { return ir_op_has(op, IR_OP_INTEGER_BINARY | IR_OP_FLOAT_BINARY); }

/* Whether later accesses stay after one with this ordering, and whether earlier ones stay before it. */
static inline bool ir_acquires(IrOrdering ordering) {
  return ordering == IR_ACQUIRE || ordering == IR_ACQ_REL || ordering == IR_SEQ_CST;
}
static inline bool ir_releases(IrOrdering ordering) {
  return ordering == IR_RELEASE || ordering == IR_ACQ_REL || ordering == IR_SEQ_CST;
}

const char *ir_op_name(IrOp op);
const char *ir_ordering_name(IrOrdering ordering);
const char *ir_update_name(IrUpdate update);

bool ir_is_valid_cast(IrOp op, const IrType *from, const IrType *to);

#endif
