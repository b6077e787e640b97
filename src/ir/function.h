/* A function body. Every value, arguments and constants included, is an index into one flat array of
 * instructions; a block threads its own through `next` and `previous`. There are no use lists: a pass that
 * replaces values records them in a table, and applies it in one sweep. A body lives in one arena. */
#ifndef BELAY_IR_FUNCTION_H
#define BELAY_IR_FUNCTION_H

#include "ir/module.h"
#include "ir/op.h"
#include "ir/predicate.h"
#include "ir/promises.h"
#include "support/flow.h"

typedef uint32_t IrValue;   /* 0 is no value. Argument i is value i + 1. */
typedef uint32_t IrBlockId; /* 0 is the entry. */
#define IR_NO_BLOCK UINT32_MAX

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

typedef enum IrBundleKind { IR_BUNDLE_OTHER, IR_BUNDLE_TRANSITION, IR_BUNDLE_DEOPT, IR_BUNDLE_LIVE } IrBundleKind;
extern const char *const ir_bundle_tags[IR_BUNDLE_LIVE + 1];

typedef struct IrBundle {
  String tag;
  IrBundleKind kind;
  uint32_t operand_count; /* Of IR_BUNDLE_OTHER; the call has the others' counts. */
} IrBundle;

/* A call's operands are: callee, arguments, those of other bundles, transition, deopt and live operands. */
typedef struct IrCall {
  IrSignature signature;
  IrIntrinsic intrinsic; /* The callee's. */
  IrTailKind tail;
  IrSafepointKind safepoint;
  bool has_transition, has_deopt; /* The bundle is there, perhaps empty. */
  bool is_guessed;                /* It is one of those that an indirect call has become: see opt/ipo/guess.h. */
  bool is_retyped;                /* It reads an original in place of a copy, so its callee's `!tbaa` is untrue here. */
  uint32_t argument_count, other_count, transition_count, deopt_count, live_count, pair_count;
  uint32_t bundle_count, patch_bytes, statepoint_flags;
  IrPromises promises;   /* Set only by the optimizer. */
  uint32_t scope;        /* Set by outlining: its IrScope, or the number of a re-entry. */
  uint16_t inline_depth; /* How many calls were inlined to bring it here. */
  uint16_t heat;         /* How often the inliner last guessed that it runs: see opt/ipo/inline_cost.h. */
  uint64_t statepoint_id;
  const IrBundle *bundles; /* In the source's order. The three with counts of their own need not be here. */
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
  uint32_t flags; /* IrFlag */
  uint32_t operand_count;
  IrBlockId block;
  IrValue next, previous;
  SourcePosition position;
  uint32_t debug_location; /* Its place among the function's source locations plus 1, or 0. */
  const IrType *type;
  IrValue *operands;
  const IrAttachments *attachments; /* Or NULL. Ask through ir_attachment. */
  union {
    const IrConstant *constant;
    const IrInlineAsm *assembly;
    const String *text; /* At IR_DETAIL_VERBATIM, also an atomic operation's scope if it has an unusual one. */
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

/* What only the printer wants of a body. Each list goes by index, and may stop short. No two names are the same. */
typedef struct IrNames {
  IrStringList values, blocks;
  VEC(const IrInst *) calls; /* At IR_DETAIL_VERBATIM: those of the gc intrinsics, as they were written. */
} IrNames;

/* The last graph that was found, and what from: for each block, the number of its successors and then those. */
typedef struct IrKeptFlow {
  Flow flow;
  uint32_t *successors;
} IrKeptFlow;

struct IrFunction {
  IrModule *module;
  const IrGlobal *global;
  Arena *arena;
  VEC(IrInst) insts;
  VEC(IrBlock) blocks;     /* In source order. Some may be unreachable. */
  struct DebugBody *debug; /* NULL, or its source locations and variables. */
  const IrNames *names;    /* NULL below IR_DETAIL_NAMES. */
  const IrAttachments *attachments;
  IrKeptFlow *kept_flow; /* In its arena. NULL in a body that is packed, which threads may share. */

  /* NULL, or for each value: the base that implied safepoints report with it, or 0 if it is its own base or
   * lives across none. An IR_KEEP_ALIVE of the base comes before each use of such a value. */
  IrValue *bases;
  const struct IrHandlers *handlers; /* Of a function whose funclets have been outlined, and of each of those. */
  bool is_strict;                    /* It had constrained operations, which are now plain ones in their places. */
};

/* A body with its arguments and no blocks. */
IrFunction *ir_function_create(IrModule *module, const IrGlobal *global, Arena *arena);
IrBlockId ir_add_block(IrFunction *function);

/* Adds an instruction that is in no block yet. The operands are copied; if NULL, they are left to be filled in.
 * Pointers to instructions do not survive this. */
IrValue ir_add_inst(IrFunction *function, IrOp op, const IrType *type, const IrValue *operands, uint32_t count);
IrValue ir_add_constant(IrFunction *function, const IrConstant *constant);

void ir_append(IrFunction *function, IrBlockId block, IrValue value);
void ir_link_before(IrFunction *function, IrValue anchor, IrValue value);
void ir_link_after(IrFunction *function, IrValue anchor, IrValue value);

/* Unlinks an instruction and makes it IR_NOP. Its `next` stays, so a walk may go on from it. */
void ir_remove(IrFunction *function, IrValue value);

/* Rewrites every operand v below `count` for which replacements[v] is not 0, following chains. */
void ir_replace_values(IrFunction *function, IrValue *replacements, uint32_t count);

/* Moves `value` and what follows it to a new block, which takes over the successors and their phis' edges.
 * The old block is left with no terminator. */
IrBlockId ir_split_block(IrFunction *function, IrValue value);

/* Ends a block with an unconditional branch. The phis of `target` are the caller's business. */
void ir_append_jump(IrFunction *function, IrBlockId block, IrBlockId target);

/* The graph of the blocks as they are now; and likewise with its dominators. Their arrays must not be written. */
Flow ir_flow(const IrFunction *function, Arena *arena);
Flow ir_dominators(const IrFunction *function, Arena *arena);

/* In the order of the blocks, and of their successors. */
FlowEdgeList ir_list_edges(const IrFunction *function, Arena *arena);

#define IR_FOR_EACH_INST(value, function, block)                                                                       \
  for (IrValue value = (function)->blocks.items[block].first; value; value = (function)->insts.items[value].next)

#define IR_FOR_EACH_PHI(value, function, block)                                                                        \
  for (IrValue value = (function)->blocks.items[block].first; (function)->insts.items[value].op == IR_PHI;             \
       value = (function)->insts.items[value].next)

static inline IrInst *ir_inst(const IrFunction *function, IrValue value) { return &function->insts.items[value]; }
static inline IrBlock *ir_block(const IrFunction *function, IrBlockId block) { return &function->blocks.items[block]; }
static inline const IrType *ir_type_of(const IrFunction *function, IrValue value) {
  return ir_inst(function, value)->type;
}

/* The constant that a value is, or NULL. */
static inline const IrConstant *ir_as_constant(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_CONSTANT ? inst->constant : NULL;
}

/* NULL unless an instruction has attachments that still speak of it. A call and an invoke count as one. */
static inline const IrAttachments *ir_attachments(const IrInst *inst) {
  const IrAttachments *list = inst->attachments;
  if (!list || list->type != inst->type) return NULL;
  return list->op == inst->op || (ir_is_call(list->op) && ir_is_call(inst->op)) ? list : NULL;
}

static inline MetadataId ir_attachment(const IrInst *inst, IrAttachmentKind kind) {
  return ir_find_attachment(ir_attachments(inst), kind);
}

/* Leaves an instruction only the flags and attachments that another has too, so that it may stand for both. */
static inline void ir_intersect(IrFunction *function, IrInst *kept, const IrInst *other) {
  kept->flags &= other->flags;
  if (kept->attachments)
    kept->attachments = ir_common_attachments(function->arena, kept->attachments, other->attachments);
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

/* What a call may do to memory, by its own attributes and its callee's. Its bundles may read more. */
static inline IrMemoryEffect ir_call_memory_effects(const IrFunction *function, const IrInst *call) {
  const IrGlobal *callee = ir_direct_callee(function, call);
  return ir_memory_effects(call->call->signature.function) &
         ir_memory_effects(callee ? callee->signature.function : NULL);
}

static inline IrValue *ir_arguments(const IrInst *call) { return call->operands + 1; }
static inline IrValue *ir_other_operands(const IrInst *call) { return ir_arguments(call) + call->call->argument_count; }
static inline IrValue *ir_transition_operands(const IrInst *call) {
  return ir_other_operands(call) + call->call->other_count;
}
static inline IrValue *ir_deopt_operands(const IrInst *call) {
  return ir_transition_operands(call) + call->call->transition_count;
}
static inline IrValue *ir_live_operands(const IrInst *call) {
  return ir_deopt_operands(call) + call->call->deopt_count;
}

#endif
