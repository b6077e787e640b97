/* Carries a callee's locations and records into the body that it is being inlined in.
 *
 * Either may lack debug information. Cost: the callee's size, and then a constant for each location and record. */
#ifndef BELAY_IR_INLINE_DEBUG_H
#define BELAY_IR_INLINE_DEBUG_H

#include "ir/records.h"
#include "support/pairs.h"

typedef struct InlinedDebug {
  IrFunction *function;
  const IrFunction *callee; /* NULL if there is nothing to carry. */
  Arena *scratch;
  uint32_t call_location;
  MetadataId site;
  uint32_t *locations;     /* What each of the callee's has become, or 0. */
  PairMap sites;           /* Likewise its own inlined calls. */
  uint32_t *first_records; /* By the callee's values, plus 1. */
} InlinedDebug;

/* The callee's records must be closed. Those before the call wait for the next instruction that is appended to its
 * block, so this comes just before that block is cut. */
InlinedDebug ir_begin_inlined_debug(IrFunction *function, IrValue call, const IrFunction *callee, Arena *scratch);

/* The debug_location for the copy of an instruction. */
uint32_t ir_inlined_location(InlinedDebug *inlined, uint32_t location);

/* For each instruction that is reached, even one that is folded away: gives the end of `block` the records that come
 * before it. `values` has what each of the callee's values has become so far, or 0. */
void ir_inline_records(InlinedDebug *inlined, IrValue original, IrBlockId block, const IrValue *values);

#endif
