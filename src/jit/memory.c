/* The pools are global, because what they are for is: a process has one dynamic loader, and few descriptors. */
#include "jit/memory.h"
#include "belay/runtime.h"
#include "host/thread.h"

#include <errno.h>
#include <stdlib.h>

enum { CODE_GRANULE_BITS = 5, LARGEST_GRANULE_BITS = 12, DATA_GRANULE_BITS = 4 };

/* A new pool is an eighth of what is in use, side by side. So little is spare, and the two sides fill together. */
enum { GROWTH_DIVISOR = 8, SMALLEST_SIDE = 128 << 10, LARGEST_SIDE = 32 << 20 };

#define NO_GRANULE UINT32_MAX

/* One side of a pool. A search goes on from where the last one ended. */
typedef struct Area {
  uint8_t *start;
  uint64_t *taken; /* A bit for each granule. */
  uint32_t count, rover, granule_bits;
  uint32_t least_refused; /* No run is this long. */
} Area;

typedef struct Pool {
  struct Pool *next;
  Region *region;
  belay_maps *index;
  Area areas[SIDE_COUNT];
  size_t block_count;
  bool is_private; /* It was made to fit one block, and goes with that. */
  uint64_t bits[];
} Pool;

static struct {
  Lock lock;
  Pool *pools, *empty; /* At most one is kept with nothing in it. */
  size_t in_use[SIDE_COUNT];
  bool watches_forks;
} heap;

/* ---- Granules ---- */

/* The first from `index` whose bit is `is_taken`, or `end`. */
static uint32_t next_granule(const Area *area, uint32_t index, uint32_t end, bool is_taken) {
  for (; index < end; index = (index | 63) + 1) {
    uint64_t word = (is_taken ? area->taken[index / 64] : ~area->taken[index / 64]) >> index % 64;
    if (word) return MIN(end, index + lowest_bit(word));
  }
  return end;
}

static uint32_t find_run_from(const Area *area, uint64_t first, uint32_t count, uint64_t alignment) {
  for (;;) {
    first = next_granule(area, (uint32_t)first, area->count, false);
    first += (-((uintptr_t)area->start + (first << area->granule_bits)) & (alignment - 1)) >> area->granule_bits;
    if (first + count > area->count) return NO_GRANULE;
    uint32_t end = next_granule(area, (uint32_t)first, (uint32_t)first + count, true);
    if (end == first + count) return (uint32_t)first;
    first = end;
  }
}

static uint32_t find_run(Area *area, uint32_t count, uint64_t alignment) {
  if (!count) return 0;
  if (count >= area->least_refused) return NO_GRANULE;
  uint32_t first = find_run_from(area, area->rover, count, alignment);
  if (first == NO_GRANULE && area->rover) first = find_run_from(area, 0, count, alignment);
  if (first == NO_GRANULE && alignment <= BIT(area->granule_bits)) area->least_refused = count;
  return first;
}

static void flip_run(Area *area, uint32_t first, uint32_t count) {
  for (uint32_t part; count; first += part, count -= part) {
    part = MIN(count, 64 - first % 64);
    area->taken[first / 64] ^= low_bits(part) << first % 64;
  }
}

Span memory_span(const Block *block, Side side) {
  const Area *area = &block->pool->areas[side];
  return (Span){area->start + ((size_t)block->firsts[side] << area->granule_bits),
                (size_t)block->counts[side] << area->granule_bits};
}

const void *memory_origin(const Block *block) { return block->pool->region->code.bytes; }

/* ---- Pools ---- */

static uint64_t granules_for(const Demand *demand, Side side, unsigned bits) {
  return MAX(align_up(demand->sizes[side], BIT(bits)) >> bits,
             side == SIDE_CODE ? demand->function_count + !demand->starts_with_function : 0);
}

/* Enough wherever it starts. */
static size_t bytes_for(const Demand *demand, Side side, unsigned bits) {
  return (size_t)((granules_for(demand, side, bits) << bits) + demand->alignments[side]);
}

static bool take_from(Pool *pool, const Demand *demand, Block *block) {
  for (Side side = 0; side < SIDE_COUNT; side++) {
    Area *area = &pool->areas[side];
    block->counts[side] = (uint32_t)granules_for(demand, side, area->granule_bits);
    block->firsts[side] = find_run(area, block->counts[side], demand->alignments[side]);
    if (block->firsts[side] == NO_GRANULE) return false;
  }
  block->pool = pool;
  for (Side side = 0; side < SIDE_COUNT; side++) {
    flip_run(&pool->areas[side], block->firsts[side], block->counts[side]);
    if (block->counts[side]) pool->areas[side].rover = block->firsts[side] + block->counts[side];
    if (!pool->is_private) heap.in_use[side] += memory_span(block, side).size;
  }
  pool->block_count++;
  if (heap.empty == pool) heap.empty = NULL;
  return true;
}

static Pool *create_pool(const size_t sizes[SIDE_COUNT], unsigned code_bits, Trap *trap) {
  Region *region = host_map_region(sizes[SIDE_CODE], sizes[SIDE_DATA], code_bits);
  if (!region && errno != ENOMEM)
    trap_raise(trap, ERROR_SYSTEM, NO_POSITION, "cannot make memory executable: %s", strerror(errno));
  if (!region) trap_out_of_memory(trap);
  uint32_t code = (uint32_t)(region->code.size >> code_bits), data = (uint32_t)(region->data.size >> DATA_GRANULE_BITS);
  size_t code_words = code / 64 + 1;
  Pool *pool = calloc(1, sizeof *pool + (code_words + data / 64 + 1) * sizeof *pool->bits);
  if (!pool || belay_add_unwind_index(region->code.bytes, region->code.size, region->index.bytes, region->index.size,
                                      &pool->index)) {
    free(pool);
    host_unmap_region(region);
    trap_out_of_memory(trap);
  }
  pool->region = region;
  pool->areas[SIDE_CODE] = (Area){region->code.bytes, pool->bits, code, 0, code_bits, NO_GRANULE};
  pool->areas[SIDE_DATA] = (Area){region->data.bytes, pool->bits + code_words, data, 0, DATA_GRANULE_BITS, NO_GRANULE};
  return pool;
}

