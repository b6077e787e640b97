/* What the loop passes share: the loops of a body, and the means to edit their blocks.
 *
 * The graph is found once for each pass. A pass that changes it works on loops that share no block, or only adds blocks
 * that hold nothing which it will ask about. */
#ifndef BELAY_OPT_LOOP_NEST_H
#define BELAY_OPT_LOOP_NEST_H

#include "analysis/trips.h"
#include "ir/calls.h"
#include "ir/edges.h"
#include "opt/loop/loop.h"

/* Adding an edge to a block, or renaming one, means going through its phis. */
enum { MOST_EDITED_EDGES = 64 };

typedef struct Nest {
  Optimizer *optimizer;
  IrFunction *function;
  Arena *scratch;
  Flow flow;
  LoopVec loops; /* Each has a preheader: its `entry` leads nowhere else. */
  LoopBody body; /* Of the loop at hand. */
  Aliases aliases;
  uint64_t budget; /* How many instructions may still be copied. */
  bool has_new_preheaders, has_changed;
  bool is_urgent;    /* The next loop pass would see more once the body is simplified. */
  OptWork more_work; /* What some of its changes leave, and others do not. */
} Nest;

/* Returns whether there are any loops. */
bool nest_find(Nest *nest, Optimizer *optimizer);

/* What a pass returns, if `work` is what its changes leave. Simplifying is far dearer than any loop pass, so that is
 * put off until the last has run, unless a change has made it `is_urgent`. */
OptWork nest_finish(const Nest *nest, OptWork work);

static inline bool is_real_call(const IrInst *inst) {
  return ir_is_call(inst->op) && !inst->call->intrinsic && !ir_is_poll(inst);
}

/* Whether the loop at hand makes one. If so, little is to be gained by counting its trips. */
bool nest_makes_calls(const Nest *nest);

/* Notes that a loop is no more, so that the one around it may have become innermost. */
static inline void nest_note_removal(Nest *nest, const Loop *loop) {
  nest->is_urgent = true;
  if (nest->flow.parent_loop[loop->header] != FLOW_NONE) nest->more_work |= OPT_NESTS;
}

/* Makes it the loop at hand, for `aliases` too. */
static inline void nest_list_body(Nest *nest, const Loop *loop) {
  loop_list_body(loop, &nest->body, nest->scratch);
  nest->aliases.now = nest->aliases.times[loop->header];
}

static inline bool loop_has_invariant_operands(const Loop *loop, const IrInst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (!loop_is_invariant(loop, inst->operands[i])) return false;
  return true;
}

static inline IrValue nest_end_of(const Nest *nest, IrBlockId block) { return ir_block(nest->function, block)->last; }

/* About how many machine instructions something makes. */
uint32_t nest_size_of(const Nest *nest, IrValue value);

/* That of a block, or of all a loop's blocks; UNCOPYABLE if there must not be two of it. */
enum { UNCOPYABLE = 1 << 30 };
uint32_t nest_block_size(const Nest *nest, IrBlockId block);
uint32_t nest_loop_size(const Nest *nest, const Loop *loop);

/* Whether small code is wanted, or the loop is hardly ever run. */
bool nest_favours_size(const Nest *nest, const Loop *loop);

/* Takes from the budget, if it has that much. */
bool nest_spend(Nest *nest, uint64_t size);

/* A block that only jumps to `target`, at the place in the source that `like` has. Phis are the caller's business. */
IrBlockId nest_add_block(Nest *nest, IrBlockId target, IrValue like);

/* Has a block that ends in a jump choose between two. */
void nest_branch(Nest *nest, IrBlockId block, IrValue condition, IrBlockId if_true, IrBlockId if_false);

/* Makes the condition of a block's branch a constant. Simplification will do the rest. */
void nest_decide_branch(Nest *nest, IrBlockId block, bool truth);

/* Has the phis of a block name another for one of their edges. */
void nest_rename_edge(Nest *nest, IrBlockId block, IrBlockId old_name, IrBlockId new_name);

void nest_add_incoming(Nest *nest, IrValue phi, IrValue value, IrBlockId from);

/* The operand that a phi has for an edge from a block, or NULL. */
IrValue *nest_incoming(const Nest *nest, IrValue phi, IrBlockId from);

/* Tells debuggers that from the start of a block on, the variables which a loop sets are not known. */
void nest_forget_variables(const Nest *nest, const Loop *loop, IrBlockId block);

/* Without the scopes of aliases, which may hold only within one trip. */
const IrAttachments *nest_without_scopes(const Nest *nest, const IrAttachments *attachments);

/* All that a load or a store may touch on any trip. */
Location nest_locate_range(Nest *nest, IrValue access);

static inline const IrType *accessed_type(const IrFunction *function, const IrInst *access) {
  return access->op == IR_LOAD ? access->type : ir_type_of(function, access->operands[1]);
}

/* Whether an access is through a pointer of the usual kind: not a narrow one, or one into a segment. */
static inline bool has_plain_address(const IrFunction *function, const IrInst *access) {
  const IrType *pointer = ir_type_of(function, access->operands[0]);
  return pointer->address_space <= IR_MANAGED_SPACE && pointer->size == function->module->layout.pointer_size;
}

/* The block that the way out of a counted exit leads to. */
static inline IrBlockId nest_exit_target(const Nest *nest, const CountedExit *exit) {
  return ir_block(nest->function, exit->block)->successors[exit->stays_if];
}

#define LOOP_REMARK(nest, loop, ...)                                                                                   \
  opt_remark((nest)->optimizer, nest_end_of(nest, (loop)->latch == IR_NO_BLOCK ? (loop)->header : (loop)->latch),      \
             __VA_ARGS__)

#endif
