/* Poll placement: inlines the module's gc.safepoint_poll.
 *
 * Guarantees  The function starts with a poll, and every cycle has a poll or a safepoint, as far as the options want
 *             them. A leaf has none, and one that reads variadic arguments has none at its start.
 * Cost        Linear in the body, and in the poll for each that is placed.
 */
#ifndef BELAY_GC_POLLS_H
#define BELAY_GC_POLLS_H

#include "ir/function.h"
#include "support/options.h"

/* Comes before any body. Raises an error if some function needs polls and the module has none that would do. */
void gc_check_poll(const IrModule *module, Trap *trap);

void gc_place_polls(IrFunction *function, const Options *options, Arena *scratch);

#endif
