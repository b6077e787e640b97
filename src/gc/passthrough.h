/* Sees through the calls that give back a reference that they were given, whose result would otherwise be taken for a
 * base, and those that use a reference without any code.
 *
 * Cost        Linear.
 */
#ifndef BELAY_GC_PASSTHROUGH_H
#define BELAY_GC_PASSTHROUGH_H

#include "ir/function.h"

/* Guarantees  Nothing uses an output that is tied to a reference which the assembly cannot change.
 * Requires    Assembly that has not been lowered. */
void gc_bypass_assembly(IrFunction *function, Arena *scratch);

/* Guarantees  The result of a call with a `returned` reference is used only if that is plainly a base. A masked load
 *             has null in the lanes that it does not load. What llvm.fake.use names has an IR_KEEP_ALIVE.
 * Requires    No listed safepoints. */
void gc_bypass_calls(IrFunction *function, Arena *scratch);

#endif
