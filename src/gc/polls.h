/* Poll placement: inlines the module's gc.safepoint_poll.
 *
 * Guarantees  The function starts with a poll, and every cycle has a poll or a safepoint, as far as the options want
 *             them. A leaf has none, and one that reads variadic arguments has none at its start.
 * Cost        Linear in the body, and in the poll for each that is placed.
 */
#ifndef BELAY_GC_POLLS_H
#define BELAY_GC_POLLS_H

#include "gc/poll_body.h"
#include "support/options.h"

/* Whether a function is one that gets polls, if any do. The rest of these are only for those. */
bool gc_takes_polls(const IrModule *module, const IrGlobal *function);

void gc_place_polls(IrFunction *function, const Options *options, Arena *scratch);

/* The same in two steps, with the optimizer between. The first puts a call with IR_ROLE_GC_POLL on each back edge, and
 * the second copies the poll's body to those that are still needed. */
void gc_mark_polls(IrFunction *function, const Options *options, Arena *scratch);
void gc_expand_polls(IrFunction *function, const IrFunction *poll, bool polls_at_start, const Options *options,
                     Arena *scratch);

#endif
