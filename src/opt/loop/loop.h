/* The loop passes. Each leaves its tidying to the passes for values and blocks.
 *
 * Requires    No safepoints have been placed. Any loop of a function with a collector may yet be given a poll.
 * Guarantees  A loop's !llvm.loop is honoured. No reference is loaded where the program would not load it, or moved as
 *             bits.
 * Cost        Linear. Each looks only at loops that have few levels inside them, and copies at most about as much as
 * the body has.
 */
#ifndef BELAY_OPT_LOOP_LOOP_H
#define BELAY_OPT_LOOP_LOOP_H

#include "opt/optimizer.h"

/* Moves a test from the top of a loop to the bottom. What is in the loop is then sure to run once it is entered. */
OptWork opt_rotate_loops(Optimizer *optimizer);

/* Moves invariant computations and loads to before their loops. */
OptWork opt_hoist_invariants(Optimizer *optimizer);

/* Keeps in a register, for the length of a loop, what it reads and writes at one address. */
OptWork opt_promote_in_loops(Optimizer *optimizer);

/* Hands what one trip stores to the next, where that would load it again. */
OptWork opt_carry_stores(Optimizer *optimizer);

/* Removes the bounds and overflow checks that inductions cannot fail, and notes where they do not wrap. */
OptWork opt_remove_loop_checks(Optimizer *optimizer);

/* Makes inductions as wide as the addresses that they go into. */
OptWork opt_widen_inductions(Optimizer *optimizer);

/* Replaces loops with memset, memcpy, memmove, or the values that they end with. */
OptWork opt_replace_loops(Optimizer *optimizer);

/* Takes branches on invariants out of loops. */
OptWork opt_unswitch_loops(Optimizer *optimizer);

/* For a number of trips that is known, and for one that is not. */
OptWork opt_unroll_fully(Optimizer *optimizer);
OptWork opt_unroll_partly(Optimizer *optimizer);

/* Returns the tidying that they have put off. */
OptWork opt_end_loops(Optimizer *optimizer);

#endif
