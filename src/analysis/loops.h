/* The natural loops of a body, each with its blocks.
 *
 * Cost  Linear: a loop with more than MOST_LOOP_HEIGHT levels of loops inside it is left out, as is an irreducible one.
 */
#ifndef BELAY_ANALYSIS_LOOPS_H
#define BELAY_ANALYSIS_LOOPS_H

#include "ir/function.h"

enum { MOST_LOOP_HEIGHT = 6 };

typedef struct Loop {
  const IrFunction *function;
  const Flow *flow;
  IrBlockId header;
  IrBlockId entry, latch; /* Where the only edge in comes from, and the only edge back; or IR_NO_BLOCK. */
  uint32_t height;        /* 0 if it is innermost. */
  IndexVec blocks;        /* In reverse postorder, with those of inner loops. */

  uint32_t first_latch, last_latch; /* The least and greatest places of its latches in the dominator tree's preorder. */

  /* Invariants that whoever asks will test at run time, and that evolutions may take to be constants. */
  uint32_t assumption_count;
  const struct Assumption *assumptions;
} Loop;

typedef VEC(Loop) LoopVec;

/* Inner loops come before those around them. The graph must have its dominators, and is given its loops. */
LoopVec loops_find(const IrFunction *function, Flow *flow, Arena *arena);

/* A block that is newer than the graph is in no loop, and nor is IR_NO_BLOCK. */
static inline bool loop_contains(const Loop *loop, IrBlockId block) {
  const Flow *flow = loop->flow;
  if (block >= flow->node_count) return false;
  uint32_t around = flow->loop[block];
  for (uint32_t left = loop->height; left && around != loop->header && around != FLOW_NONE; left--)
    around = flow->parent_loop[around];
  return around == loop->header;
}

static inline bool loop_is_invariant(const Loop *loop, IrValue value) {
  return !loop_contains(loop, ir_inst(loop->function, value)->block);
}

/* Whether each trip that comes back to the header has run one of the loop's blocks. */
static inline bool loop_always_runs(const Loop *loop, IrBlockId block) {
  return loop->flow->tree_entered[block] <= loop->first_latch && loop->last_latch < loop->flow->tree_left[block];
}

/* Whether it has one way in and one way back, so that each phi of its header has two operands. */
static inline bool loop_is_simple(const Loop *loop) { return loop->entry != IR_NO_BLOCK && loop->latch != IR_NO_BLOCK; }

/* The operands of such a phi. */
static inline IrValue *loop_back_value(const Loop *loop, IrValue phi) {
  const IrInst *inst = ir_inst(loop->function, phi);
  return &inst->operands[inst->incoming[1] == loop->latch];
}
static inline IrValue *loop_first_value(const Loop *loop, IrValue phi) {
  const IrInst *inst = ir_inst(loop->function, phi);
  return &inst->operands[inst->incoming[1] != loop->latch];
}

/* The instructions of a loop that are in no inner one, each after those that dominate it. */
typedef struct LoopBody {
  IndexVec insts;
  uint32_t sure_count; /* Nothing before this many can leave the loop, or keep it from going on. */
  uint32_t exit_count; /* Edges that leave from its own blocks. */
} LoopBody;

/* Reuses the room that `body` has. */
void loop_list_body(const Loop *loop, LoopBody *body, Arena *arena);

/* Whether each trip that starts gets to `body->insts.items[index]`. */
static inline bool loop_surely_runs(const Loop *loop, const LoopBody *body, uint32_t index) {
  return index < body->sure_count && loop_always_runs(loop, ir_inst(loop->function, body->insts.items[index])->block);
}

#endif
