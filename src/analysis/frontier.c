#include "analysis/frontier.h"

struct Frontier {
  const Flow *flow;
  Arena *arena;
  uint32_t *starts; /* For each place in preorder, the first edge from that block or a later one. */
  IndexVec targets; /* Of the edges that are not in the dominator tree. */
  IndexVec keys;
  uint32_t *minima; /* A heap-ordered tree. Leaf `width + edge` has that edge's key, or FLOW_NONE once found. */
  uint32_t width;
  IndexVec found;    /* The edges taken out by this query. */
  uint32_t *seen_in; /* For each block, the last query that reached it. */
  uint32_t query;
};

uint32_t *frontier_dominator_order(const Flow *flow, Arena *arena) {
  uint32_t *order = ARENA_ARRAY(arena, uint32_t, flow->reachable_count);
  for (uint32_t i = 0; i < flow->reachable_count; i++) order[flow->tree_entered[flow->order[i]]] = flow->order[i];
  return order;
}

Frontier *frontier_create(const Flow *flow, Arena *arena) {
  Frontier *frontier = ARENA_NEW(arena, Frontier);
  frontier->flow = flow;
  frontier->arena = arena;
  frontier->seen_in = ARENA_ZEROED(arena, uint32_t, flow->node_count);
  frontier->starts = ARENA_ARRAY(arena, uint32_t, flow->reachable_count + 1);
  uint32_t *last_source = ARENA_ZEROED(arena, uint32_t, flow->node_count);
  const uint32_t *order = frontier_dominator_order(flow, arena);
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    frontier->starts[i] = frontier->targets.count;
    FlowEdges successors = flow->successors[order[i]];
    for (uint32_t s = 0; s < successors.count; s++) {
      uint32_t target = successors.nodes[s], dominator = flow->dominator[target];
      if (dominator == order[i]) continue;
      VEC_PUSH(arena, &frontier->targets, target);
      VEC_PUSH(arena, &frontier->keys, MAX(flow->tree_entered[dominator], last_source[target]));
      last_source[target] = i;
    }
  }
  uint32_t count = frontier->starts[flow->reachable_count] = frontier->targets.count;

  size_t width = frontier->width = 2U << highest_bit(count | 1);
  uint32_t *minima = frontier->minima = ARENA_ZEROED(arena, uint32_t, 2 * (uint64_t)width);
  for (uint32_t edge = 0; edge < width; edge++)
    minima[width + edge] = edge < count ? frontier->keys.items[edge] : FLOW_NONE;
  for (size_t node = width - 1; node; node--) minima[node] = MIN(minima[2 * node], minima[2 * node + 1]);
  return frontier;
}

static void set_key(Frontier *frontier, uint32_t edge, uint32_t key) {
  uint32_t *minima = frontier->minima;
  for (uint32_t node = frontier->width + edge; node && minima[node] != key; node /= 2) {
    minima[node] = key;
    key = MIN(key, minima[node ^ 1]);
  }
}

typedef struct Query {
  IndexVec *blocks;
  const uint32_t *marks;
  uint32_t mark;
  int64_t budget;
} Query;

static void reach(Frontier *frontier, Query *query, uint32_t target) {
  if (frontier->seen_in[target] == frontier->query || (query->marks && query->marks[target] != query->mark)) {
    query->budget -= frontier->seen_in[target] != frontier->query;
  } else {
    query->budget -= frontier->flow->predecessors[target].count;
    VEC_PUSH(frontier->arena, query->blocks, target);
    frontier->seen_in[target] = frontier->query;
  }
}

/* Takes out every edge under a node whose key is below the bound. */
static void take_edges(Frontier *frontier, Query *query, uint32_t root, uint32_t bound) {
  while (frontier->minima[root] < bound && query->budget >= 0) {
    uint32_t node = root;
    while (node < frontier->width) node = 2 * node + (frontier->minima[2 * (size_t)node] >= bound);
    uint32_t edge = node - frontier->width;
    VEC_PUSH(frontier->arena, &frontier->found, edge);
    set_key(frontier, edge, FLOW_NONE);
    reach(frontier, query, frontier->targets.items[edge]);
  }
}

bool frontier_iterate_within(Frontier *frontier, IndexVec *blocks, const uint32_t *marks, uint32_t mark,
                             int64_t *budget) {
  const Flow *flow = frontier->flow;
  Query query = {blocks, marks, mark, *budget};
  frontier->query++;
  for (uint32_t i = 0; i < blocks->count && query.budget >= 0; i++) {
    uint32_t entered = flow->tree_entered[blocks->items[i]];
    uint32_t low = frontier->width + frontier->starts[entered];
    uint32_t high = frontier->width + frontier->starts[flow->tree_left[blocks->items[i]]];
    for (; low < high; low /= 2, high /= 2) {
      if (low & 1) take_edges(frontier, &query, low++, entered);
      if (high & 1) take_edges(frontier, &query, --high, entered);
    }
  }
  VEC_FOR_EACH (edge, &frontier->found) set_key(frontier, *edge, frontier->keys.items[*edge]);
  frontier->found.count = 0;
  *budget = query.budget;
  return query.budget >= 0;
}

void frontier_iterate(Frontier *frontier, IndexVec *blocks, const uint32_t *marks, uint32_t mark) {
  frontier_iterate_within(frontier, blocks, marks, mark, &(int64_t){INT64_MAX});
}
