/* What one thread remembers of the nodes that functions name. Inlining has many name the same ones, many times. */
#ifndef BELAY_DEBUG_NODES_H
#define BELAY_DEBUG_NODES_H

#include "debug/debug.h"
#include "debug/expression.h"
#include "support/pairs.h"

/* From nodes to indices. Nodes that are used together mostly have ids that are close, which an array keeps close in
 * memory and a hash would not. */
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

/* Of a scope or a variable. */
typedef struct NodeSummary {
  MetadataKind kind;
  MetadataId scope, file;
  uint32_t argument;
} NodeSummary;

struct DebugNodes {
  const IrModule *module;
  Arena *keep, *scratch;
  NodeMap summary_indices;
  PairMap formula_indices;
  VEC(NodeSummary) summaries;
  VEC(const Formula *) formulas;
};

uint32_t nodes_add_summary(DebugNodes *nodes, MetadataId id);

static inline NodeSummary nodes_summarize(DebugNodes *nodes, MetadataId id) {
  if (!id) return (NodeSummary){0};
  uint32_t *index = node_map_enter(&nodes->summary_indices, nodes->keep, id);
  if (*index == TABLE_ABSENT) *index = nodes_add_summary(nodes, id);
  return nodes->summaries.items[*index];
}

const Formula *nodes_find_formula(DebugNodes *nodes, MetadataId id);

#endif
