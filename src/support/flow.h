/* Analyses of a control-flow graph, shared by every representation. Nodes are numbered from 0, the entry.
 * Each takes time close to linear in the graph, whatever its shape, and none recurses. */
#ifndef BELAY_SUPPORT_FLOW_H
#define BELAY_SUPPORT_FLOW_H

#include "support/vec.h"

#define FLOW_NONE UINT32_MAX

typedef struct FlowEdges {
  const uint32_t *nodes;
  uint32_t count;
} FlowEdges;

typedef struct FlowEdge {
  uint32_t from, to;
} FlowEdge;
typedef VEC(FlowEdge) FlowEdgeList;

/* The successors of each node, in the order of `edges`. */
FlowEdges *flow_group_edges(const FlowEdgeList *edges, uint32_t node_count, Arena *arena);

typedef struct Flow {
  uint32_t node_count;
  const FlowEdges *successors;
  FlowEdges *predecessors; /* Reachable ones only, once for each edge, in reverse postorder. */

  uint32_t reachable_count;
  uint32_t *order; /* The reachable nodes in reverse postorder; of two successors, the first tends to come first. */
  uint32_t *rank;  /* Each node's place in `order`, or FLOW_NONE if it is unreachable. */
  /* A depth-first search: nodes as it found them, and whence. NULL for a reducible graph that came already in order. */
  uint32_t *preorder, *parent;

  /* Set by flow_find_dominators. */
  uint32_t *dominator;                /* The immediate one; FLOW_NONE for the entry and unreachable nodes. */
  uint32_t *tree_entered, *tree_left; /* A node's subtree is the preorder interval [entered, left). */

  /* Set by flow_find_loops. A loop is named by its header: the target of a retreating edge. An irreducible
   * cycle is a loop too, headed by the first of its nodes in `order`, which does not dominate the rest. */
  uint32_t *loop;        /* The innermost loop that holds the node (a header's is itself), or FLOW_NONE. */
  uint32_t *parent_loop; /* For a header, the loop around its own, or FLOW_NONE. */
  uint32_t *far_loop;    /* For a header, a shortcut through `parent_loop`: see flow_find_shortcuts. */
  uint32_t *loop_depth;
} Flow;

/* Finds the order and the predecessors. Keeps `successors`, which has an item for each node. */
Flow flow_build(Arena *arena, const FlowEdges *successors, uint32_t node_count);
void flow_find_dominators(Flow *flow, Arena *arena);
void flow_find_loops(Flow *flow, Arena *arena);

/* For each reachable node, one of its dominators; for the entry, itself. A search up the tree that takes the shortcut
 * unless that goes too far, and otherwise one step, takes logarithmic time. The graph must have its dominators. */
uint32_t *flow_find_shortcuts(const Flow *flow, Arena *arena);

/* Whether a node is the target of a retreating edge. Such edges come last among its predecessors. */
static inline bool flow_closes_cycle(const Flow *flow, uint32_t node) {
  FlowEdges predecessors = flow->predecessors[node];
  return predecessors.count && flow->rank[predecessors.nodes[predecessors.count - 1]] >= flow->rank[node];
}

/* Both nodes must be reachable. A node dominates itself. */
static inline bool flow_dominates(const Flow *flow, uint32_t a, uint32_t b) {
  return flow->tree_entered[a] <= flow->tree_entered[b] && flow->tree_entered[b] < flow->tree_left[a];
}

#endif
