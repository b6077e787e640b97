/* Finds the references in allocas whose types do not show them. */
#ifndef BELAY_GC_LOCALS_H
#define BELAY_GC_LOCALS_H

#include "ir/function.h"

/* Retypes such allocas. Adds to `doubtful` those that must not stay in memory, since other data shares such a place, or
 * it is computed at run time. */
void gc_infer_alloca_types(IrFunction *function, IndexVec *doubtful, Arena *scratch);

#endif