/* Each granule of code costs an entry in the unwinder's index, so they are as large as its functions allow. */
static Pool *create_private_pool(const Demand *demand, Trap *trap) {
  uint64_t share = demand->sizes[SIDE_CODE] / (demand->function_count + 1);
  unsigned bits = MIN(highest_bit(share | BIT(CODE_GRANULE_BITS)), LARGEST_GRANULE_BITS);
  size_t sizes[] = {bytes_for(demand, SIDE_CODE, bits), bytes_for(demand, SIDE_DATA, DATA_GRANULE_BITS)};
  Pool *pool = create_pool(sizes, bits, trap);
  pool->is_private = true;
  return pool;
}

static void before_fork(void) {
  host_lock(&heap.lock);
  for (Pool *pool = heap.pools; pool; pool = pool->next) host_share_region(pool->region);
}

static void after_fork(void) { host_unlock(&heap.lock); }

Block memory_allocate(Demand demand, Trap *trap) {
  Block block = {0};
  size_t sizes[SIDE_COUNT];
  host_lock(&heap.lock);
  /* No fork waits for the lock until this has succeeded. */
  if (!heap.watches_forks) heap.watches_forks = host_watch_forks(before_fork, after_fork);
  bool is_safe = heap.watches_forks;
  for (Pool *pool = heap.pools; pool && (pool->is_private || !take_from(pool, &demand, &block));) pool = pool->next;
  for (Side side = 0; side < SIDE_COUNT; side++)
    sizes[side] = MIN(MAX(heap.in_use[side] / GROWTH_DIVISOR, SMALLEST_SIDE), LARGEST_SIDE);
  host_unlock(&heap.lock);
  if (block.pool) return block;
  if (!is_safe) trap_out_of_memory(trap);

  size_t needs[] = {bytes_for(&demand, SIDE_CODE, CODE_GRANULE_BITS), bytes_for(&demand, SIDE_DATA, DATA_GRANULE_BITS)};
  bool is_large = MAX(needs[SIDE_CODE], needs[SIDE_DATA]) > LARGEST_SIDE / GROWTH_DIVISOR;
  for (Side side = 0; side < SIDE_COUNT; side++) sizes[side] = MAX(sizes[side], 2 * needs[side]);
  Pool *pool = is_large ? create_private_pool(&demand, trap) : create_pool(sizes, CODE_GRANULE_BITS, trap);
  host_lock(&heap.lock);
  pool->next = heap.pools;
  heap.pools = pool;
  take_from(pool, &demand, &block);
  host_unlock(&heap.lock);
  return block;
}

static void give_back(const Block *block) {
  Pool *pool = block->pool;
  Span data = memory_span(block, SIDE_DATA);
  memset(data.bytes, 0, data.size);
  host_retire_code(pool->region, memory_span(block, SIDE_CODE));
  for (Side side = 0; side < SIDE_COUNT; side++) {
    flip_run(&pool->areas[side], block->firsts[side], block->counts[side]);
    pool->areas[side].least_refused = NO_GRANULE;
    heap.in_use[side] -= memory_span(block, side).size;
  }
}

static void unlink_pool(const Pool *pool) {
  Pool **link = &heap.pools;
  while (*link != pool) link = &(*link)->next;
  *link = pool->next;
}

void memory_free(const Block *block, bool has_table) {
  Pool *pool = block->pool, *unwanted = NULL;
  if (!pool) return;
  host_lock(&heap.lock);
  if (has_table) host_remove_frames(pool->region, memory_span(block, SIDE_CODE), memory_span(block, SIDE_DATA).bytes);
  if (pool->is_private) {
    unwanted = pool;
  } else {
    give_back(block);
    if (!--pool->block_count) {
      unwanted = heap.empty;
      heap.empty = pool;
    }
  }
  if (unwanted) unlink_pool(unwanted);
  host_unlock(&heap.lock);
  if (!unwanted) return;
  belay_remove_maps(unwanted->index);
  host_unmap_region(unwanted->region);
  free(unwanted);
}

/* ---- Code ---- */

void memory_add_frames(const Block *block, size_t table_size, uint32_t function_count, Arena *scratch) {
  Span code = memory_span(block, SIDE_CODE), table = {memory_span(block, SIDE_DATA).bytes, table_size};
  uint64_t *words = ARENA_ARRAY(scratch, uint64_t, function_count);
  host_lock(&heap.lock);
  host_add_frames(block->pool->region, code, table, words, function_count);
  host_unlock(&heap.lock);
}

void memory_write_code(const Block *block, Span code, const void *bytes, Trap *trap) {
  host_lock(&heap.lock);
  int problem = host_write_code(block->pool->region, code, bytes);
  host_unlock(&heap.lock);
  if (problem == ENOMEM) trap_out_of_memory(trap);
  if (problem) trap_raise(trap, ERROR_SYSTEM, NO_POSITION, "cannot write code: %s", strerror(problem));
}

int memory_patch_code(const Block *block, Span code, const void *bytes) {
  host_lock(&heap.lock);
  int problem = host_patch_code(block->pool->region, code, bytes);
  host_unlock(&heap.lock);
  return problem;
}
