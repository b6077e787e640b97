/* What one thread remembers of the nodes that functions name. Inlining has many name the same ones, many times. */
#ifndef BELAY_DEBUG_NODES_H
#define BELAY_DEBUG_NODES_H

#include "debug/debug.h"
#include "debug/expression.h"
#include "debug/node_map.h"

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
