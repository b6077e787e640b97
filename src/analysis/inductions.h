/* Small innermost loops, and the values in them that change by a fixed amount on each trip. Finding them takes no
 * dominators, and looks at no block that is not in one. */
#ifndef BELAY_ANALYSIS_INDUCTIONS_H
#define BELAY_ANALYSIS_INDUCTIONS_H

#include "ir/function.h"

enum { OPT_LOOP_BLOCKS = 24, OPT_LINEAR_TERMS = 3 };

/* An integer phi that each trip adds a constant to. */
typedef struct OptInduction {
  IrValue phi, start, next;
  uint64_t step;
} OptInduction;

/* An invariant times a constant. */
typedef struct OptTerm {
  IrValue value;
  uint64_t weight;
} OptTerm;

/* pointer + terms + offset + induction × scale × factor, wrapping at the width of its type. */
typedef struct OptLinear {
  IrValue value;
  IrValue induction;       /* The phi; 0 if the sum is invariant. */
  IrValue pointer, factor; /* Invariants, or 0 for none. */
  uint32_t term_count;
  OptTerm terms[OPT_LINEAR_TERMS];
  uint64_t offset, scale;
} OptLinear;

/* It has one way in and one way back. */
typedef struct OptLoop {
  IrBlockId header, entry, latch;
  uint32_t block_count;
  IrBlockId blocks[OPT_LOOP_BLOCKS]; /* In reverse postorder. */
  uint32_t unskipped;                /* BIT(i) if every trip runs blocks[i]. */
  VEC(OptInduction) inductions;
  VEC(OptLinear) linears; /* The inductions, and then what follows from them, operands first. */
} OptLoop;

typedef struct OptLoops {
  const IrFunction *function;
  const Flow *flow;
  Arena *arena;
  uint32_t value_count; /* How many values there were as the search began. */
  IrBlockId *headers;   /* For each block, that of the loop that it has been found in, or 0. */
  uint32_t *places;     /* For each value, its index in some loop's `linears`. */
  OptLoop loop;
} OptLoops;

/* The blocks that may head such a loop, in reverse postorder. Each has two predecessors: its entry, then its latch. */
IndexVec opt_find_headers(const Flow *flow, Arena *arena);

static inline IrBlockId opt_latch_of(const Flow *flow, IrBlockId header) { return flow->predecessors[header].nodes[1]; }

/* Sets the blocks of `loop`, or returns false if it is not small and innermost. Headers must come in order. Between
 * calls, instructions may be added to that loop and to its entry. */
bool opt_enter_loop(OptLoops *loops, IrBlockId header);

/* Sets the rest. Returns false unless it has an induction, and a way round that makes no call. */
bool opt_find_linears(OptLoops *loops);

/* What a value of the loop at hand is, or NULL if it is invariant or not linear. */
const OptLinear *opt_linear(const OptLoops *loops, IrValue value);

static inline bool opt_is_invariant(const OptLoops *loops, IrValue value) {
  const IrInst *inst = ir_inst(loops->function, value);
  return inst->block == IR_NO_BLOCK || loops->headers[inst->block] != loops->loop.header;
}

#endif
