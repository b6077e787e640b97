#include "support/flow.h"

#include "support/padded.h"

static uint32_t *new_array_of_none(Arena *arena, uint32_t count) {
  return memset(ARENA_ARRAY(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

/* Order */

/* Takes each node's successors last to first, so that reversing the postorder puts the first one first. Counts the
 * predecessors on the way, and returns the number of edges. */
static uint32_t search(Flow *flow) {
  uint32_t *edges_left = flow->rank; /* FLOW_NONE until the node is found. */
  uint32_t found = 1, unfinished = flow->node_count, edge_count = 0;
  flow->preorder[0] = 0;
  flow->parent[0] = FLOW_NONE;
  edges_left[0] = flow->successors[0].count;
  for (uint32_t node = 0; node != FLOW_NONE;) {
    if (!edges_left[node]) {
      flow->order[--unfinished] = node;
      node = flow->parent[node];
      continue;
    }
    uint32_t next = flow->successors[node].nodes[--edges_left[node]];
    flow->predecessors[next].count++;
    edge_count++;
    if (edges_left[next] != FLOW_NONE) continue;
    edges_left[next] = flow->successors[next].count;
    flow->preorder[found++] = next;
    flow->parent[next] = node;
    node = next;
  }
  flow->order += unfinished;
  flow->reachable_count = found;
  return edge_count;
}

Flow flow_build(Arena *arena, const FlowEdges *successors, uint32_t node_count) {
  Flow flow = {.node_count = node_count,
               .successors = successors,
               .predecessors = ARENA_ZEROED(arena, FlowEdges, node_count),
               .order = ARENA_ARRAY(arena, uint32_t, node_count),
               .rank = new_array_of_none(arena, node_count),
               .preorder = ARENA_ARRAY(arena, uint32_t, node_count),
               .parent = ARENA_ARRAY(arena, uint32_t, node_count)};
  if (!node_count) return flow;
  uint32_t edge_count = search(&flow);
  uint32_t *sources = ARENA_ARRAY(arena, uint32_t, edge_count), *end = sources;
  for (uint32_t i = 0; i < flow.reachable_count; i++) {
    FlowEdges *predecessors = &flow.predecessors[flow.order[i]];
    flow.rank[flow.order[i]] = i;
    end += predecessors->count;
    predecessors->nodes = end;
  }
  /* Each list fills from its end, and so comes out in reverse postorder. */
  FlowEdge *edges = ARENA_ARRAY(arena, FlowEdge, (uint64_t)edge_count + 1), *next = edges;
  for (uint32_t i = 0; i < flow.reachable_count; i++) {
    uint32_t node = flow.order[i], count = successors[node].count;
    const uint32_t *targets = or_zero(successors[node].nodes, count);
    FOR_EACH_PADDED(k, count, 2, next[k] = (FlowEdge){node, targets[k]});
    next += count;
  }
  for (uint32_t i = edge_count; i--;) sources[--flow.predecessors[edges[i].to].nodes - sources] = edges[i].from;
  return flow;
}

/* The shortcut for a child of `parent`, in any tree. Their lengths follow the skew-binary numbers (Myers 1983). */
static uint32_t shortcut_under(const uint32_t *shortcuts, const uint32_t *depths, uint32_t parent) {
  uint32_t far = shortcuts[parent], farther = shortcuts[far];
  return depths[parent] - depths[far] == depths[far] - depths[farther] ? farther : parent;
}

/* Dominators, from the semidominators of Lengauer and Tarjan (1979), by way of common ancestors (Georgiadis 2005). The
 * simpler iterative methods are quadratic when many blocks branch to one, as checks that share a failure block do.
 * Vertices are named by their places in the preorder. Only joins take any work: any other has its parent. */

typedef struct Vertex {
  uint32_t semi, dominator;
  uint32_t ancestor, least; /* The lowest semidominator on the compressed path up to `ancestor`. */
  uint32_t head;            /* The nearest join that is it or is above it, by its number; 0 is the entry. */
} Vertex;

/* The lowest of `start` and the semidominators on the path from it up through the vertices after `join`. */
static inline uint32_t evaluate(Vertex *vertices, uint32_t start, uint32_t join) {
  uint32_t least = start;
  for (uint32_t at = start; at > join; at = vertices[at].ancestor) {
    Vertex *vertex = &vertices[at];
    const Vertex *above = &vertices[vertex->ancestor];
    bool halves = vertex->ancestor > join;
    vertex->least = either(halves, MIN(vertex->least, above->least), vertex->least);
    vertex->ancestor = either(halves, above->ancestor, vertex->ancestor);
    least = MIN(least, vertex->least);
  }
  return least;
}

/* A join's dominator is the first of its parent's that is no later than its semidominator. From a vertex up to its head
 * those are its ancestors, so the search goes from join to join, and takes shortcuts. */
static void settle_joins(Vertex *vertices, const uint32_t *joins, uint32_t join_count, Arena *arena) {
  uint32_t *shortcuts = ARENA_ARRAY(arena, uint32_t, join_count), *depths = ARENA_ARRAY(arena, uint32_t, join_count);
  shortcuts[0] = depths[0] = 0;
  for (uint32_t i = 1; i < join_count; i++) {
    Vertex *join = &vertices[joins[i]];
    uint32_t at = join->dominator, head;
    while (joins[head = vertices[at].head] > join->semi)
      at = vertices[joins[either(joins[shortcuts[head]] > join->semi, shortcuts[head], head)]].dominator;
    join->dominator = MIN(at, join->semi);
    depths[i] = depths[head] + 1;
    shortcuts[i] = shortcut_under(shortcuts, depths, head);
  }
}

static void find_immediate_dominators(Flow *flow, Arena *arena) {
  uint32_t count = flow->reachable_count, join_count = 1;
  uint32_t *number = flow->tree_entered; /* Not needed for its own purpose yet. */
  uint32_t *joins = ARENA_ARRAY(arena, uint32_t, count);
  Vertex *vertices = ARENA_ARRAY(arena, Vertex, count);
  vertices[number[0] = joins[0] = 0] = (Vertex){0};
  for (uint32_t i = 1; i < count; i++) {
    uint32_t node = flow->preorder[i], parent = number[flow->parent[node]];
    bool is_join = flow->predecessors[node].count > 1;
    number[node] = i;
    vertices[i] = (Vertex){parent, parent, parent, parent, either(is_join, join_count, vertices[parent].head)};
    push_if(is_join, joins, &join_count, i);
  }
  for (uint32_t i = join_count; --i;) {
    uint32_t join = joins[i], semi = join;
    FlowEdges predecessors = flow->predecessors[flow->preorder[join]];
    for (uint32_t edge = 0; edge < predecessors.count; edge++) {
      uint32_t candidate = evaluate(vertices, number[predecessors.nodes[edge]], join);
      semi = MIN(semi, candidate);
    }
    vertices[join].semi = vertices[join].least = semi;
  }
  settle_joins(vertices, joins, join_count, arena);
  for (uint32_t i = 1; i < count; i++) flow->dominator[flow->preorder[i]] = flow->preorder[vertices[i].dominator];
}

/* For a reducible graph, where edges that go back change nothing. Gives up once it has climbed further than an ordinary
 * graph needs. */
static bool sweep_immediate_dominators(Flow *flow, Arena *arena) {
  enum { STEPS_PER_EDGE = 16 };
  uint32_t *above = ARENA_ARRAY(arena, uint32_t, flow->reachable_count); /* From rank to rank. */
  int64_t steps_left = 0;
  for (uint32_t rank = 1; rank < flow->reachable_count; rank++) {
    FlowEdges predecessors = flow->predecessors[flow->order[rank]];
    uint32_t common = flow->rank[predecessors.nodes[0]];
    steps_left += STEPS_PER_EDGE * (int64_t)predecessors.count;
    for (uint32_t i = 1; i < predecessors.count; i++) {
      uint32_t later = flow->rank[predecessors.nodes[i]];
      if (UNLIKELY(later >= rank)) break;
      for (; later != common; steps_left--) {
        uint32_t next = above[later];
        later = MAX(next, common);
        common = MIN(next, common);
      }
      if (steps_left < 0) return false;
    }
    above[rank] = common;
    flow->dominator[flow->order[rank]] = flow->order[common];
  }
  return true;
}

/* A node comes after its dominator in `order`, so one sweep sizes the subtrees and another places them. */
static void number_dominator_tree(Flow *flow) {
  uint32_t *descendants = flow->tree_entered, *left = flow->tree_left;
  memset(descendants, 0, flow->node_count * sizeof *descendants);
  for (uint32_t i = flow->reachable_count - 1; i > 0; i--)
    descendants[flow->dominator[flow->order[i]]] += descendants[flow->order[i]] + 1;
  flow->tree_entered[0] = 0;
  left[0] = 1;
  for (uint32_t i = 1; i < flow->reachable_count; i++) {
    uint32_t node = flow->order[i], start = left[flow->dominator[node]];
    left[flow->dominator[node]] += descendants[node] + 1;
    flow->tree_entered[node] = start;
    left[node] = start + 1;
  }
}

void flow_find_dominators(Flow *flow, Arena *arena) {
  if (flow->dominator) return;
  flow->dominator = new_array_of_none(arena, flow->node_count);
  flow->tree_entered = ARENA_ARRAY(arena, uint32_t, flow->node_count);
  flow->tree_left = ARENA_ZEROED(arena, uint32_t, flow->node_count);
  if (!flow->node_count) return;
  if (!flow->preorder && !sweep_immediate_dominators(flow, arena)) {
    Flow searched = flow_build(arena, flow->successors, flow->node_count);
    flow->preorder = searched.preorder;
    flow->parent = searched.parent;
  }
  if (flow->preorder) find_immediate_dominators(flow, arena);
  number_dominator_tree(flow);
}

uint32_t *flow_find_shortcuts(const Flow *flow, Arena *arena) {
  uint32_t *shortcuts = ARENA_ZEROED(arena, uint32_t, flow->node_count);
  uint32_t *depths = ARENA_ZEROED(arena, uint32_t, flow->node_count);
  for (uint32_t i = 1; i < flow->reachable_count; i++) {
    uint32_t node = flow->order[i];
    depths[node] = depths[flow->dominator[node]] + 1;
    shortcuts[node] = shortcut_under(shortcuts, depths, flow->dominator[node]);
  }
  return shortcuts;
}

/* Loops, by Havlak (1997) with Ramalingam's repair (1999). In postorder, each header collapses into itself those of
 * its descendants in the search that reach it. An edge takes part only once the sweep has come to the common
 * ancestor of its ends, so one that enters an irreducible loop from the side is not met again at every level. */

typedef struct LoopEdge {
  uint32_t from, to;
  struct LoopEdge *next;
} LoopEdge;

typedef struct LoopFinder {
  Flow *flow;
  uint32_t *finished_into;  /* Union-find: a node that the sweep has passed belongs to its parent. */
  uint32_t *collapsed_into; /* Union-find: a node belongs to the outermost header found so far. */
  LoopEdge **waiting;       /* By common ancestor. */
  LoopEdge **entering;      /* By collapsed target. */
  uint32_t *stack, height;
} LoopFinder;

static uint32_t find_root(uint32_t *links, uint32_t node) {
  while (links[node] != FLOW_NONE) {
    if (links[links[node]] != FLOW_NONE) links[node] = links[links[node]];
    node = links[node];
  }
  return node;
}

static void push_edge(LoopEdge **list, LoopEdge *edge) {
  edge->next = *list;
  *list = edge;
}

static void admit_edges(LoopFinder *finder, Arena *arena, uint32_t node) {
  const Flow *flow = finder->flow;
  for (uint32_t i = 0; i < flow->successors[node].count; i++) {
    uint32_t to = flow->successors[node].nodes[i];
    if (flow->rank[to] <= flow->rank[node] || flow->parent[to] == node) continue;
    LoopEdge *edge = ARENA_ARRAY(arena, LoopEdge, 1);
    *edge = (LoopEdge){.from = node, .to = to};
    push_edge(&finder->waiting[find_root(finder->finished_into, to)], edge);
  }
  for (LoopEdge *edge = finder->waiting[node], *next; edge; edge = next) {
    next = edge->next;
    push_edge(&finder->entering[find_root(finder->collapsed_into, edge->to)], edge);
  }
}

static void collapse(LoopFinder *finder, uint32_t header, uint32_t node) {
  Flow *flow = finder->flow;
  node = find_root(finder->collapsed_into, node);
  if (node == header) return;
  finder->collapsed_into[node] = header;
  (flow->loop[node] == node ? flow->parent_loop : flow->loop)[node] = header;
  finder->stack[finder->height++] = node;
}

static void collapse_loop(LoopFinder *finder, uint32_t header) {
  Flow *flow = finder->flow;
  flow->loop[header] = header;
  FlowEdges predecessors = flow->predecessors[header];
  for (uint32_t i = 0; i < predecessors.count; i++)
    if (flow->rank[predecessors.nodes[i]] > flow->rank[header]) collapse(finder, header, predecessors.nodes[i]);
  while (finder->height) {
    uint32_t node = finder->stack[--finder->height];
    collapse(finder, header, flow->parent[node]);
    for (const LoopEdge *edge = finder->entering[node]; edge; edge = edge->next) collapse(finder, header, edge->from);
  }
}

void flow_find_loops(Flow *flow, Arena *arena) {
  uint32_t count = flow->node_count, first = 0;
  flow->loop = new_array_of_none(arena, count);
  flow->parent_loop = new_array_of_none(arena, count);
  flow->loop_depth = ARENA_ZEROED(arena, uint32_t, count);
  while (first < flow->reachable_count && !flow_closes_cycle(flow, flow->order[first])) first++;
  if (first == flow->reachable_count) return;

  LoopFinder finder = {.flow = flow,
                       .finished_into = new_array_of_none(arena, count),
                       .collapsed_into = new_array_of_none(arena, count),
                       .waiting = ARENA_ZEROED(arena, LoopEdge *, count),
                       .entering = ARENA_ZEROED(arena, LoopEdge *, count),
                       .stack = ARENA_ARRAY(arena, uint32_t, count)};
  for (uint32_t i = flow->reachable_count; i-- > first;) {
    uint32_t node = flow->order[i];
    admit_edges(&finder, arena, node);
    if (flow_closes_cycle(flow, node)) collapse_loop(&finder, node);
    finder.finished_into[node] = flow->parent[node];
  }
  flow->far_loop = finder.stack; /* Which is empty now. */
  for (uint32_t i = first; i < flow->reachable_count; i++) {
    uint32_t node = flow->order[i];
    bool heads = flow->loop[node] == node;
    uint32_t around = heads ? flow->parent_loop[node] : flow->loop[node];
    flow->loop_depth[node] = (around == FLOW_NONE ? 0 : flow->loop_depth[around]) + heads;
    if (heads)
      flow->far_loop[node] = around == FLOW_NONE ? node : shortcut_under(flow->far_loop, flow->loop_depth, around);
  }
}

FlowEdges *flow_group_edges(const FlowEdgeList *edges, uint32_t node_count, Arena *arena) {
  FlowEdges *groups = ARENA_ZEROED(arena, FlowEdges, node_count);
  uint32_t *targets = ARENA_ARRAY(arena, uint32_t, edges->count), *next = targets;
  VEC_FOR_EACH (edge, edges) groups[edge->from].count++;
  for (uint32_t node = 0; node < node_count; node++) {
    uint32_t count = groups[node].count;
    groups[node] = (FlowEdges){next, 0};
    next += count;
  }
  VEC_FOR_EACH (edge, edges) {
    FlowEdges *group = &groups[edge->from];
    targets[(group->nodes - targets) + group->count++] = edge->to;
  }
  return groups;
}
