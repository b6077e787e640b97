/* Demotion: keeps the live sets of a huge function small, by giving long-lived values a place in the frame.
 *
 * Every later stage pays for each value in each block that it is live in, which is quadratic when a function holds
 * thousands of values across thousands of blocks. Nearly all of those would be spilled throughout anyway. A demoted
 * value is stored where it is defined, and each other block that uses it loads a new one, so it is live into none.
 *
 * Requires    MIR in SSA form, with loops and frequencies known, and its frame not yet planned.
 * Guarantees  The live sets, counted once for each edge, are together linear in the function; but for the derived
 *             pointers that live across safepoints, and their bases. A function of which that was true is unchanged.
 *             A reference that lives across a safepoint gets a slot that every safepoint reports.
 * Cost        Linear. It runs only where allocation has given up.
 */
#ifndef BELAY_REGALLOC_DEMOTE_H
#define BELAY_REGALLOC_DEMOTE_H

#include "mir/mir.h"

void demote_long_lived(MirFunction *function, Arena *scratch);

#endif
