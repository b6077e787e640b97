/* The vectorizers.
 *
 * Requires    What the loop passes do; and that inlining is over.
 * Guarantees  Floats are reordered only where their flags allow. No vector holds a reference. No byte is written that
 * the program would not write, or read that might not be there. Cost        Linear: each weighs only small loops, or
 * short stretches of a block.
 */
#ifndef BELAY_OPT_VECTOR_VECTOR_H
#define BELAY_OPT_VECTOR_VECTOR_H

#include "opt/optimizer.h"

/* Gives innermost loops main loops that make several trips at once. */
OptWork opt_vectorize_loops(Optimizer *optimizer);

/* Packs the like computations that end in neighbouring stores (Larsen and Amarasinghe 2000). */
OptWork opt_vectorize_blocks(Optimizer *optimizer);

#endif
