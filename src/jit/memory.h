/* The memory of every JIT in the process. Modules lie side by side in a few large regions, code with code and data with
 * data, and what is freed is used again. Any thread may call these. */
#ifndef BELAY_JIT_MEMORY_H
#define BELAY_JIT_MEMORY_H

#include "host/region.h"
#include "support/arena.h"

typedef enum Side { SIDE_CODE, SIDE_DATA, SIDE_COUNT } Side;

typedef struct Demand {
  uint64_t sizes[SIDE_COUNT], alignments[SIDE_COUNT];
  uint32_t function_count;   /* At most so many are in its unwind table, */
  bool starts_with_function; /* and the code starts with one of those. */
} Demand;

/* Code, and data within its reach. A zeroed one has neither. */
typedef struct Block {
  struct Pool *pool;
  uint32_t firsts[SIDE_COUNT], counts[SIDE_COUNT]; /* In granules. */
} Block;

/* The data is zeroed. No lock may be held: see host_map_region. */
Block memory_allocate(Demand demand, Trap *trap);
Span memory_span(const Block *block, Side side);
const void *memory_origin(const Block *block); /* What its image-relative addresses count from. */

/* Comes once, before any code is written. The unwind table is the first `table_size` bytes of the data. */
void memory_add_frames(const Block *block, size_t table_size, uint32_t function_count, Arena *scratch);

/* As host_write_code and host_patch_code. */
void memory_write_code(const Block *block, Span code, const void *bytes, Trap *trap);
int memory_patch_code(const Block *block, Span code, const void *bytes);

/* `has_table` says whether memory_add_frames was given one. No lock may be held. */
void memory_free(const Block *block, bool has_table);

#endif
