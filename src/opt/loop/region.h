/* Copying parts of loops.
 *
 * A region is a loop's header alone, or all of an innermost loop. It is first closed: whatever uses its values outside
 * it is made to do so through phis. A copy then needs only to add its own operands to the phis of the blocks that it
 * leaves for, and SSA form holds. */
#ifndef BELAY_OPT_LOOP_REGION_H
#define BELAY_OPT_LOOP_REGION_H

#include "opt/loop/nest.h"

typedef struct Regions {
  Nest *nest;
  IrBlockId *header_of; /* For each block of the graph, that of its region; or 0. */
  bool *is_refused;     /* By header: its ways out are too many. */

  /* What the latest copy has for the values and blocks of its region. */
  IndexVec values;
  IrBlockId *blocks;
} Regions;

static inline Regions regions_begin(Nest *nest) { return (Regions){.nest = nest}; }
void regions_add(Regions *regions, const Loop *loop, bool only_header);

/* Closes all that were added, in one sweep of the body. Returns whether there were any. */
bool regions_close(Regions *regions);

static inline bool regions_is_closed(const Regions *regions, const Loop *loop) {
  return regions->header_of[loop->header] && !regions->is_refused[loop->header];
}

/* Makes a twin of a closed region, and returns its header. Nothing leads there yet, though its phis say otherwise. */
IrBlockId regions_copy(Regions *regions, const Loop *loop);

/* What stands for a value in the latest copy of a loop. */
static inline IrValue regions_twin(const Regions *regions, const Loop *loop, IrValue value) {
  IrBlockId block = ir_inst(loop->function, value)->block;
  bool is_copied = block < loop->flow->node_count && regions->header_of[block] == loop->header;
  return is_copied ? regions->values.items[value] : value;
}

/* Copies one trip of a simple loop. It follows `from`, which ends in a jump, and starts with `firsts` for the phis of
 * the header; those become the values for the next trip. Returns a new block that it leads to, which jumps to the
 * header. */
IrBlockId regions_copy_trip(Regions *regions, const Loop *loop, IrBlockId from, IrValue *firsts);

#endif
