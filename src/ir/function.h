/* A function body. Every value, arguments and constants included, is an index into one flat array of
 * instructions; a block threads its own through `next` and `previous`. There are no use lists: a pass that
 * replaces values records them in a table, and applies it in one sweep. A body lives in one arena. */
#ifndef BELAY_IR_FUNCTION_H
#define BELAY_IR_FUNCTION_H

#include "ir/module.h"
#include "support/flow.h"

typedef uint32_t IrValue;   /* 0 is no value. Argument i is value i + 1. */
typedef uint32_t IrBlockId; /* 0 is the entry. */
#define IR_NO_BLOCK UINT32_MAX

/* Name, spelling; then the operands, and which of the instruction's other fields count. */
// clang-format off
#define IR_OPS(X) \
  X(NOP, "nop")                     /* a removed instruction */ \
  X(ARGUMENT, "argument")           /* in no block */ \
  X(CONSTANT, "constant")           /* in no block; .constant */ \
  X(INLINE_ASM, "asm")              /* in no block, and only ever a callee; .assembly */ \
  X(METADATA, "metadata")           /* in no block, and only ever an intrinsic's argument; .text if it is a string */ \
  X(ADD, "add") X(SUB, "sub") X(MUL, "mul") X(UDIV, "udiv") X(SDIV, "sdiv") X(UREM, "urem") X(SREM, "srem") \
  X(SHL, "shl") X(LSHR, "lshr") X(ASHR, "ashr") X(AND, "and") X(OR, "or") X(XOR, "xor") \
  X(FADD, "fadd") X(FSUB, "fsub") X(FMUL, "fmul") X(FDIV, "fdiv") X(FREM, "frem") X(FNEG, "fneg") \
  X(TRUNC, "trunc") X(ZEXT, "zext") X(SEXT, "sext") X(FPTRUNC, "fptrunc") X(FPEXT, "fpext") \
  X(FPTOUI, "fptoui") X(FPTOSI, "fptosi") X(UITOFP, "uitofp") X(SITOFP, "sitofp") \
  X(PTRTOINT, "ptrtoint") X(INTTOPTR, "inttoptr") X(BITCAST, "bitcast") X(ADDRSPACECAST, "addrspacecast") \
  X(ICMP, "icmp") X(FCMP, "fcmp")   /* left, right; .detail is an IrPredicate */ \
  X(SELECT, "select")               /* condition, if true, if false; .weights */ \
  X(FREEZE, "freeze") \
  X(PHI, "phi")                     /* a value for each incoming edge; .incoming */ \
  X(EXTRACTELEMENT, "extractelement") /* vector, index */ \
  X(INSERTELEMENT, "insertelement") /* vector, element, index */ \
  X(SHUFFLEVECTOR, "shufflevector") /* left, right; .lanes */ \
  X(EXTRACTVALUE, "extractvalue")   /* aggregate; .path */ \
  X(INSERTVALUE, "insertvalue")     /* aggregate, member; .path */ \
  X(GEP, "getelementptr")           /* pointer, indices; .element_type */ \
  X(ALLOCA, "alloca")               /* count; .element_type, .log_alignment */ \
  X(LOAD, "load")                   /* address; .log_alignment, .ordering */ \
  X(STORE, "store")                 /* address, value; .log_alignment, .ordering */ \
  X(FENCE, "fence")                 /* .ordering */ \
  X(CMPXCHG, "cmpxchg")             /* address, expected, new; .log_alignment, .ordering, .detail on failure */ \
  X(ATOMICRMW, "atomicrmw")         /* address, value; .log_alignment, .ordering, .detail is an IrUpdate */ \
  X(VA_ARG, "va_arg")               /* list */ \
  X(LANDINGPAD, "landingpad")       /* clauses, all constants: a filter is an array, a catch is not */ \
  X(GC_RESULT, "gc.result")         /* token */ \
  X(GC_RELOCATE, "gc.relocate")     /* token, or a landing pad of any type; .relocate */ \
  X(COPY, "copy")                   /* value: a distinct value with its bits as they are here; see IR_STALE */ \
  X(KEEP_ALIVE, "keepalive")        /* reference: a use that generates no code */ \
  X(CALL, "call")                   /* see IrCall; .call */ \
  X(INVOKE, "invoke")               /* likewise; successors: normal, unwind */ \
  X(CALLBR, "callbr")               /* likewise; successors: fall-through, then the labels */ \
  X(RET, "ret")                     /* value, if any */ \
  X(BR, "br")                       /* condition, if any; successors: true, false; .weights */ \
  X(SWITCH, "switch")               /* value, cases; successors: default, then one for each case; .weights */ \
  X(INDIRECTBR, "indirectbr")       /* address; .weights */ \
  X(RESUME, "resume")               /* exception */ \
  X(UNREACHABLE, "unreachable")
// clang-format on

