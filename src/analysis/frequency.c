#include "analysis/frequency.h"

#include "ir/effects.h"
#include "ir/sieve.h"

static const float TRIPS = 10, COLD_ODDS = 1.0F / 2000, EQUAL_ODDS = 1.0F / 3, MOST_FREQUENT = 1e12F;

static bool *find_cold_blocks(const IrFunction *function, const Flow *flow, Arena *arena) {
  bool *is_cold = ARENA_ZEROED(arena, bool, flow->node_count);
  IndexVec telling = ir_list_ops(function, IR_OP_CALL | IR_OP_PAD, arena);
  VEC_FOR_EACH (value, &telling) {
    const IrInst *inst = ir_inst(function, *value);
    if (inst->block == IR_NO_BLOCK) continue;
    is_cold[inst->block] |= !ir_is_call(inst->op) || inst->call->promises.marks & IR_IS_COLD ||
                            inst->call->intrinsic == IR_INTRINSIC_DEOPTIMIZE;
  }
  /* A block that the sweep has not come to is the header of a loop, and does not make its latches cold. */
  for (uint32_t i = flow->reachable_count; i--;) {
    const IrBlock *block = ir_block(function, flow->order[i]);
    const IrBlockId *next = or_zero(block->successors, block->successor_count);
    bool leads_to_cold = block->successor_count;
    FOR_EACH_PADDED(k, block->successor_count, 2, leads_to_cold &= is_cold[next[k]] & (flow->rank[next[k]] > i));
    is_cold[flow->order[i]] |= leads_to_cold | (ir_inst(function, block->last)->op == IR_UNREACHABLE);
  }
  return is_cold;
}

/* Two things are seldom equal. Returns which successor that makes the less likely, or UINT32_MAX. */
static uint32_t find_unlikely(const IrFunction *function, const IrInst *last) {
  const IrInst *test = ir_inst(function, last->op == IR_BR && last->operand_count ? last->operands[0] : 0);
  return test->op == IR_ICMP && ir_is_equality(test->detail) ? test->detail == IR_NE : UINT32_MAX;
}

static float *guess_chances(const IrFunction *function, const Flow *flow, IrBlockId block, const bool *cold_blocks,
                            Arena *arena) {
  FlowEdges successors = flow->successors[block];
  const IrInst *last = ir_inst(function, ir_block(function, block)->last);
  const uint32_t *weights = last->op == IR_BR || last->op == IR_SWITCH ? last->weights : NULL;
  float *chances = ARENA_ARRAY(arena, float, successors.count), total = 0;
  for (uint32_t i = 0; i < successors.count; i++) {
    IrBlockId next = successors.nodes[i];
    bool leaves_loop = flow->loop[next] != flow->loop[block] && flow->loop_depth[next] <= flow->loop_depth[block];
    float guess = (cold_blocks[next] ? COLD_ODDS : 1) / (leaves_loop ? TRIPS : 1);
    if (i == find_unlikely(function, last) && (leaves_loop || flow->loop[successors.nodes[!i]] == flow->loop[block]))
      guess *= EQUAL_ODDS;
    total += chances[i] = weights ? (float)MAX(weights[i], 1) : guess;
  }
  for (uint32_t i = 0; i < successors.count; i++) chances[i] /= total;
  return chances;
}

Frequencies frequency_guess(const IrFunction *function, const Flow *flow, Arena *arena) {
  Frequencies result = {ARENA_ZEROED(arena, float *, flow->node_count), ARENA_ZEROED(arena, float, flow->node_count)};
  const bool *cold_blocks = find_cold_blocks(function, flow, arena);
  result.of_block[0] = 1;
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    IrBlockId block = flow->order[i];
    bool is_header = flow->loop[block] == block;
    IrBlockId around = is_header ? flow->parent_loop[block] : flow->loop[block];
    /* The exits of a loop that has many would add up to more than went in. */
    float frequency = MIN(result.of_block[block], result.of_block[around == FLOW_NONE ? 0 : around]);
    result.of_block[block] = frequency = MIN(is_header ? TRIPS * frequency : frequency, MOST_FREQUENT);
    result.chances[block] = guess_chances(function, flow, block, cold_blocks, arena);
    for (uint32_t s = 0; s < flow->successors[block].count; s++) {
      IrBlockId next = flow->successors[block].nodes[s];
      if (flow->rank[next] > i) result.of_block[next] += frequency * result.chances[block][s];
    }
  }
  return result;
}
