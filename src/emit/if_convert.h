/* If-conversion, for a target whose instructions can run on a condition: a short block that only one branch leads to
 * is emitted before that branch, predicated on its condition. What is left of the block only jumps, so the branch goes
 * straight on to the block's successor, or vanishes if that is where it would go anyway.
 *
 * Requires    A view for emission, as tail_merge makes.
 * Guarantees  The function that the view is of does not change.
 * Cost        Linear.
 */
#ifndef BELAY_EMIT_IF_CONVERT_H
#define BELAY_EMIT_IF_CONVERT_H

#include "emit/target.h"

typedef struct Predicated {
  const MirInst *first, *end;
} Predicated;

/* For each block, the instructions that have been taken out of it. NULL if none have, from any. */
const Predicated *if_convert(MirFunction *view, const EmitTarget *target, Arena *arena);

#endif
