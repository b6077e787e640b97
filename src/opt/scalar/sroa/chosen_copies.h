/* Copies from whichever address a phi has chosen, which is how Zig yields a value from one of several branches. The phi
 * keeps its allocas in memory. So each branch copies to a new alloca, and the old copy reads that.
 *
 * Guarantees  Each phi that it deals with is gone. Returns whether there was one.
 * Cost        Linear.
 */
#ifndef BELAY_OPT_SCALAR_SROA_CHOSEN_COPIES_H
#define BELAY_OPT_SCALAR_SROA_CHOSEN_COPIES_H

#include "ir/function.h"

/* `phis` may have repeats. */
bool opt_copy_before_choosing(IrFunction *function, const IndexVec *phis, Arena *scratch);

#endif
