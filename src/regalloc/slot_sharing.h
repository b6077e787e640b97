/* Hands out frame slots, so that values whose ranges of blocks do not overlap share one. That keeps frames small.
 *
 * Cost  That of sorting the claims.
 */
#ifndef BELAY_REGALLOC_SLOT_SHARING_H
#define BELAY_REGALLOC_SLOT_SHARING_H

#include "mir/mir.h"

typedef struct SlotClaim {
  uint32_t first_rank, last_rank;
  MachineType type;
  bool is_root; /* It shares only with others that are. */
  SlotId slot;  /* The answer. */
} SlotClaim;

void slot_sharing_grant(MirFunction *function, SlotClaim *claims, uint32_t count, Arena *scratch);

/* The last rank that a value is live in, for the sake of a use in some block. */
static inline uint32_t slot_last_rank(const MirFunction *function, const MirBlock *home, const MirBlock *user) {
  MirBlockId loop = mir_entered_loop(function, home, user);
  return loop == MIR_NO_BLOCK ? user->rank : mir_block(function, loop)->loop_end - 1;
}

/* A slot that is shared with nothing. */
SlotId slot_sharing_add(MirFunction *function, MachineType type);

#endif
