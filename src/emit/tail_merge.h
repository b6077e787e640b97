/* Tail merging: blocks that end with the same instructions, and go on to the same places, share one copy of them.
 *
 * It is the places of operands that must agree, not their virtual registers, so the result is no longer in SSA form.
 * It is therefore only a view for emission, with blocks of its own but the function's instructions, some of whose
 * links are cut until tail_merge_undo. A cut may part the flags from what reads them: the MIR_JUMP that ends the part
 * before it has the instruction after it as its `next`.
 *
 * Requires    A laid-out frame.
 * Guarantees  Blocks keep their numbers and meaning; the new ones come after them. No hot block gains a jump.
 *             What is marked `nomerge` is not shared.
 * Cost        Linear.
 */
#ifndef BELAY_EMIT_TAIL_MERGE_H
#define BELAY_EMIT_TAIL_MERGE_H

#include "mir/mir.h"

typedef struct MergedTails {
  MirFunction view;
  VEC(MirInst *) cuts; /* The jumps. */
  IndexVec owners;     /* For each new block, the function's block that it is the tail of. */
} MergedTails;

MergedTails tail_merge(const MirFunction *function, Arena *arena);
void tail_merge_undo(const MergedTails *merged);

static inline MirBlockId tail_merge_original(const MergedTails *merged, MirBlockId block) {
  uint32_t first_new = merged->view.blocks.count - merged->owners.count;
  return block < first_new ? block : merged->owners.items[block - first_new];
}

#endif
