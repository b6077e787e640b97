/* Removes values that are not needed: trivial phis and dead code. */
#include "ir/edit.h"
#include "ir/effects.h"
#include "opt/opt.h"

IrValue *opt_find_sources(const FlowEdges *successors, uint32_t node_count, Arena *scratch) {
  Flow flow = flow_build(scratch, successors, node_count);
  flow_find_dominators(&flow, scratch);
  IrValue *sources = ARENA_ZEROED(scratch, IrValue, node_count);
  for (uint32_t i = 1; i < flow.reachable_count; i++) {
    IrValue value = flow.order[i];
    sources[value] = flow.dominator[value] ? sources[flow.dominator[value]] : value;
  }
  return sources;
}

/* A graph of phis and their operands only, which are usually few of the values. */
typedef struct PhiGraph {
  Arena *scratch;
  uint32_t *node_of;
  IndexVec values;
  FlowEdgeList edges;
} PhiGraph;

static uint32_t node_for(PhiGraph *graph, const IrFunction *function, IrValue value) {
  if (!graph->node_of[value]) {
    graph->node_of[value] = graph->values.count;
    VEC_PUSH(graph->scratch, &graph->values, value);
    if (ir_inst(function, value)->op != IR_PHI)
      VEC_PUSH(graph->scratch, &graph->edges, (FlowEdge){0, graph->node_of[value]});
  }
  return graph->node_of[value];
}

void opt_find_trivial_phis(const IrFunction *function, IrValue *replacements, Arena *scratch) {
  PhiGraph graph = {.scratch = scratch, .node_of = ARENA_ZEROED(scratch, uint32_t, function->insts.count)};
  VEC_PUSH(scratch, &graph.values, 0);
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *phi = ir_inst(function, value);
      if (phi->op != IR_PHI) break;
      if (replacements[value]) continue;
      uint32_t to = node_for(&graph, function, value);
      for (uint32_t i = 0, last = to; i < phi->operand_count; i++) {
        IrValue operand = ir_resolve(replacements, phi->operands[i]);
        /* A phi makes a reference of stale bits again, so it is never the same as they are. */
        uint32_t from = ir_inst(function, operand)->flags & IR_STALE ? 0 : node_for(&graph, function, operand);
        if (from != last && from != to) VEC_PUSH(scratch, &graph.edges, (FlowEdge){last = from, to});
      }
    }
  if (!graph.edges.count) return;
  uint32_t count = graph.values.count;
  const uint32_t *sources = opt_find_sources(flow_group_edges(&graph.edges, count, scratch), count, scratch);
  for (uint32_t node = 1; node < count; node++)
    if (sources[node] != node) replacements[graph.values.items[node]] = graph.values.items[sources[node]];
}

bool *opt_find_needed(IrFunction *function, IrValue *replacements, Arena *scratch) {
  uint32_t count = function->insts.count, pending_count = 0;
  bool *is_needed = ARENA_ARRAY(scratch, bool, count);
  IrValue *pending = ARENA_ARRAY(scratch, IrValue, count);
  for (IrValue value = 0; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    bool is_leaf = inst->block == IR_NO_BLOCK,
         is_root = !is_leaf && !ir_op_has(inst->op, IR_OP_COMPUTES) && !ir_is_removable(inst);
    is_needed[value] = is_leaf || is_root;
    pending[pending_count] = value;
    pending_count += is_root;
  }
  while (pending_count) {
    const IrInst *inst = ir_inst(function, pending[--pending_count]);
    for (IrValue *operand = inst->operands, *end = operand + inst->operand_count; operand != end; operand++) {
      if (replacements && UNLIKELY(replacements[*operand])) *operand = ir_resolve(replacements, *operand);
      if (!is_needed[*operand]) is_needed[pending[pending_count++] = *operand] = true;
    }
  }
  return is_needed;
}

bool opt_remove_dead_code(IrFunction *function, Arena *scratch) {
  const bool *is_needed = opt_find_needed(function, NULL, scratch);
  bool was_any = false;
  for (IrValue value = 1; value < function->insts.count; value++) {
    if (is_needed[value]) continue;
    ir_remove(function, value);
    was_any = true;
  }
  return was_any;
}
