/* Lowers explicit statepoints to relocation in place.
 *
 * Guarantees  No IR_STATEPOINT, IR_GC_RESULT or IR_GC_RELOCATE is left.
 * Cost        Nearly linear in the body, whose lists count.
 */
#ifndef BELAY_GC_STATEPOINTS_H
#define BELAY_GC_STATEPOINTS_H

#include "ir/function.h"

/* Makes them listed safepoints, as the plain calls that need records must be already. A use that was not relocated
 * gets the old bits. */
void gc_list_statepoints(IrFunction *function, Arena *scratch);

/* Makes them implied safepoints, for a function that is to have others. */
void gc_imply_statepoints(IrFunction *function, Arena *scratch);

#endif
