/* What a loop may do to memory at an address that does not change in it. */
#ifndef BELAY_OPT_LOOP_MEMORY_H
#define BELAY_OPT_LOOP_MEMORY_H

#include "opt/loop/nest.h"

typedef struct LoopMemory {
  Nest *nest;
  const Loop *loop;
  bool is_listed;
  IndexVec writers, readers; /* What may write or collect; and what may only read. */
} LoopMemory;

/* Reuses the room that `memory` has, and looks at nothing until it is asked. */
void memory_begin(LoopMemory *memory, Nest *nest, const Loop *loop);

/* Whether the loop, or a poll that is yet to be placed in it, may do IR_READS or IR_WRITES to a location. The accesses
 * in `ignored`, which may be NULL, do not count. A loop that has very many others is taken to. */
bool memory_is_accessed(LoopMemory *memory, const Location *location, uint32_t effect, const IndexVec *ignored);

/* Leaves out the loads and stores that now have this address, which nothing else can reach. */
void memory_forget(LoopMemory *memory, IrValue address);

/* Whether it changes nothing at all. */
bool memory_is_untouched(LoopMemory *memory);

/* Whether a location may be loaded where the program would not. */
bool memory_can_speculate(Nest *nest, const Location *location);

#endif
