#include "debug/function.h"

/* Open addressing with linear probing, at most half full. */
struct PairEntry {
  uint32_t first, second, value;
};

static struct PairEntry *probe(const PairMap *map, uint32_t first, uint32_t second) {
  for (uint32_t index = (uint32_t)((first * 0x9e3779b97f4a7c15U + second * 0xc2b2ae3d27d4eb4fU) >> 32);; index++) {
    struct PairEntry *entry = &map->entries[index & (map->capacity - 1)];
    if (!entry->first || (entry->first == first && entry->second == second)) return entry;
  }
}

uint32_t *pair_map_enter(PairMap *map, Arena *arena, uint32_t first, uint32_t second) {
  if (map->count >= map->capacity / 2) {
    PairMap grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 32};
    grown.entries = ARENA_ZEROED(arena, struct PairEntry, grown.capacity);
    for (const struct PairEntry *entry = map->entries; map->capacity--; entry++)
      if (entry->first) *probe(&grown, entry->first, entry->second) = *entry;
    *map = grown;
  }
  struct PairEntry *entry = probe(map, first, second);
  if (!entry->first) {
    *entry = (struct PairEntry){first, second, TABLE_ABSENT};
    map->count++;
  }
  return &entry->value;
}
