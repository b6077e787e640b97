#include "support/pairs.h"

void pair_map_grow(PairMap *map, Arena *arena, uint32_t count) {
  if (count > UINT32_MAX / 4) trap_out_of_memory(arena->trap);
  uint32_t capacity = 16;
  while (capacity < 2 * count) capacity *= 2;
  PairMap grown = {ARENA_ZEROED(arena, PairEntry, capacity), capacity / 2, capacity - 1};
  for (uint32_t i = 0; map->entries && i <= map->mask; i++) {
    const PairEntry *entry = &map->entries[i];
    if (!entry->first) continue;
    *pair_map_probe(&grown, entry->first, entry->second) = *entry;
    grown.room--;
  }
  *map = grown;
}
