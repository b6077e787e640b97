/* Making blocks, edges and phis. */
#include "dag/node/maker.h"

DagBlockId dag_add_block(Dag *dag) {
  VEC_PUSH(dag->arena, &dag->blocks, (DagBlock){0});
  return dag->blocks.count - 1;
}

void dag_begin_block(Dag *dag, DagBlockId id) {
  DagMaker *maker = dag->maker;
  DagBlock *block = &dag->blocks.items[id];
  block->first = maker->horizon = dag->node_count;
  block->first_edge = dag->edges.count;
  maker->here.block = id;
  maker->here.memory_epoch++;
  maker->here.safepoint_epoch = dag->blocks.items[block->entered_from].safepoint_epoch;
  VEC_PUSH(dag->arena, &dag->order, id);
}

static inline void end_block(Dag *dag, uint32_t successor_count, bool has_weights) {
  DagBlock *block = dag_this_block(dag);
  block->end = dag->node_count;
  block->successor_count = successor_count;
  block->has_weights = has_weights;
  block->source = dag->maker->source;
  block->safepoint_epoch = dag->maker->here.safepoint_epoch;
  VEC_RESERVE(dag->arena, &dag->edges, successor_count);
}

static inline void add_edge(Dag *dag, DagBlockId to, uint32_t weight) {
  DagBlock *target = &dag->blocks.items[to];
  DagBlockId from = dag->maker->here.block;
  target->entered_from += from * !target->predecessor_count++;
  dag->edges.items[dag->edges.count++] = (DagEdge){from, to, weight};
}

void dag_end_block(Dag *dag, const DagBlockId *successors, const uint32_t *weights, uint32_t count) {
  end_block(dag, count, weights);
  for (uint32_t i = 0; i < count; i++) add_edge(dag, successors[i], weights ? weights[i] : 1);
}

void dag_jump(Dag *dag, DagBlockId target) {
  dag_append_control(dag, dag_head(DAG_JUMP, TYPE_VOID, 0, DAG_PINNED), 0);
  end_block(dag, 1, false);
  add_edge(dag, target, 1);
}

void dag_branch(Dag *dag, DagValue condition, DagBlockId if_true, DagBlockId if_false, const uint32_t weights[2]) {
  static const uint32_t even[2] = {1, 1};
  if (if_true == if_false) {
    dag_jump(dag, if_true);
    return;
  }
  int64_t constant;
  DagValue inner;
  bool is_negated = dag_match_with_constant(dag, condition, DAG_XOR, &inner, &constant) && constant == 1;
  dag_append_control(dag, dag_head(DAG_BRANCH, TYPE_VOID, 0, DAG_PINNED), is_negated ? inner : condition);
  end_block(dag, 2, weights);
  if (!weights) weights = even;
  add_edge(dag, is_negated ? if_false : if_true, weights[is_negated]);
  add_edge(dag, is_negated ? if_true : if_false, weights[!is_negated]);
}

/* Each list fills from its end, and so comes out in the order of the edges. */
void dag_list_predecessors(Dag *dag) {
  DagBlock *blocks = dag->blocks.items;
  uint32_t *predecessors = dag->predecessors = ARENA_ARRAY(dag->arena, uint32_t, dag->edges.count);
  uint32_t *arrivals = dag->arrivals = ARENA_ARRAY(dag->arena, uint32_t, dag->edges.count), end = 0;
  VEC_FOR_EACH (block, &dag->blocks) block->first_predecessor = end += block->predecessor_count;
  for (uint32_t i = dag->edges.count; i--;) {
    const DagEdge *edge = &dag->edges.items[i];
    uint32_t place = --blocks[edge->to].first_predecessor;
    predecessors[place] = edge->from;
    arrivals[place] = i - blocks[edge->from].first_edge;
  }
}

DagValue dag_phi(Dag *dag, MachineType type) {
  VEC_PUSH(dag->arena, &dag->phis, dag->node_count);
  return dag_append_control(dag, dag_head(DAG_PHI, type, 0, DAG_LISTED), 0);
}

void dag_fill_phi(Dag *dag, DagValue phi, const DagValue *inputs, uint32_t count) {
  dag->nodes[phi].a = dag_list(dag, inputs, count);
  dag->nodes[phi].b = count;
}

DagBlockId dag_begin_if(Dag *dag, DagValue condition) {
  DagBlockId body = dag_add_block(dag), join = dag_add_block(dag);
  dag_branch(dag, condition, body, join, NULL);
  dag_begin_block(dag, body);
  return join;
}

void dag_end_if(Dag *dag, DagBlockId join) {
  dag_jump(dag, join);
  dag_begin_block(dag, join);
}
