/* Maps from pairs of numbers, the first of which is not 0, to indices. A zeroed one is empty. */
#ifndef BELAY_SUPPORT_PAIRS_H
#define BELAY_SUPPORT_PAIRS_H

#include "support/table.h"

typedef struct PairEntry {
  uint32_t first, second, value;
} PairEntry;

/* Open addressing with linear probing, at most half full. */
typedef struct PairMap {
  PairEntry *entries;
  uint32_t room, mask;
} PairMap;

/* Makes room for at least `count` pairs in all. */
void pair_map_grow(PairMap *map, Arena *arena, uint32_t count);

static inline PairEntry *pair_map_probe(const PairMap *map, uint32_t first, uint32_t second) {
  for (uint32_t index = (uint32_t)(((uint64_t)second << 20 ^ first) * 0x9e3779b97f4a7c15U >> 32);; index++) {
    PairEntry *entry = &map->entries[index & map->mask];
    if ((entry->first == first && entry->second == second) || !entry->first) return entry;
  }
}

/* The pair's value, which is TABLE_ABSENT if the pair is new. The pointer holds until the next call. */
static inline uint32_t *pair_map_enter(PairMap *map, Arena *arena, uint32_t first, uint32_t second) {
  if (UNLIKELY(!map->room)) pair_map_grow(map, arena, 2 * map->mask);
  PairEntry *entry = pair_map_probe(map, first, second);
  if (!entry->first) {
    *entry = (PairEntry){first, second, TABLE_ABSENT};
    map->room--;
  }
  return &entry->value;
}

#endif