typedef enum IrOp {
#define X(name, spelling) IR_##name,
  IR_OPS(X)
#undef X
      IR_OP_COUNT
} IrOp;

/* LLVM's numbers. A float predicate's bits mean: 1 equal, 2 greater, 4 less, 8 unordered. */
// clang-format off
typedef enum IrPredicate {
  IR_FALSE, IR_FOEQ, IR_FOGT, IR_FOGE, IR_FOLT, IR_FOLE, IR_FONE, IR_FORD,
  IR_FUNO, IR_FUEQ, IR_FUGT, IR_FUGE, IR_FULT, IR_FULE, IR_FUNE, IR_TRUE,
  IR_EQ = 32, IR_NE, IR_UGT, IR_UGE, IR_ULT, IR_ULE, IR_SGT, IR_SGE, IR_SLT, IR_SLE,
} IrPredicate;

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

IrPredicate ir_negate_predicate(IrPredicate predicate);
IrPredicate ir_swap_predicate(IrPredicate predicate); /* The same test with its operands exchanged. */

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
} IrFlag;

typedef enum IrTailKind { IR_NO_TAIL_MARK, IR_TAIL, IR_MUST_TAIL, IR_NO_TAIL } IrTailKind;

typedef enum IrSafepointKind {
  IR_NO_SAFEPOINT,
  /* A gc.statepoint as read, in any dialect, but written as the call that it wraps. Its value is a token, and
   * its live operands are those of "gc-live", which IR_GC_RELOCATE counts from 0. */
  IR_STATEPOINT,
  /* Relocates in place, and its value is the callee's result. The live operands are its roots: `pair_count`
   * pairs of scalar references, base then derived, and then allocas. No other reference lives across it. */
  IR_LISTED_SAFEPOINT,
  /* Likewise, but with no live operands: its roots are all the references that live across it. */
  IR_IMPLIED_SAFEPOINT,
} IrSafepointKind;

enum { IR_STATEPOINT_TRANSITION = 1, IR_STATEPOINT_LIVE_IN = 2 };
#define IR_DEFAULT_STATEPOINT_ID 0xABCDEF00U

/* A call's operands are: callee, arguments, transition operands, deopt operands, live operands. */
typedef struct IrCall {
  IrSignature signature;
  IrIntrinsic intrinsic; /* The callee's. */
  IrTailKind tail;
  IrSafepointKind safepoint;
  bool has_transition, has_deopt; /* The bundle is there, perhaps empty. */
  uint32_t argument_count, transition_count, deopt_count, live_count, pair_count;
  uint32_t patch_bytes, statepoint_flags;
  uint64_t statepoint_id;
} IrCall;

/* What a .cfi directive in a statement says. Some depend on where the top of the frame is by then. */
typedef struct IrFrameRule {
  enum { IR_FRAME_VERBATIM, IR_FRAME_SET_TOP, IR_FRAME_MOVE_TOP, IR_FRAME_SAVED, IR_FRAME_SAVED_FROM_BASE } kind;
  uint32_t offset; /* In the statement's code. */
  uint16_t reg;    /* A DWARF number; of IR_FRAME_VERBATIM, how many bytes of instructions `value` holds. */
  int64_t value;
} IrFrameRule;

typedef struct IrInlineAsm {
  String text, constraints;
  bool has_side_effects, aligns_stack, is_intel, can_unwind;

  bool is_built_in; /* belay's own, which comes with its `code`. */

  /* Set once the constraints have been solved and the text assembled. */
  const uint8_t *registers; /* For each result, and then for each argument. */
  uint64_t clobbers;
  String code;
  uint32_t alignment, number;
  const IrFrameRule *frame_rules;
  uint32_t frame_rule_count;
} IrInlineAsm;

typedef struct IrPath {
  uint32_t count;
  uint32_t indices[];
} IrPath;

typedef struct IrInst {
  uint8_t op; /* IrOp */
  uint8_t detail;
  uint8_t ordering; /* IrOrdering */
  uint8_t log_alignment;
  uint16_t flags; /* IrFlag */
  uint32_t operand_count;
  IrBlockId block;
  IrValue next, previous;
  SourcePosition position;
  uint32_t debug_location; /* Its place among the function's source locations plus 1, or 0. */
  const IrType *type;
  IrValue *operands;
  union {
    const IrConstant *constant;
    const IrInlineAsm *assembly;
    const String *text;
    const IrType *element_type;
    IrBlockId *incoming;     /* Where each operand comes from. A block is named once for each edge from it. */
    const int32_t *lanes;    /* For each lane of the result; -1 for poison. */
    const uint32_t *weights; /* For each successor or choice, from !prof; or NULL. */
    const IrPath *path;
    IrCall *call; /* No two instructions share one. */
    struct {
      uint32_t base, derived;
    } relocate;
  };
} IrInst;

