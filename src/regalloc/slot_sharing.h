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

/* A slot that is shared with nothing. */
SlotId slot_sharing_add(MirFunction *function, MachineType type);

#endif
