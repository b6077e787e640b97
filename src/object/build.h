/* Fills an object with a module's code and data.
 *
 * A function's MachineCode dies with its arena, so the thread that compiled it condenses it to the bytes that the
 * object will hold. One thread then adds the results in source order, without copying them again.
 *
 * Requires    A verified module.
 * Guarantees  The object depends on the module and the options alone.
 * Cost        Linear. Large runs of zeros, and initializers that are plain bytes, take no memory.
 */
#ifndef BELAY_OBJECT_BUILD_H
#define BELAY_OBJECT_BUILD_H

#include "section/object.h"

typedef struct CompiledFunction CompiledFunction;

/* On any thread. `keep` must live as long as the object. */
const CompiledFunction *object_condense(const MachineCode *code, const ObjectTarget *target, Arena *keep,
                                        Arena *scratch);

void object_begin(Object *object);
const PlacedFunction *object_add_function(Object *object, const CompiledFunction *function);

/* Adds all that is not a function. `features` are the target's, for the module as a whole. */
void object_finish(Object *object, uint64_t features);

#endif
