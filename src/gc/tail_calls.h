/* The tail calls that a convention guarantees. Their frame is gone, so they are no safepoints, and nothing may be put
 * after them. Marking them `musttail` tells the later passes so.
 *
 * Cost        Linear.
 */
#ifndef BELAY_GC_TAIL_CALLS_H
#define BELAY_GC_TAIL_CALLS_H

#include "ir/function.h"
#include "support/options.h"

/* Marks a call that is just before its return. */
void gc_mark_guaranteed_tail_call(IrFunction *function, IrValue call, const Options *options);

/* Marks them all. One that reaches a return through hints or a jump gets a return of its own. */
void gc_mark_guaranteed_tail_calls(IrFunction *function, const Options *options, Arena *scratch);

#endif
