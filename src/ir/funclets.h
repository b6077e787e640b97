/* Funclets: Windows' way with exceptions, in which the personality routine calls each handler as a function of its own,
 * while the frames of the thrower are still on the stack.
 *
 * As read, a body has them inside it, between pads and their returns. The optimizer works on that form, but the back
 * end does not know it. Outlining cuts it into plain functions, and leaves the tables below to say how they fit
 * together. In those functions:
 *
 *   llvm.localescape    takes the one alloca that is the function's anchor. Its address is what the personality routine
 *                       knows the frame by, and gives to each funclet and filter.
 *   llvm.belay.reentry  is invoked once for each place where the function may go on after a handler. It does nothing
 *                       but give the address of its landing pad, where no register has a value.
 */
#ifndef BELAY_IR_FUNCLETS_H
#define BELAY_IR_FUNCLETS_H

#include "ir/function.h"

/* Offsets in an anchor. To a personality routine, 0 means none. */
enum {
  IR_ANCHOR_PRIVATE = 8,  /* The routine's own word. In a catch funclet's anchor, the address of its function's. */
  IR_ANCHOR_ESCAPED = 16, /* The addresses that llvm.localrecover finds. */
  IR_ANCHOR_ALIGNMENT = 16,
};

/* What a call is inside of. Scopes count from 1, and 0 is the function itself; so do funclets and re-entries. */
typedef struct IrScope {
  uint32_t outer;
  uint32_t cleanup;       /* The funclet that runs when an exception leaves it, or 0. */
  uint32_t reentry;       /* Of a __try: where its __except is, or 0, */
  const IrGlobal *filter; /* and the function that decides for that, or NULL if it takes everything. */
} IrScope;

typedef struct IrCatch {
  const IrGlobal *type; /* NULL catches everything. */
  uint32_t flags;
  uint32_t object; /* Where in the anchor the exception is to be put, or 0. */
  uint32_t funclet;
} IrCatch;

/* The scopes from `first` are those of a try block, and the scopes from `catching` to `last` those of its catches. */
typedef struct IrTry {
  uint32_t first, catching, last;
  VEC(IrCatch) catches;
} IrTry;

typedef struct IrHandlers {
  bool is_structured;  /* The personality is that of __try, and not that of C++. */
  VEC(IrScope) scopes; /* Item 0 is unused. */
  VEC(IrTry) tries;    /* In the order that they are to be searched. */
  IndexVec catches;    /* For the function and each funclet: if it is a catch, 1 + the index of its IrTry; or 0. */
} IrHandlers;

/* The first instruction of a block that is not a phi. */
static inline IrValue ir_block_head(const IrFunction *function, IrBlockId block) {
  IrValue value = ir_block(function, block)->first;
  while (ir_inst(function, value)->op == IR_PHI) value = ir_inst(function, value)->next;
  return value;
}

/* Where a block's terminator lets exceptions go; IR_NO_BLOCK if to the caller, or if it has none to let go. */
static inline IrBlockId ir_unwind_successor(const IrFunction *function, IrBlockId id) {
  const IrBlock *block = ir_block(function, id);
  const IrInst *last = ir_inst(function, block->last);
  bool has_one = last->op == IR_INVOKE || (last->op == IR_CATCHSWITCH && last->detail) ||
                 (last->op == IR_CLEANUPRET && block->successor_count);
  return has_one ? block->successors[block->successor_count - 1] : IR_NO_BLOCK;
}

/* Whether a body has funclets inside it. */
static inline bool ir_has_funclets(const IrFunction *function) {
  for (IrBlockId block = 0; function->global->personality && block < function->blocks.count; block++) {
    IrOp op = ir_inst(function, ir_block_head(function, block))->op;
    if (op != IR_LANDINGPAD && ir_op_has(op, IR_OP_PAD)) return true;
  }
  return false;
}

static inline bool ir_has_personality(const IrGlobal *function, String name) {
  const IrConstant *routine = function->personality;
  return routine && routine->kind == IR_CONSTANT_ADDRESS && string_equal(routine->global->name, name);
}

#define IR_CXX_PERSONALITY STRING("__CxxFrameHandler3")

/* For each block, the catchpad or cleanuppad of a funclet that runs it, or 0. */
IrValue *ir_find_funclets(const IrFunction *function, Arena *arena);

/* LLVM wants each call in a funclet to name that. Here the graph says it, so a call is free to move without. */
void ir_drop_funclet_bundles(IrFunction *function);
void ir_add_funclet_bundles(IrFunction *function, Arena *scratch);

#endif
