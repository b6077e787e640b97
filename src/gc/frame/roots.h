/* References that live in the frame's memory.
 *
 * Cost        Linear.
 */
#ifndef BELAY_GC_FRAME_ROOTS_H
#define BELAY_GC_FRAME_ROOTS_H

#include "ir/function.h"

/* Copies the `byval` arguments that may hold references into allocas, where they can be reported. Returns whether there
 * were any. */
bool gc_copy_stack_arguments(IrFunction *function, Arena *scratch);

/* Marks a `swifterror` argument IR_ROOTED, unless the function keeps something other than a reference there. */
void gc_root_error_argument(IrFunction *function, Arena *scratch);

/* Leaves IR_ROOTED on just those allocas whose types have references, and makes them static. */
void gc_root_allocas(IrFunction *function, Arena *scratch);

#endif
