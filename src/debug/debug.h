/* Debug information, as DWARF 2 to 5; or lines and names as CodeView.
 *
 * The thread that compiled a function condenses what its final code says of lines, scopes and variables. Once the
 * object has all its functions, one thread describes them, and the types and globals that they lead to.
 *
 * Requires    Nothing of the metadata: what is malformed or unknown is left out.
 * Guarantees  No stage before this decides anything by debug information, so it never changes the code. A variable
 *             has a location only where its value is known to be there.
 * Cost        Linear in the code and in the metadata that it leads to, plus sorting.
 */
#ifndef BELAY_DEBUG_DEBUG_H
#define BELAY_DEBUG_DEBUG_H

#include "map/map.h"

typedef struct DebugFunction DebugFunction;
typedef struct DebugNodes DebugNodes;
typedef struct DebugWriter DebugWriter;

/* On any thread. NULL if the function has no debug information. `keep` must live as long as the object.
 * `*nodes` is the thread's own, as the arenas are, and is NULL at first. */
const DebugFunction *debug_condense(const MachineCode *code, DebugNodes **nodes, Arena *keep, Arena *scratch);

/* For the address map, on the same thread. `function` may be NULL. */
const FunctionSources *debug_list_sources(const MachineCode *code, const DebugFunction *function,
                                          const ObjectTarget *target, Arena *keep, Arena *scratch);

/* NULL if the module has no debug information, which the other two accept. */
DebugWriter *debug_begin(Object *object);
void debug_add(DebugWriter *writer, const PlacedFunction *placed, const DebugFunction *function);
void debug_finish(DebugWriter *writer, Arena *scratch); /* Resets `scratch` as it goes. */

#endif
