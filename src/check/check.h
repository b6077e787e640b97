/* The machine-level checker: proves that allocation, the frame and the maps keep the meaning of the selected code.
 *
 * It shares no analysis with the allocator, and trusts no instruction that the allocator has seen: it first compares
 * them all with a snapshot of the selected code. Then it runs the function symbolically, from its exits to its entry,
 * and carries demands: "this place must hold that virtual register". A use makes a demand, a move hands it to the place
 * that it copies from, a phi turns it into one for its input, and only the value's own definition meets it. To write
 * over a place that is in demand is an error, and so is a demand that reaches the entry. (Rideau and Leroy,
 * "Validating register allocation and spilling", 2010.) Going backwards, the state holds only what is live.
 *
 * At a statepoint it decodes the maps that were really written. Each copy of a reference that they do not name is
 * spoiled, as is any other value in a place that they do name. The collector makes demands of its own: a reference
 * in every root, and beside each derived pointer the right base.
 *
 * Requires    A snapshot from just before allocation; emitted code, and its encoded maps.
 * Guarantees  Returns only if the snapshot's instructions run in their order, and each operand finds its value in its
 *             place, on every path; otherwise it raises an internal error that names the instruction.
 * Cost        The instructions and the maps' bytes, plus the blocks' live places, times a few rounds.
 */
#ifndef BELAY_CHECK_CHECK_H
#define BELAY_CHECK_CHECK_H

#include "check/snapshot.h"
#include "map/map.h"

void check_function(const Snapshot *snapshot, const MachineCode *code, FunctionMaps maps, Arena *scratch);

#endif
