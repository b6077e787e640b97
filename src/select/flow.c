/* Blocks are built in reverse postorder, so for an ordinary graph there is nothing to search for: one sweep back over
 * the edges finds the loops. It names blocks by their ranks, and since no edge leads to the entry, rank 0 also stands
 * for no loop. It gives up on an irreducible graph, or on a deep nest, and leaves it to the general method. */
#include "select/flow.h"

enum { STEPS_PER_EDGE = 16, DEEPEST_NEST = 16 };

typedef struct Ranked {
  uint32_t around; /* The innermost loop that holds it, other than its own. */
  bool is_header;
} Ranked;

typedef struct Sweep {
  const Dag *dag;
  const uint32_t *rank;
  Ranked *ranked;
  int64_t steps_left;
} Sweep;

/* Two loops hold one block, so each chain of loops around them is part of the same nest. */
static OUT_OF_LINE void merge_nests(Sweep *sweep, uint32_t inner, uint32_t outer) {
  for (; outer && outer != inner && sweep->steps_left > 0; sweep->steps_left--) {
    uint32_t *around = &sweep->ranked[inner].around, other = *around;
    inner = *around = MAX(other, outer);
    outer = MIN(other, outer);
  }
}

/* A block is in each loop that it goes back to, and in each that a later successor is in and does not head. */
static bool find_loops(Sweep *sweep) {
  Ranked *ranked = sweep->ranked;
  bool has_side_entry = false;
  for (uint32_t i = sweep->dag->edges.count; i--;) {
    const DagEdge *edge = &sweep->dag->edges.items[i];
    uint32_t from = sweep->rank[edge->from], to = sweep->rank[edge->to], loop = ranked[to].around;
    if (UNLIKELY(to <= from)) {
      ranked[to].is_header = true;
      loop = to;
    }
    loop *= loop != from;
    has_side_entry |= loop > from;
    uint32_t inner = MAX(loop, ranked[from].around), outer = MIN(loop, ranked[from].around);
    ranked[from].around = inner;
    if (UNLIKELY((outer != 0) & (outer != inner) & (outer != ranked[inner].around))) merge_nests(sweep, inner, outer);
  }
  return !has_side_entry && sweep->steps_left > 0;
}

/* Returns false if loops nest so deeply that they need shortcuts. */
static bool name_loops(Flow *flow, const Ranked *ranked, Arena *arena) {
  uint32_t count = flow->node_count, *loop = flow->far_loop = flow->loop = ARENA_ARRAY(arena, uint32_t, count);
  uint32_t *parent_loop = flow->parent_loop = ARENA_ARRAY(arena, uint32_t, count);
  uint32_t *depth = flow->loop_depth = ARENA_ARRAY(arena, uint32_t, count);
  loop[0] = FLOW_NONE;
  depth[0] = 0;
  for (uint32_t rank = 0; rank < count; rank++) {
    DagBlockId id = flow->order[rank], outer = flow->order[ranked[rank].around];
    loop[id] = loop[outer];
    depth[id] = depth[outer];
    parent_loop[id] = FLOW_NONE;
    if (LIKELY(!ranked[rank].is_header)) continue;
    parent_loop[id] = loop[outer];
    loop[id] = id;
    if (++depth[id] > DEEPEST_NEST) return false;
  }
  return true;
}

Flow select_find_flow(const Dag *dag, Arena *arena) {
  uint32_t count = dag->blocks.count, *targets = ARENA_ARRAY(arena, uint32_t, dag->edges.count);
  for (uint32_t i = 0; i < dag->edges.count; i++) targets[i] = dag->edges.items[i].to;
  FlowEdges *successors = ARENA_ARRAY(arena, FlowEdges, count);
  Flow flow = {.node_count = count,
               .successors = successors,
               .predecessors = ARENA_ARRAY(arena, FlowEdges, count),
               .reachable_count = count,
               .order = dag->order.items,
               .rank = ARENA_ARRAY(arena, uint32_t, count)};
  Sweep sweep = {dag, flow.rank, ARENA_ZEROED(arena, Ranked, count), STEPS_PER_EDGE * ((int64_t)dag->edges.count + 1)};
  for (uint32_t rank = 0; rank < count; rank++) {
    DagBlockId id = flow.order[rank];
    const DagBlock *block = &dag->blocks.items[id];
    successors[id] = (FlowEdges){targets + block->first_edge, block->successor_count};
    flow.predecessors[id] = (FlowEdges){dag->predecessors + block->first_predecessor, block->predecessor_count};
    flow.rank[id] = rank;
  }
  if (find_loops(&sweep) && name_loops(&flow, sweep.ranked, arena)) return flow;

  flow = flow_build(arena, successors, count);
  flow_find_loops(&flow, arena);
  return flow;
}
