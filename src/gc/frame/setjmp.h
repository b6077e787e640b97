/* The graph has no edge for the second return of a call such as setjmp, so a reference that is read only after that may
 * look dead at the safepoints before.
 *
 * Requires    What gc_canonicalize_references guarantees.
 * Guarantees  What lives across a call that returns twice is in a rooted alloca.
 * Cost        Nearly linear.
 */
#ifndef BELAY_GC_FRAME_SETJMP_H
#define BELAY_GC_FRAME_SETJMP_H

#include "ir/function.h"

void gc_root_across_setjmp(IrFunction *function, Arena *scratch);

#endif
