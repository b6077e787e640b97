/* Combining: one walk of the dominator tree that folds constants, applies the algebra, numbers values, forwards loads,
 * learns from branches and takes the edges that it has proved dead out of the graph.
 *
 * Guarantees  A getelementptr of scalars has one index, of a pointer's width, and a constant one counts bytes.
 *             Constants are on the right, and comparisons with them are strict. No dead code is left. No cast between
 *             a reference and bits is made, merged or cancelled.
 * Cost        Linear: each question has a budget, and so has the number of rewrites.
 */
#ifndef BELAY_OPT_SCALAR_COMBINE_COMBINE_H
#define BELAY_OPT_SCALAR_COMBINE_COMBINE_H

#include "opt/optimizer.h"

OptWork opt_combine(Optimizer *optimizer);

/* Says that the body is as combining would leave it, but for its hints, so that the next walk may keep to those and
 * to what changes. */
void opt_note_combined(Optimizer *optimizer);

/* Says that a block is about to be merged into one that jumps to it, which gives combining nothing new to do. */
void opt_note_merge(Optimizer *optimizer, IrBlockId head, IrBlockId tail);

#endif
