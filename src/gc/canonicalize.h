/* Removes the many ways of saying the same thing about a reference, so that later passes need know only one.
 *
 * Guarantees  No reference is undefined. Only a getelementptr, a phi, a select or an operation on the members of a
 *             composite makes one reference from another.
 * Cost        Linear.
 */
#ifndef BELAY_GC_CANONICALIZE_H
#define BELAY_GC_CANONICALIZE_H

#include "ir/function.h"

void gc_canonicalize_references(IrFunction *function, Arena *scratch);

#endif
