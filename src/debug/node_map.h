/* Maps from nodes of metadata to indices. Nodes that are used together mostly have ids that are close, which an array
 * keeps close in memory and a hash would not. */
#ifndef BELAY_DEBUG_NODE_MAP_H
#define BELAY_DEBUG_NODE_MAP_H

#include "ir/metadata.h"
#include "support/pairs.h"

typedef struct NodeMap {
  uint32_t *dense;
  uint32_t first, count;
  PairMap others;
} NodeMap;

static inline NodeMap node_map_create(const IrModule *module, Arena *arena) {
  uint32_t count = module->metadata->dense_count;
  return (NodeMap){memset(ARENA_ARRAY(arena, uint32_t, count), 0xff, count * sizeof(uint32_t)),
                   module->metadata->first_dense_id, .count = count};
}

/* The node's value, which is TABLE_ABSENT if the node is new. The pointer holds until the next call. */
static inline uint32_t *node_map_enter(NodeMap *map, Arena *arena, MetadataId id) {
  return id - map->first < map->count ? &map->dense[id - map->first] : pair_map_enter(&map->others, arena, id, 0);
}

#endif