typedef struct IrBlock {
  IrValue first, last;
  IrBlockId *successors; /* In the terminator's order; one may repeat. */
  uint32_t successor_count;
  uint32_t address_id; /* Nonzero if a blockaddress names the block. */
} IrBlock;

struct IrFunction {
  IrModule *module;
  const IrGlobal *global;
  Arena *arena;
  VEC(IrInst) insts;
  VEC(IrBlock) blocks;     /* In source order. Some may be unreachable. */
  struct DebugBody *debug; /* NULL, or its source locations and variables. */

  /* NULL, or for each value: the base that implied safepoints report with it, or 0 if it is its own base or
   * lives across none. An IR_KEEP_ALIVE of the base comes before each use of such a value. */
  IrValue *bases;
};

/* A body with its arguments and no blocks. */
IrFunction *ir_function_create(IrModule *module, const IrGlobal *global, Arena *arena);
IrFunction *ir_function_copy(const IrFunction *function, Arena *arena); /* Shares only what is constant. */
IrBlockId ir_add_block(IrFunction *function);

/* Adds an instruction that is in no block yet. The operands are copied; if NULL, they are left to be filled in.
 * Pointers to instructions do not survive this. */
IrValue ir_add_inst(IrFunction *function, IrOp op, const IrType *type, const IrValue *operands, uint32_t count);
IrValue ir_add_constant(IrFunction *function, const IrConstant *constant);

void ir_append(IrFunction *function, IrBlockId block, IrValue value);
void ir_insert_before(IrFunction *function, IrValue anchor, IrValue value);
void ir_insert_after(IrFunction *function, IrValue anchor, IrValue value);

/* Unlinks an instruction and makes it IR_NOP. Its `next` stays, so a walk may go on from it. */
void ir_remove(IrFunction *function, IrValue value);

/* Rewrites every operand v below `count` for which replacements[v] is not 0, following chains. */
void ir_replace_values(IrFunction *function, IrValue *replacements, uint32_t count);

/* Moves `value` and what follows it to a new block, which takes over the successors and their phis' edges.
 * The old block is left with no terminator. */
IrBlockId ir_split_block(IrFunction *function, IrValue value);

/* Ends a block with an unconditional branch. The phis of `target` are the caller's business. */
void ir_append_jump(IrFunction *function, IrBlockId block, IrBlockId target);

/* The graph of the blocks as they are now. */
Flow ir_flow(const IrFunction *function, Arena *arena);

const char *ir_op_name(IrOp op);
const char *ir_predicate_name(IrPredicate predicate);
const char *ir_ordering_name(IrOrdering ordering);
const char *ir_update_name(IrUpdate update);

bool ir_is_valid_cast(IrOp op, const IrType *from, const IrType *to);

#define IR_FOR_EACH_INST(value, function, block)                                                                       \
  for (IrValue value = (function)->blocks.items[block].first; value; value = (function)->insts.items[value].next)

static inline IrInst *ir_inst(const IrFunction *function, IrValue value) { return &function->insts.items[value]; }
static inline IrBlock *ir_block(const IrFunction *function, IrBlockId block) { return &function->blocks.items[block]; }
static inline const IrType *ir_type_of(const IrFunction *function, IrValue value) {
  return ir_inst(function, value)->type;
}
static inline bool ir_is_terminator(IrOp op) { return op >= IR_INVOKE; }
static inline bool ir_is_cast(IrOp op) { return op >= IR_TRUNC && op <= IR_ADDRSPACECAST; }
static inline bool ir_is_call(IrOp op) { return op >= IR_CALL && op <= IR_CALLBR; }

/* The constant that a value is, or NULL. */
static inline const IrConstant *ir_as_constant(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_CONSTANT ? inst->constant : NULL;
}

/* The global that a call names directly, or NULL. */
static inline const IrGlobal *ir_direct_callee(const IrFunction *function, const IrInst *call) {
  const IrConstant *callee = ir_as_constant(function, call->operands[0]);
  return callee && callee->kind == IR_CONSTANT_ADDRESS && !callee->offset ? callee->global : NULL;
}

/* Whether a call, or the function that it names, has a function attribute. */
static inline bool ir_call_has(const IrFunction *function, const IrInst *call, IrAttribute attribute) {
  const IrGlobal *callee = ir_direct_callee(function, call);
  if (attribute == IR_RETURNS_TWICE && callee && callee->is_like_setjmp) return true;
  return ir_has(call->call->signature.function, attribute) || (callee && ir_has(callee->signature.function, attribute));
}

static inline IrValue *ir_arguments(const IrInst *call) { return call->operands + 1; }
static inline IrValue *ir_transition_operands(const IrInst *call) {
  return ir_arguments(call) + call->call->argument_count;
}
static inline IrValue *ir_deopt_operands(const IrInst *call) {
  return ir_transition_operands(call) + call->call->transition_count;
}
static inline IrValue *ir_live_operands(const IrInst *call) {
  return ir_deopt_operands(call) + call->call->deopt_count;
}

#endif
