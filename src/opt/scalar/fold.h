/* Folds one instruction, with the help of its operands' definitions. It keeps to what decides branches or lets values
 * be numbered alike; the DAG does the rest as it is built. */
#ifndef BELAY_OPT_SCALAR_FOLD_H
#define BELAY_OPT_SCALAR_FOLD_H

#include "ir/function.h"

/* Returns another value that the instruction equals, perhaps a new constant. Otherwise returns 0, though it may have
 * made the instruction simpler where it stands. It never looks through a cast to or from a reference. */
IrValue opt_fold(IrFunction *function, IrValue value);

/* The only block that a branch or a switch can go to, or IR_NO_BLOCK. */
IrBlockId opt_known_target(const IrFunction *function, IrBlockId block);

/* Folds and numbers values, given the graph from ir_prune_blocks. Returns a table of replacements, which it has
 * applied to all but phis and the blocks that branches on constants cut off. Some hold only once those are gone. */
IrValue *opt_number_values(IrFunction *function, const Flow *flow, Arena *scratch);

#endif
