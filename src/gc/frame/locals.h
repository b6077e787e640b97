/* Gives allocas types that show their references, which is all that promotion and the maps look at.
 *
 * Guarantees  An alloca has a reference where its type says so, and nowhere else that matters at a safepoint.
 * Cost        A few times that of gc_find_hidden_references and of promotion.
 */
#ifndef BELAY_GC_FRAME_LOCALS_H
#define BELAY_GC_FRAME_LOCALS_H

#include "ir/function.h"

/* Comes before promotion, which it may start if it `promotes`, so as to follow the addresses that are kept in
 * variables. An alloca that it cannot judge yet is marked IR_ROOTED, which keeps it in memory. Returns whether any was
 * promoted. */
bool gc_type_locals(IrFunction *function, bool promotes, Arena *scratch);

/* Comes after promotion, and raises an error for an alloca that no type can describe. */
void gc_type_remaining_locals(IrFunction *function, Arena *scratch);

#endif
