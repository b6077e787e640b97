#include "support/vec.h"

void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, uint64_t more, size_t item_size) {
  if (more > UINT32_MAX - count) trap_out_of_memory(arena->trap);
  uint64_t wanted = MAX(MAX(count + more, 2 * (uint64_t)*capacity), 4);
  wanted = MIN(wanted, UINT32_MAX);
  void *grown = arena_allocate(arena, wanted * item_size);
  if (count) memcpy(grown, items, count * item_size);
  *capacity = (uint32_t)wanted;
  return grown;
}
