/* Implicit null checks: a branch that is marked !make.implicit is left out if the path for a pointer that is not null
 * starts by following it. That access then faults on null, and a signal's handler sends the thread down the other path.
 *
 * Requires    Allocated registers and a laid-out frame.
 * Guarantees  The function does not change. At the fault, all that the null path reads is as it was at the branch.
 * Cost        Linear.
 */
#ifndef BELAY_EMIT_NULL_CHECKS_H
#define BELAY_EMIT_NULL_CHECKS_H

#include "emit/target.h"

/* What a block has of them. */
typedef struct NullChecks {
  const MirInst *compare; /* These two are not emitted, */
  bool omits_branch;
  MirBlockId onward; /* and the block goes on to this one. */

  const MirInst *access; /* This stands in for the branch before the block. */
  CodeFault fault;       /* It has no offsets yet. */
} NullChecks;

/* For each block; NULL if none has any. */
const NullChecks *find_null_checks(const MirFunction *function, const EmitTarget *target, Arena *arena);

/* Follows a null path, across jumps. A zeroed `inst` is before its start. Returns false at any other end of a block, or
 * if the path is long. */
typedef struct NullPath {
  const MirBlock *block;
  const MirInst *inst;
  unsigned steps;
} NullPath;

bool null_path_advance(const MirFunction *function, NullPath *path);

#endif
