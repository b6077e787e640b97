/* The graph of a body's blocks. Most passes leave it as it was, so the last one is kept. No pass need say when it has
 * changed an edge: the edges are compared. */
#include "ir/edges.h"
#include "ir/records.h"
#include "support/padded.h"

FlowEdgeList ir_list_edges(const IrFunction *function, Arena *arena) {
  uint32_t total = 0;
  VEC_FOR_EACH (block, &function->blocks) total += block->successor_count;
  FlowEdge *edges = ARENA_ARRAY(arena, FlowEdge, (uint64_t)total + 1), *next = edges;
  for (IrBlockId id = 0, count = function->blocks.count; id < count; id++) {
    uint32_t successor_count = ir_block(function, id)->successor_count;
    const IrBlockId *successors = or_zero(ir_block(function, id)->successors, successor_count);
    FOR_EACH_PADDED(i, successor_count, 2, next[i] = (FlowEdge){id, successors[i]});
    next += successor_count;
  }
  return (FlowEdgeList){edges, total, total};
}

static bool is_current(const IrKeptFlow *kept, const FlowEdges *successors, uint32_t count) {
  const uint32_t *next = kept->successors;
  if (kept->flow.node_count != count) return false;
  for (const FlowEdges *list = successors; list != successors + count; next += 1 + list++->count) {
    if (*next != list->count) return false;
    const uint32_t *old = next + (list->count != 0), *nodes = or_zero(list->nodes, list->count);
    FOR_EACH_PADDED(i, list->count, 2, if (old[i] != nodes[i]) return false);
  }
  return true;
}

static void keep_successors(IrKeptFlow *kept, const FlowEdges *successors, uint32_t count, Arena *arena) {
  uint64_t size = (uint64_t)count + 1;
  for (uint32_t id = 0; id < count; id++) size += successors[id].count;
  uint32_t *next = kept->successors = ARENA_ARRAY(arena, uint32_t, size);
  for (const FlowEdges *list = successors; list != successors + count; next += list++->count) {
    const uint32_t *nodes = or_zero(list->nodes, *next++ = list->count);
    FOR_EACH_PADDED(i, list->count, 2, next[i] = nodes[i]);
  }
}

static Flow find_flow(const IrFunction *function, bool wants_dominators, Arena *arena) {
  uint32_t count = function->blocks.count;
  FlowEdges *successors = ARENA_ARRAY(arena, FlowEdges, count);
  for (IrBlockId id = 0; id < count; id++)
    successors[id] = (FlowEdges){ir_block(function, id)->successors, ir_block(function, id)->successor_count};
  IrKeptFlow *kept = function->kept_flow ? function->kept_flow : ARENA_NEW(arena, IrKeptFlow);
  if (function->kept_flow) arena = function->arena;
  if (!is_current(kept, successors, count)) {
    kept->flow = flow_build(arena, successors, count);
    keep_successors(kept, successors, count, arena);
  }
  kept->flow.successors = successors;
  if (wants_dominators) flow_find_dominators(&kept->flow, arena);
  return kept->flow;
}

Flow ir_flow(const IrFunction *function, Arena *arena) { return find_flow(function, false, arena); }
Flow ir_dominators(const IrFunction *function, Arena *arena) { return find_flow(function, true, arena); }

static void drop_unreachable_edges(IrFunction *function, const Flow *flow, IrBlockId block) {
  IR_FOR_EACH_PHI (value, function, block) {
    IrInst *phi = ir_inst(function, value);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
      if (flow->rank[phi->incoming[i]] == FLOW_NONE) continue;
      phi->operands[kept] = phi->operands[i];
      phi->incoming[kept++] = phi->incoming[i];
    }
    phi->operand_count = kept;
  }
}

Flow ir_prune_blocks(IrFunction *function, Arena *scratch) {
  Flow flow = ir_dominators(function, scratch);
  if (flow.reachable_count == flow.node_count) return flow;
  if (ir_has_open_records(function)) {
    bool *is_reached = ARENA_ARRAY(scratch, bool, flow.node_count);
    for (IrBlockId block = 0; block < flow.node_count; block++) is_reached[block] = flow.rank[block] != FLOW_NONE;
    records_lose_unreachable(function, is_reached, NULL, scratch);
  }
  for (IrBlockId block = 0; block < flow.node_count; block++) {
    const IrInst *first = ir_inst(function, ir_block(function, block)->first);
    bool is_reached = flow.rank[block] != FLOW_NONE, is_empty = first->op == IR_UNREACHABLE;
    bool has_dead_edges = (first->op == IR_PHI) & (first->operand_count != flow.predecessors[block].count);
    if (LIKELY(!either(is_reached, has_dead_edges, !is_empty))) continue;
    if (is_reached)
      drop_unreachable_edges(function, &flow, block);
    else
      ir_empty_block(function, block);
  }
  return flow;
}
