/* The safepoint verifier, for --verify-safepoints.
 *
 * Requires    A body as it was read.
 * Guarantees  No use of a reference that an explicit statepoint may have made stale; the first is an error.
 * Cost        Nearly linear.
 */
#ifndef BELAY_GC_VERIFY_H
#define BELAY_GC_VERIFY_H

#include "ir/function.h"

void gc_verify_safepoints(IrFunction *function, Arena *scratch);

#endif
