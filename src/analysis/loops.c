#include "analysis/loops.h"

#include "ir/effects.h"

static Loop describe_edges(const IrFunction *function, const Flow *flow, IrBlockId header, uint32_t height) {
  Loop loop = {.function = function, .flow = flow, .header = header, .height = height, .first_latch = UINT32_MAX};
  FlowEdges edges = flow->predecessors[header];
  uint32_t entries = 0;
  for (const IrBlockId *from = edges.nodes; from < edges.nodes + edges.count; from++) {
    if (flow->rank[*from] < flow->rank[header]) {
      entries++;
    } else {
      loop.first_latch = MIN(loop.first_latch, flow->tree_entered[*from]);
      loop.last_latch = MAX(loop.last_latch, flow->tree_entered[*from]);
    }
  }
  loop.entry = entries == 1 ? edges.nodes[0] : IR_NO_BLOCK;
  loop.latch = edges.count - entries == 1 ? edges.nodes[entries] : IR_NO_BLOCK;
  return loop;
}

/* If the header dominates each block, then there is no other way in. */
static bool is_natural(const Loop *loop) {
  VEC_FOR_EACH (block, &loop->blocks)
    if (!flow_dominates(loop->flow, loop->header, *block)) return false;
  return true;
}

LoopVec loops_find(const IrFunction *function, Flow *flow, Arena *arena) {
  LoopVec loops = {0};
  flow_find_loops(flow, arena);
  if (!flow->far_loop) return loops;
  uint32_t *heights = ARENA_ZEROED(arena, uint32_t, flow->node_count);
  uint32_t *places = ARENA_ARRAY(arena, uint32_t, flow->node_count);
  for (uint32_t rank = flow->reachable_count; rank--;) {
    IrBlockId header = flow->order[rank], around = flow->parent_loop[header];
    if (flow->loop[header] != header) continue;
    if (around != FLOW_NONE) heights[around] = MAX(heights[around], heights[header] + 1);
    if (heights[header] > MOST_LOOP_HEIGHT) continue;
    places[header] = loops.count;
    VEC_PUSH(arena, &loops, describe_edges(function, flow, header, heights[header]));
  }
  for (uint32_t rank = 0; rank < flow->reachable_count; rank++) {
    IrBlockId block = flow->order[rank];
    for (IrBlockId at = flow->loop[block]; at != FLOW_NONE && heights[at] <= MOST_LOOP_HEIGHT;
         at = flow->parent_loop[at])
      VEC_PUSH(arena, &loops.items[places[at]].blocks, block);
  }
  uint32_t kept = 0;
  VEC_FOR_EACH (loop, &loops)
    if (is_natural(loop)) loops.items[kept++] = *loop;
  loops.count = kept;
  return loops;
}

void loop_list_body(const Loop *loop, LoopBody *body, Arena *arena) {
  const IrFunction *function = loop->function;
  bool is_sure = true;
  body->insts.count = body->sure_count = body->exit_count = 0;
  VEC_FOR_EACH (block, &loop->blocks) {
    if (loop->flow->loop[*block] != loop->header) {
      is_sure = false;
      continue;
    }
    IR_FOR_EACH_INST (value, function, *block) {
      VEC_PUSH(arena, &body->insts, value);
      body->sure_count += is_sure;
      is_sure = is_sure && ir_always_continues(ir_inst(function, value));
    }
    const IrBlock *from = ir_block(function, *block);
    for (uint32_t i = 0; i < from->successor_count; i++) body->exit_count += !loop_contains(loop, from->successors[i]);
    is_sure = is_sure && !body->exit_count;
  }
}
