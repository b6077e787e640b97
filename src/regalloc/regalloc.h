/* Register allocation.
 *
 * Requires    MIR in SSA form, with loops and frequencies known.
 * Guarantees  Every operand has a place that meets its constraint. Each virtual register has at most one spill
 *             slot. A reference that is read after a safepoint is in its slot there, or among the site's
 *             `register_roots`.
 * Cost        O(instructions × registers), plus the sizes of the blocks' live sets.
 */
#ifndef BELAY_REGALLOC_REGALLOC_H
#define BELAY_REGALLOC_REGALLOC_H

#include "mir/mir.h"

/* If it may, it gives up on a function whose live sets are far larger than its code, and returns false. The code is
 * then as good as unchanged. */
bool regalloc_function(MirFunction *function, bool may_give_up, Arena *scratch);

#endif
