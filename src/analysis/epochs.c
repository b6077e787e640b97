#include "analysis/epochs.h"

#include "analysis/frontier.h"

static uint32_t join_epoch(IrBlockId block) { return UINT32_MAX - block; }

Epochs epochs_spread(const Flow *flow, uint32_t *last_events, Arena *arena) {
  Epochs epochs = {ARENA_ZEROED(arena, uint32_t, flow->node_count), last_events};
  IndexVec blocks = {0};
  for (uint32_t i = 0; i < flow->reachable_count; i++)
    if (last_events[flow->order[i]]) VEC_PUSH(arena, &blocks, flow->order[i]);
  uint32_t first_join = blocks.count;
  if (blocks.count && flow->reachable_count > 1) frontier_iterate(frontier_create(flow, arena), &blocks, NULL, 0);
  for (uint32_t i = first_join; i < blocks.count; i++) epochs.at_start[blocks.items[i]] = join_epoch(blocks.items[i]);
  epochs.at_start[0] = join_epoch(0);
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    IrBlockId block = flow->order[i];
    if (!epochs.at_start[block]) epochs.at_start[block] = epochs.at_end[flow->dominator[block]];
    if (!epochs.at_end[block]) epochs.at_end[block] = epochs.at_start[block];
  }
  return epochs;
}

Epochs epochs_find(const IrFunction *function, const Flow *flow, EpochEventTest *is_event, Arena *arena) {
  uint32_t *last_events = ARENA_ZEROED(arena, uint32_t, flow->node_count);
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    IrValue value = ir_block(function, flow->order[i])->last;
    while (value && !is_event(function, ir_inst(function, value))) value = ir_inst(function, value)->previous;
    last_events[flow->order[i]] = value;
  }
  return epochs_spread(flow, last_events, arena);
}
