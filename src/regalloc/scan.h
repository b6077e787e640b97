/* The backward walk through a block's instructions, which liveness drives. It finds where values are defined and last
 * used, and gathers what the instructions ask of their registers and of the frame.
 *
 * A hazard is an instruction that bears on the values that live across it: a call, or one with fixed registers. They
 * are counted, so that a value learns of all that it crosses in a block at once.
 *
 * Cost  Linear in the operands; in a block with hazards, and at a loop's header, also in the live values.
 */
#ifndef BELAY_REGALLOC_SCAN_H
#define BELAY_REGALLOC_SCAN_H

#include "regalloc/allocator.h"

/* How many hazards of each kind there are, from the end of a block back to some point. */
typedef struct HazardCounts {
  uint32_t calls, leaf_calls, fixed;
} HazardCounts;

typedef struct Scan {
  Allocator *allocator;
  Value *values;
  uint32_t *slot_uses;
  uint32_t wish_count;
  Position position;

  /* For the block at hand. */
  const MirBlock *block;
  Met *met_end;
  uint32_t step, call_step;       /* The second is that of its first call, or 0. */
  Home least_mortal, most_mortal; /* The homes of the values whose lives can end in it. */
  VEC(HazardCounts) counts;       /* After each hazard, and first after none. */
  uint32_t hazards;
  RegisterSet fixed;
  unsigned flags; /* Those of any of its instructions. */
  bool has_statepoint;
} Scan;

Scan scan_start(Allocator *allocator);

/* What is live after the block has been met. The lives of constants go on if it `hoists` them. */
void scan_block(Scan *scan, MirBlockId block, bool hoists);

/* Once a header has its live list: tells the values that pass through its loop of all the hazards there. */
void scan_header(Allocator *allocator, MirBlockId header);

#endif
