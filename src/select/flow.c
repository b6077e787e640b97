/* Blocks are built in reverse postorder, so for an ordinary graph there is nothing to search for: one sweep back over
 * the edges finds the loops, and one forwards the dominators. The sweeps name blocks by their ranks, and since no edge
 * leads to the entry, rank 0 also stands for no loop. They give up on an irreducible graph, or once they have taken
 * more steps than an ordinary one needs, and leave it to the general methods. */
#include "select/flow.h"

enum { STEPS_PER_EDGE = 16, DEEPEST_NEST = 16 };

typedef struct Ranked {
  uint32_t around; /* The innermost loop that holds it, other than its own. */
  uint32_t dominator, descendants, depth;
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
    ranked[to].is_header |= to <= from;
    loop = to <= from ? to : loop;
    loop *= loop != from;
    has_side_entry |= loop > from;
    uint32_t inner = MAX(loop, ranked[from].around), outer = MIN(loop, ranked[from].around);
    ranked[from].around = inner;
    if (UNLIKELY((outer != 0) & (outer != inner) & (outer != ranked[inner].around))) merge_nests(sweep, inner, outer);
  }
  return !has_side_entry && sweep->steps_left > 0;
}

/* Edges that go back change nothing. */
static bool find_dominators(Sweep *sweep) {
  Ranked *ranked = sweep->ranked;
  int64_t steps_left = sweep->steps_left;
  VEC_FOR_EACH (edge, &sweep->dag->edges) {
    uint32_t from = sweep->rank[edge->from], to = sweep->rank[edge->to];
    if (UNLIKELY(to <= from)) continue;
    uint32_t later = from, earlier = MIN(ranked[to].dominator, from);
    while (later != earlier) {
      if (--steps_left < 0) return false;
      uint32_t above = ranked[later].dominator;
      later = MAX(above, earlier);
      earlier = MIN(above, earlier);
    }
    ranked[to].dominator = earlier;
  }
  return true;
}

/* Returns false if loops nest so deeply that they need shortcuts. */
static bool name_blocks(Flow *flow, Ranked *ranked, Arena *arena) {
  uint32_t count = flow->node_count, deepest = 0;
  uint32_t **arrays[] = {&flow->dominator, &flow->tree_entered, &flow->tree_left,
                         &flow->loop,      &flow->parent_loop,  &flow->loop_depth};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) *arrays[i] = ARENA_ARRAY(arena, uint32_t, count);
  flow->far_loop = flow->loop;
  for (uint32_t rank = count; --rank;) ranked[ranked[rank].dominator].descendants += ranked[rank].descendants + 1;

  flow->dominator[0] = flow->loop[0] = flow->parent_loop[0] = FLOW_NONE;
  flow->tree_entered[0] = flow->loop_depth[0] = 0;
  flow->tree_left[0] = 1;
  for (uint32_t rank = 1; rank < count; rank++) {
    Ranked *block = &ranked[rank];
    DagBlockId id = flow->order[rank], dominator = flow->dominator[id] = flow->order[block->dominator];
    uint32_t start = flow->tree_entered[id] = flow->tree_left[dominator];
    flow->tree_left[dominator] = start + block->descendants + 1;
    flow->tree_left[id] = start + 1;

    uint32_t around = flow->loop[flow->order[block->around]];
    flow->loop[id] = block->is_header ? id : around;
    flow->parent_loop[id] = block->is_header ? around : FLOW_NONE;
    flow->loop_depth[id] = block->depth = ranked[block->around].depth + block->is_header;
    deepest = MAX(deepest, block->depth);
  }
  return deepest <= DEEPEST_NEST;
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
  Sweep sweep = {dag, flow.rank, ARENA_ARRAY(arena, Ranked, count), STEPS_PER_EDGE * ((int64_t)dag->edges.count + 1)};
  for (uint32_t rank = 0; rank < count; rank++) {
    DagBlockId id = flow.order[rank];
    const DagBlock *block = &dag->blocks.items[id];
    successors[id] = (FlowEdges){targets + block->first_edge, block->successor_count};
    flow.predecessors[id] = (FlowEdges){dag->predecessors + block->first_predecessor, block->predecessor_count};
    flow.rank[id] = rank;
    sweep.ranked[rank] = (Ranked){.dominator = FLOW_NONE};
  }
  if (find_loops(&sweep) && find_dominators(&sweep) && name_blocks(&flow, sweep.ranked, arena)) return flow;

  flow = flow_build(arena, successors, count);
  flow_find_dominators(&flow, arena);
  flow_find_loops(&flow, arena);
  return flow;
}
