/* Compares the flow analyses with their definitions on random graphs, and runs them on large awkward ones. */
#include "support/flow.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MOST_NODES = 24, MOST_SUCCESSORS = 3 };

static uint32_t random_below(uint64_t *state, uint32_t limit) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 33) % limit;
}

/* The nodes that paths of at least one edge reach from `start` without leaving `allowed`. */
static uint64_t reach(const Flow *flow, uint32_t start, uint64_t allowed) {
  uint64_t reached = 0, before;
  do {
    before = reached;
    FOR_EACH_BIT (node, reached | BIT(start))
      for (uint32_t i = 0; i < flow->successors[node].count; i++)
        reached |= BIT(flow->successors[node].nodes[i]) & allowed;
  } while (reached != before);
  return reached;
}

static void check_dominators(const Flow *flow, uint64_t reachable) {
  FOR_EACH_BIT (a, reachable) {
    uint64_t without = a ? reach(flow, 0, ~BIT(a)) | 1 : 0;
    FOR_EACH_BIT (b, reachable) {
      bool dominates = !(without & BIT(b));
      assert_int_equal(flow_dominates(flow, a, b), dominates);
      if (dominates && a != b) assert_true(flow_dominates(flow, a, flow->dominator[b]));
    }
  }
}

/* A loop is a strongly connected component; those inside it are what remain without its header. */
static void check_loops(const Flow *flow, uint64_t nodes, uint32_t around, uint32_t depth) {
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    uint32_t node = flow->order[i];
    if (!(nodes & BIT(node))) continue;
    uint64_t component = 0;
    FOR_EACH_BIT (other, reach(flow, node, nodes))
      if (reach(flow, other, nodes) & BIT(node)) component |= BIT(other);
    assert_int_equal(flow->loop[node], component ? node : around);
    assert_int_equal(flow->loop_depth[node], depth + (component != 0));
    if (!component) continue;
    assert_int_equal(flow->parent_loop[node], around);
    check_loops(flow, component & ~BIT(node), node, depth + 1);
    nodes &= ~component;
  }
}

static Flow analyse(Arena *arena, const FlowEdges *successors, uint32_t count) {
  Flow flow = flow_build(arena, successors, count);
  flow_find_dominators(&flow, arena);
  flow_find_loops(&flow, arena);
  return flow;
}

static void random_graphs_match_the_definitions(void **state) {
  (void)state;
  Arena arena = {0};
  for (uint64_t round = 0, seed = 1; round < 3000; round++) {
    uint32_t count = 1 + random_below(&seed, MOST_NODES), targets[MOST_NODES][MOST_SUCCESSORS];
    FlowEdges successors[MOST_NODES];
    for (uint32_t node = 0; node < count; node++) {
      successors[node] = (FlowEdges){targets[node], 1 + random_below(&seed, MOST_SUCCESSORS) - (node % 5 == 4)};
      for (uint32_t i = 0; i < MOST_SUCCESSORS; i++) targets[node][i] = random_below(&seed, count);
    }
    Flow flow = analyse(&arena, successors, count);
    uint64_t reachable = reach(&flow, 0, UINT64_MAX) | 1;
    assert_int_equal(flow.reachable_count, count_bits(reachable));
    check_dominators(&flow, reachable);
    check_loops(&flow, reachable, FLOW_NONE, 0);
    arena_reset(&arena);
  }
  arena_release(&arena);
}

/* A nest of loops, each of which the entry also jumps into. Quadratic methods would take minutes. */
static void a_deep_irreducible_nest_is_analysed(void **state) {
  (void)state;
  enum { DEPTH = 200000, COUNT = 2 * DEPTH + 2 };
  Arena arena = {0};
  FlowEdges *successors = ARENA_ZEROED(&arena, FlowEdges, COUNT);
  uint32_t *from_entry = ARENA_ARRAY(&arena, uint32_t, DEPTH);
  for (uint32_t i = 0; i < DEPTH; i++) from_entry[i] = DEPTH - i;
  successors[0] = (FlowEdges){from_entry, DEPTH};
  for (uint32_t node = 1; node <= 2 * DEPTH; node++) {
    uint32_t targets[] = {node + 1, 2 * DEPTH + 1 - node};
    successors[node] = (FlowEdges){arena_copy(&arena, targets, sizeof targets), node > DEPTH ? 2 : 1};
  }
  Flow flow = analyse(&arena, successors, COUNT);
  assert_int_equal(flow.loop_depth[DEPTH], DEPTH);
  assert_int_equal(flow.dominator[DEPTH], 0);
  assert_int_equal(flow.dominator[COUNT - 1], COUNT - 2);
  arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_graphs_match_the_definitions),
                                     cmocka_unit_test(a_deep_irreducible_nest_is_analysed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
