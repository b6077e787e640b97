/* The optimizer's passes over the graph of blocks. Each takes linear time. */
#ifndef BELAY_OPT_SCALAR_CFG_CFG_H
#define BELAY_OPT_SCALAR_CFG_CFG_H

#include "opt/optimizer.h"

/* Merges blocks, skips empty ones, drops edges that lead only to `unreachable` or unwind only to resume, makes selects
 * of short arms, and makes one switch or one test of a chain of tests. */
OptWork opt_simplify_cfg(Optimizer *optimizer);

/* Removes the cleanup funclets that do nothing, and joins those that always follow one another. */
OptWork opt_simplify_cleanups(Optimizer *optimizer);

/* Any pass may put instructions before a catchswitch, as before any other terminator. This gives them a cleanup. */
void opt_clear_dispatches(IrFunction *function);

/* Jump threading: an edge on which the next branch's outcome is known gets a copy of that block, which goes straight
 * on.
 *
 * Guarantees  No loop gains an entry. */
OptWork opt_thread_jumps(Optimizer *optimizer);

/* Replaces a switch that only chooses constants with arithmetic, or with a load from a table. */
OptWork opt_tabulate_switches(Optimizer *optimizer);

/* Turns a function's calls of itself into a loop, where nothing but an associative operation is left to do after them.
 */
OptWork opt_remove_tail_recursion(Optimizer *optimizer);

/* Marks as `tail` the calls that cannot reach the frame. */
OptWork opt_mark_tail_calls(Optimizer *optimizer);

/* Moves computations that only one side of a branch needs into it. */
OptWork opt_sink(Optimizer *optimizer);

/* Turns what llvm.expect says of branches into their weights. */
OptWork opt_weigh_expectations(Optimizer *optimizer);

#endif
