/* What the files behind opt_simplify_cfg share. */
#ifndef BELAY_OPT_SCALAR_CFG_CLEANER_H
#define BELAY_OPT_SCALAR_CFG_CLEANER_H

#include "ir/edges.h"
#include "opt/optimizer.h"
#include "support/padded.h"

/* What a block looks like, so that its predecessors can tell at a glance what is worth trying. Whatever is then tried
 * looks for itself. */
typedef enum BlockTrait {
  BLOCK_IS_BARE = 1 << 0,      /* It has only phis, and a jump or an `unreachable`. */
  BLOCK_MAY_BE_TWIN = 1 << 1,  /* It ends a path, is a landing pad, or calls and then jumps. */
  BLOCK_ONLY_CHOOSES = 1 << 2, /* It has only a choice of ways out, and perhaps the condition for that. */
} BlockTrait;

typedef struct Glance {
  uint32_t traits;
  IrBlockId beyond; /* Where it jumps to; or 0, which no block does. */
} Glance;

typedef struct Cleaner {
  Optimizer *optimizer;
  IrFunction *function;
  Arena *scratch;
  IrEdges edges;
  uint32_t block_count, value_count; /* At the start. */
  bool *is_header;
  Glance *glances;       /* Zeros until the second sweep has passed the block. */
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

/* Where an edge leads in the end, if its block only jumps on. */
static inline IrEdge cleaner_past_jump(const Cleaner *c, IrEdge edge) {
  const IrInst *first = ir_inst(c->function, ir_block(c->function, edge.to)->first);
  bool passes = ir_is_jump(first) && edge.to < c->block_count && !c->is_header[edge.to] && !ir_attachments(first);
  return passes ? ir_edge(&c->edges, edge.to, 0) : edge;
}

uint32_t cleaner_find_traits(const Cleaner *c, IrBlockId block); /* As it is now. */

/* Whether a branch must stay one: the runtime has a use for it, or it nearly always goes one way. */
bool cleaner_keeps_branch(const IrInst *branch);

/* sharing.c */
void cleaner_join_returns(IrFunction *function, Arena *scratch);
void cleaner_hoist_common_code(Cleaner *c, IrBlockId block); /* It ends in a conditional branch. */
IrBlockId cleaner_find_twin(Cleaner *c, IrBlockId block);    /* An earlier one that can stand for it, or itself. */

/* Each returns whether it changed the block's terminator. */
bool cleaner_convert_to_selects(Cleaner *c, IrBlockId block); /* That is a conditional branch. */
bool cleaner_split_ordering(Cleaner *c, IrBlockId block);     /* That is a switch. */
bool cleaner_join_chain(Cleaner *c, IrBlockId block);

#endif
