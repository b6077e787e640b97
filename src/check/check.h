/* The machine-level checker: proves that allocation, the frame and the maps keep the meaning of the selected code.
 *
 * It shares no analysis with the allocator. It runs the function symbolically, tracking which virtual registers
 * each register and spill slot holds. At a safepoint it decodes the maps that were really written, and every copy
 * of a reference that they do not name stops holding it.
 *
 * Requires    Emitted code, and its encoded maps.
 * Guarantees  Returns only if every operand finds its value in its place, on every path; otherwise it raises an
 *             internal error that names the instruction.
 * Cost        The instructions and the decoded maps, plus the blocks' live places, times a few rounds.
 */
#ifndef BELAY_CHECK_CHECK_H
#define BELAY_CHECK_CHECK_H

#include "map/map.h"

void check_function(const MachineCode *code, FunctionMaps maps, Arena *scratch);

#endif
