#include "analysis/trips.h"
#include "ir/edit.h"
#include "opt/escape/escape.h"

enum { MOST_UNPOLLED_STEPS = 4096 }; /* Instructions, over all of a loop's trips. */

/* What a loop runs between polls if it has none of its own; or more than the limit. `steps` has that of its inner ones.
 */
static uint64_t count_steps(const Loop *loop, const uint64_t *steps) {
  uint64_t trips = loop_is_simple(loop) ? loop_most_trips(loop) : UNKNOWN_COUNT, sum = 0;
  if (trips > MOST_UNPOLLED_STEPS) return MOST_UNPOLLED_STEPS + 1;
  VEC_FOR_EACH (block, &loop->blocks) {
    IrBlockId header = loop->flow->loop[*block];
    if (header == loop->header)
      IR_FOR_EACH_INST (value, loop->function, *block) sum++;
    else if (header == *block && loop->flow->parent_loop[header] == loop->header)
      sum += steps[header] ? steps[header] : MOST_UNPOLLED_STEPS;
  }
  return MIN(sum * trips, MOST_UNPOLLED_STEPS + 1);
}

OptWork opt_remove_short_polls(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;

  const IrInst *first = function->insts.items, *end = first + function->insts.count;
  while (first != end && !ir_is_poll(first)) first++;
  if (first == end || optimizer->options->polls_all_loops) return 0;
  Flow flow = ir_prune_blocks(function, optimizer->scratch);
  LoopVec loops = loops_find(function, &flow, optimizer->scratch);
  uint64_t *steps = ARENA_ZEROED(optimizer->scratch, uint64_t, flow.node_count);
  VEC_FOR_EACH (loop, &loops) steps[loop->header] = count_steps(loop, steps);
  OptWork work = 0;
  for (IrValue value = 1; value < function->insts.count; value++) {
    if (!ir_is_poll(ir_inst(function, value))) continue;
    IrBlockId header = flow.loop[ir_inst(function, value)->block];
    if (header != FLOW_NONE && (!steps[header] || steps[header] > MOST_UNPOLLED_STEPS)) continue;
    if (header != FLOW_NONE) opt_remark(optimizer, value, "this loop is too short to need a poll");
    ir_remove(function, value);
    work = OPT_CHANGED | OPT_VALUES | OPT_BLOCKS;
  }
  return work;
}
