/* Packing: a copy of a body that outlives the arena in which it was worked on. */
#ifndef BELAY_IR_PACK_H
#define BELAY_IR_PACK_H

#include "ir/function.h"

/* The copy has only the blocks that can be reached or are named by a blockaddress, in reverse postorder, and only the
 * values that they use. Each value comes after its operands, unless it is a phi, and a phi has its operands in the
 * order of the blocks and their successors. Constants, attributes and the like are copied if they were in the body's
 * own arena, and are otherwise shared.
 *
 * Requires    No `bases`. A block that cannot be reached has been emptied, if a blockaddress names it.
 * Cost        Linear.
 */
IrFunction *ir_pack(const IrFunction *function, Arena *arena, Arena *scratch);

/* A packed body that will only be read, and the lists that spare its readers a search. */
typedef struct IrPacked {
  IrFunction body;
  IndexVec leaves, calls; /* Values, in order. The arguments are not among the leaves. */
  IndexVec operands;      /* Those of each value in turn, and a spare 0: so even one that has none has a first. */
  IndexVec edges;         /* The phis' `incoming`, and then the blocks' successors. */
} IrPacked;

/* Where one thread keeps the constants, attributes and the like that it packs. Most of them are kept only once. */
typedef struct IrCommons {
  Arena *arena;
  struct IrCommon *recent;
} IrCommons;

/* `home` is an empty arena. No copy of the body or of its instructions needs it, so it may be released first. */
const IrPacked *ir_pack_for_good(const IrFunction *function, IrCommons *commons, Arena *home, Arena *scratch);

/* A copy to work on. */
IrFunction *ir_unpack(const IrPacked *packed, Arena *arena);

/* Copies what of a constant lies in an arena that is about to be reset. */
const IrConstant *ir_rescue_constant(const IrConstant *constant, const Arena *dying, Arena *lasting);

#endif
