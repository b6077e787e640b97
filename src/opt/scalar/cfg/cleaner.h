/* What the files behind opt_simplify_cfg share. */
#ifndef BELAY_OPT_SCALAR_CFG_CLEANER_H
#define BELAY_OPT_SCALAR_CFG_CLEANER_H

#include "ir/edges.h"
#include "opt/optimizer.h"
#include "support/padded.h"

typedef struct Cleaner {
  Optimizer *optimizer;
  IrFunction *function;
  Arena *scratch;
  IrEdges edges;
  uint32_t block_count, value_count; /* At the start. */
  bool *is_header;
  IrValue *replacements; /* For the phis of merged blocks; NULL if there have been none. */
  uint32_t *seen_by, *seen_column;
  IrBlockId *twins; /* A hash table of blocks that another may be like. */
  uint32_t hoist_budget;
  OptWork work;
} Cleaner;

static inline IrValue cleaner_resolve(const Cleaner *c, IrValue value) {
  while (c->replacements && value < c->value_count && c->replacements[value]) value = c->replacements[value];
  return value;
}

static inline void cleaner_replace(Cleaner *c, IrValue value, IrValue replacement) {
  if (!c->replacements) c->replacements = ARENA_ZEROED(c->scratch, IrValue, c->value_count);
  c->replacements[value] = replacement;
  ir_remove(c->function, value);
}

/* Whether a block can only be entered by one edge, and has no phis. */
static inline bool cleaner_is_plain_arm(const Cleaner *c, IrBlockId block) {
  return (ir_junction(&c->edges, block)->entry_count == 1) & !ir_block(c->function, block)->address_id &
         !ir_has_phis(c->function, block);
}

/* Where a block jumps to, or else the block itself. */
static inline IrBlockId cleaner_beyond(const Cleaner *c, IrBlockId block) {
  const IrBlock *contents = ir_block(c->function, block);
  bool jumps = (contents->successor_count == 1) & (ir_inst(c->function, contents->last)->op == IR_BR);
  return either(jumps, *or_zero(contents->successors, jumps), block);
}

/* Only the ends of paths and landing pads do. */
static inline bool cleaner_may_have_twin(const Cleaner *c, IrBlockId block) {
  const IrBlock *contents = ir_block(c->function, block);
  IrOp first = ir_inst(c->function, contents->first)->op, last = ir_inst(c->function, contents->last)->op;
  IrBlockId next = *or_zero(contents->successors, contents->successor_count);
  bool never_returns =
      (last == IR_INVOKE) & (ir_inst(c->function, ir_block(c->function, next)->first)->op == IR_UNREACHABLE);
  bool is_pad = (first == IR_LANDINGPAD) & (last == IR_BR) & (contents->successor_count == 1);
  return ((last == IR_UNREACHABLE) | (last == IR_RESUME) | never_returns | is_pad) & (first != IR_PHI) &
         (contents->first != contents->last);
}

/* Where an edge leads in the end, if its block only jumps on. */
static inline IrEdge cleaner_past_jump(const Cleaner *c, IrEdge edge) {
  const IrInst *first = ir_inst(c->function, ir_block(c->function, edge.to)->first);
  bool passes = ir_is_jump(first) && edge.to < c->block_count && !c->is_header[edge.to] && !ir_attachments(first);
  return passes ? ir_edge(&c->edges, edge.to, 0) : edge;
}

/* Whether a branch must stay one: the runtime has a use for it, or it nearly always goes one way. */
bool cleaner_keeps_branch(const IrInst *branch);

/* sharing.c */
void cleaner_join_returns(IrFunction *function, Arena *scratch);
void cleaner_hoist_common_code(Cleaner *c, IrBlockId block); /* It ends in a conditional branch. */
IrBlockId cleaner_find_twin(Cleaner *c, IrBlockId block);    /* An earlier one that can stand for it, or itself. */

/* Each returns whether it changed the block's terminator. */
bool cleaner_convert_to_selects(Cleaner *c, IrBlockId block); /* That is a conditional branch. */
bool cleaner_join_chain(Cleaner *c, IrBlockId block);

#endif
