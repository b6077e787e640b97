/* Making blocks, edges and phis. */
#include "dag/node/maker.h"

DagBlockId dag_add_block(Dag *dag) {
  VEC_PUSH(dag->arena, &dag->blocks, (DagBlock){0});
  VEC_PUSH(dag->arena, &dag->maker->exits, (BlockExit){0});
  return dag->blocks.count - 1;
}

void dag_begin_block(Dag *dag, DagBlockId id) {
  DagMaker *maker = dag->maker;
  DagBlock *block = &dag->blocks.items[id];
  block->first = maker->horizon = dag->node_count;
  maker->here.block = id;
  maker->here.memory_epoch++;
  if (block->predecessors.count)
    maker->here.safepoint_epoch = maker->exits.items[block->predecessors.items[0]].safepoint_epoch;
  VEC_PUSH(dag->arena, &dag->order, id);
}

void dag_end_block(Dag *dag, const DagBlockId *successors, const uint32_t *weights, uint32_t count) {
  DagMaker *maker = dag->maker;
  DagBlock *block = dag_this_block(dag);
  block->end = dag->node_count;
  maker->exits.items[maker->here.block] = (BlockExit){maker->source, maker->here.safepoint_epoch};
  uint32_t *copies = ARENA_ARRAY(dag->arena, uint32_t, weights ? 2 * count : count);
  block->successors = (IndexVec){copies, count, count};
  block->weights = weights ? copies + count : NULL;
  for (uint32_t i = 0; i < count; i++) {
    copies[i] = successors[i];
    if (weights) copies[count + i] = weights[i];
    IndexVec *predecessors = &dag->blocks.items[successors[i]].predecessors;
    if (!predecessors->capacity) VEC_START(dag->arena, predecessors, 2);
    VEC_PUSH(dag->arena, predecessors, maker->here.block);
  }
}

void dag_jump(Dag *dag, DagBlockId target) {
  dag_append_control(dag, (DagNode){.op = DAG_JUMP, .flags = DAG_PINNED});
  dag_end_block(dag, &target, NULL, 1);
}

void dag_branch(Dag *dag, DagValue condition, DagBlockId if_true, DagBlockId if_false, const uint32_t weights[2]) {
  if (if_true == if_false) {
    dag_jump(dag, if_true);
    return;
  }
  int64_t constant;
  DagValue inner;
  bool is_negated = dag_match_with_constant(dag, condition, DAG_XOR, &inner, &constant) && constant == 1;
  DagBlockId successors[2] = {is_negated ? if_false : if_true, is_negated ? if_true : if_false};
  uint32_t ordered[2] = {weights ? weights[is_negated] : 0, weights ? weights[!is_negated] : 0};
  dag_append_control(dag, (DagNode){.op = DAG_BRANCH, .flags = DAG_PINNED, .a = is_negated ? inner : condition});
  dag_end_block(dag, successors, weights ? ordered : NULL, 2);
}

DagValue dag_phi(Dag *dag, MachineType type) {
  return dag_append_control(dag, (DagNode){.op = DAG_PHI, .type = type, .flags = DAG_LISTED});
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
