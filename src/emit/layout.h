/* Block layout: which blocks are emitted, and in what order.
 *
 * Edges are taken from the most frequent down, and each becomes a fall-through if both its ends are still free
 * (Pettis and Hansen 1990). That also rotates loops, since a cycle is cut at its least valuable edge. The chains
 * that result keep the order of the source, except that rare ones go last.
 *
 * Requires    A laid-out frame.
 * Guarantees  The entry is first, and the block that opens the frame comes before all that are in it.
 * Cost        O(edges × log edges).
 */
#ifndef BELAY_EMIT_LAYOUT_H
#define BELAY_EMIT_LAYOUT_H

#include "mir/mir.h"

typedef struct Layout {
  IndexVec order;
  MirBlockId *destination; /* Where a jump to each block may go instead, past blocks that do nothing. */
  bool *is_aligned;        /* It is the top of a hot loop. */
} Layout;

Layout layout_function(const MirFunction *function, Arena *arena);

/* Whether a block that ends in a jump to `to` is better ended with a copy of that block. `next` follows it. */
bool layout_wants_copy(const MirFunction *function, const Layout *layout, const MirBlock *from, MirBlockId to,
                       MirBlockId next);

#endif
