/* Epochs tell, with no liveness, whether an event such as a call can come between a definition and a use.
 *
 * Think of a variable that the entry and each event assign, and put it in SSA form: its values are the epochs. If one
 * point dominates another, an event can lie between them exactly when they see different epochs. */
#ifndef BELAY_ANALYSIS_EPOCHS_H
#define BELAY_ANALYSIS_EPOCHS_H

#include "ir/function.h"

/* For each block. The epoch after an event is that instruction's value; those of joins are above all values. */
typedef struct Epochs {
  uint32_t *at_start, *at_end;
} Epochs;

typedef bool EpochEventTest(const IrFunction *function, const IrInst *inst);

/* The graph must have its dominators. */
Epochs epochs_find(const IrFunction *function, const Flow *flow, EpochEventTest *is_event, Arena *arena);

/* The same for any graph. `last_events` has a number for the last event in each node, or 0, and becomes `at_end`. */
Epochs epochs_spread(const Flow *flow, uint32_t *last_events, Arena *arena);

#endif
