/* Removes values that are not needed: trivial phis and dead code. */
#include "ir/edit.h"
#include "ir/effects.h"
#include "opt/opt.h"
#include "support/padded.h"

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

static inline IrValue resolve_operand(IrValue *operand, IrValue *replacements) {
  if (UNLIKELY(replacements[*operand])) *operand = ir_resolve(replacements, *operand);
  return *operand;
}

IndexVec opt_find_dead_code(IrFunction *function, IrValue *replacements, Arena *scratch) {
  uint32_t count = function->insts.count, placed_count = 0, needed_count = 0, doubtful_count = 0;
  const IrInst *insts = function->insts.items;
  bool *is_needed = ARENA_ARRAY(scratch, bool, count);
  IrValue *needed = ARENA_ARRAY(scratch, IrValue, (uint64_t)count + 1),
          *doubtful = ARENA_ARRAY(scratch, IrValue, count);
  if (!replacements) replacements = ARENA_ZEROED(scratch, IrValue, count);
  for (IrValue value = 0; value < count; value++) {
    is_needed[value] = insts[value].block == IR_NO_BLOCK;
    push_if(insts[value].block != IR_NO_BLOCK, needed, &placed_count, value);
  }
  for (uint32_t i = 0; i < placed_count; i++) {
    IrValue value = needed[i];
    const IrInst *inst = &insts[value];
    /* For all others, the operation alone says whether it may go. */
    bool is_doubtful = (inst->op == IR_CALL) | (inst->flags & (IR_VOLATILE | IR_ROOTED)) | inst->ordering;
    bool is_root = is_needed[value] = ir_op_has(inst->op, IR_PINNED) & !is_doubtful;
    push_if(is_root & (inst->operand_count != 0), needed, &needed_count, value);
    push_if(is_doubtful, doubtful, &doubtful_count, value);
  }
  for (uint32_t i = 0; i < doubtful_count; i++)
    if (!ir_is_removable(&insts[doubtful[i]])) push_unseen(needed, &needed_count, is_needed, doubtful[i]);
  for (uint32_t i = 0; i < needed_count; i++) {
    const IrInst *inst = &insts[needed[i]];
    IrValue *operands = inst->operands;
    if (UNLIKELY(!inst->operand_count)) continue;
    FOR_EACH_PADDED(k, inst->operand_count, 3,
                    push_unseen(needed, &needed_count, is_needed, resolve_operand(operands + k, replacements)));
  }
  IndexVec dead = {doubtful, 0, count};
  for (const bool *next = is_needed; (next = memchr(next, false, (size_t)(is_needed + count - next))); next++)
    dead.items[dead.count++] = (IrValue)(next - is_needed);
  return dead;
}

bool opt_remove_dead_code(IrFunction *function, Arena *scratch) {
  IndexVec dead = opt_find_dead_code(function, NULL, scratch);
  VEC_FOR_EACH (value, &dead) ir_remove(function, *value);
  return dead.count;
}
