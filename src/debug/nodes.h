/* What one thread remembers of the nodes that functions name. Inlining has many name the same ones, many times. */
#ifndef BELAY_DEBUG_NODES_H
#define BELAY_DEBUG_NODES_H

#include "debug/debug.h"
#include "debug/expression.h"
#include "support/pairs.h"

/* Of a scope or a variable. */
typedef struct NodeSummary {
  MetadataKind kind;
  MetadataId scope, file;
  uint32_t argument;
} NodeSummary;

struct DebugNodes {
  const IrModule *module;
  Arena *keep, *scratch;
  PairMap summary_indices, formula_indices;
  VEC(NodeSummary) summaries;
  VEC(const Formula *) formulas;
};

NodeSummary nodes_summarize(DebugNodes *nodes, MetadataId id);
const Formula *nodes_find_formula(DebugNodes *nodes, MetadataId id);

#endif
