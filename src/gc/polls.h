/* Poll placement: inlines the module's gc.safepoint_poll.
 *
 * Guarantees  The entry has a poll, and every cycle a poll or a safepoint, unless the function is a leaf.
 * Cost        Linear in the body, and in the poll for each that is placed.
 */
#ifndef BELAY_GC_POLLS_H
#define BELAY_GC_POLLS_H

#include "ir/function.h"

/* Comes before any body. Raises an error if some function needs polls and the module has none that would do. */
void gc_check_poll(const IrModule *module, Trap *trap);

void gc_place_polls(IrFunction *function, Arena *scratch);

#endif
