/* Editing the edges of a body, each in constant time.
 *
 * A phi names the block that each operand comes from, so moving one edge means searching the phis at both its ends.
 * While the edges are open, those names are ignored. A block's phis are then a table with a row for each, and every
 * edge into the block says which column it takes. Edges may share a column, and a column may have no edge. Closing
 * writes the phis out again, for the edges that there are by then.
 *
 * Requires    Until they are closed, blocks, phis and successors are made only through this header. When they are
 *             closed, two edges with the same two ends have the same values.
 * Cost        Opening and closing are linear in the blocks and the phis.
 */
#ifndef BELAY_IR_EDGES_H
#define BELAY_IR_EDGES_H

#include "ir/edit.h"

typedef struct IrEdge {
  IrBlockId to;
  uint32_t column;
} IrEdge;

typedef struct IrJunction {
  uint32_t *columns;        /* For each of the block's successors. */
  const IrBlockId *sources; /* For each column that it had at first, whose edge that was. */
  uint32_t entry_count;     /* The edges into it. */
  uint32_t column_count, column_capacity;
  bool is_bypassed; /* Some path to it has been replaced, and not found never to be taken. */
  IrBlockId told;   /* The last block to have been given its debug records, plus 1. */
} IrJunction;

typedef struct IrEdges {
  IrFunction *function;
  Arena *scratch;
  VEC(IrJunction) blocks;
  bool is_changed;
} IrEdges;

IrEdges ir_open_edges(IrFunction *function, Arena *scratch);

/* Also empties the blocks that can no longer be reached. Returns whether any edge was changed. */
bool ir_close_edges(IrEdges *edges);

static inline IrJunction *ir_junction(const IrEdges *edges, IrBlockId block) { return &edges->blocks.items[block]; }

static inline IrEdge ir_edge(const IrEdges *edges, IrBlockId from, uint32_t index) {
  return (IrEdge){ir_block(edges->function, from)->successors[index], ir_junction(edges, from)->columns[index]};
}

static inline IrInst *ir_terminator(const IrFunction *function, IrBlockId block) {
  return ir_inst(function, ir_block(function, block)->last);
}

static inline bool ir_is_jump(const IrInst *inst) { return inst->op == IR_BR && !inst->operand_count; }

/* Whether a terminator does nothing but choose the next block, so that code may move across it. */
static inline bool ir_only_branches(const IrInst *inst) {
  return inst->op == IR_BR || inst->op == IR_SWITCH || inst->op == IR_INDIRECTBR;
}

static inline bool ir_has_phis(const IrFunction *function, IrBlockId block) {
  return ir_inst(function, ir_block(function, block)->first)->op == IR_PHI;
}

/* For each block, whether an edge closes a cycle there. */
bool *ir_find_headers(const Flow *flow, Arena *arena);

/* Moves an instruction to where it runs more often, and takes away what was promised of it only where it was. */
void ir_speculate_before(IrFunction *function, IrValue anchor, IrValue value);

/* Whether it makes no difference which of two edges is taken. */
bool ir_are_same_edge(const IrEdges *edges, IrEdge a, IrEdge b);

/* An empty block, whose phis are to have that many columns. */
IrBlockId ir_edges_add_block(IrEdges *edges, uint32_t column_count);

/* At the start of a block, with each of its operands still to be filled in. */
IrValue ir_edges_add_phi(IrEdges *edges, IrBlockId block, const IrType *type);

/* A new column, with the same values as an edge's. */
IrEdge ir_edges_add_column(IrEdges *edges, IrEdge like);

void ir_edges_redirect(IrEdges *edges, IrBlockId from, uint32_t index, IrEdge edge);

/* Gives a block other successors. Its terminator is the caller's business. */
void ir_edges_set(IrEdges *edges, IrBlockId from, const IrEdge *list, uint32_t count);

/* These make a block's terminator something else, or give it one if it has none. */
void ir_edges_jump(IrEdges *edges, IrBlockId from, IrEdge edge);
void ir_edges_branch(IrEdges *edges, IrBlockId from, IrValue condition, IrEdge if_true, IrEdge if_false);

/* Makes an invoke a call, and a jump to where it returned. */
void ir_edges_drop_unwinding(IrEdges *edges, IrBlockId from);

/* Makes `first` an `unreachable`, and removes what follows it. */
void ir_edges_end_before(IrEdges *edges, IrValue first);

/* Moves `first` and what follows it to a new block with one column, which takes over the successors. The old block is
 * left with no terminator. */
IrBlockId ir_edges_cut(IrEdges *edges, IrValue first);

/* Moves all of the block that `head` jumps to onto its end. That block's phis must be gone. */
void ir_edges_merge(IrEdges *edges, IrBlockId head);

/* For debuggers: a pass that folds a branch because what it skips makes no difference says so of the first such block.
 */
static inline void ir_edges_note_needless(IrEdges *edges, IrBlockId block) {
  ir_junction(edges, block)->is_bypassed = true;
}

/* Puts a new block on an edge. */
IrBlockId ir_edges_split(IrEdges *edges, IrBlockId from, uint32_t index);

#endif
