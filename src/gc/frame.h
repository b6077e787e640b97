/* References that live in the frame's memory. */
#ifndef BELAY_GC_FRAME_H
#define BELAY_GC_FRAME_H

#include "ir/function.h"

/* Copies `byval` arguments that hold references into allocas, where they can be reported. */
void gc_copy_stack_arguments(IrFunction *function, Arena *scratch);

/* Marks the allocas that hold references IR_ROOTED. Raises an error for one that is dynamic or doubtful. */
void gc_root_allocas(IrFunction *function, const IndexVec *doubtful, Arena *scratch);

/* Moves the static allocas to the start of the entry block, and returns what follows them. */
IrValue gc_gather_allocas(IrFunction *function);

#endif
