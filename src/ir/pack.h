/* Packing: a copy of a body that outlives the arena in which it was worked on. */
#ifndef BELAY_IR_PACK_H
#define BELAY_IR_PACK_H

#include "ir/function.h"

/* The copy has only the blocks that can be reached or are named by a blockaddress, in reverse postorder, and only the
 * values that they use. Each value comes after its operands, unless it is a phi, and a phi has
 * its operands in the order of the blocks and their successors. Constants, attributes and the like
 * are copied if they were in the body's own arena, and are otherwise shared.
 *
 * Requires    No phi has an edge from a block that cannot be reached. No `bases`.
 * Cost        Linear.
 */
IrFunction *ir_pack(const IrFunction *function, Arena *arena, Arena *scratch);

/* What the bodies that one thread has packed have in common. A zeroed one is empty. */
typedef struct IrCommons {
  Table numbers;
  VEC(const void *) items;
} IrCommons;

/* For a body that will only be read: equal calls, attributes and the like are kept once. */
const IrFunction *ir_pack_for_good(const IrFunction *function, IrCommons *commons, Arena *arena, Arena *scratch);

/* Copies what of a constant lies in an arena that is about to be reset. */
const IrConstant *ir_rescue_constant(const IrConstant *constant, const Arena *dying, Arena *lasting);

#endif
