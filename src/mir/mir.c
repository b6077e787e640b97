#include "mir/mir.h"

#include "dag/node/make.h"
#include "mir/target.h"

void mir_remove(MirBlock *block, MirInst *inst) {
  *(inst->previous ? &inst->previous->next : &block->first) = inst->next;
  *(inst->next ? &inst->next->previous : &block->last) = inst->previous;
}

Vreg mir_new_vreg(MirFunction *function, MachineType type) {
  VEC_PUSH(function->arena, &function->vregs, (VregInfo){.type = (uint8_t)type});
  return function->vregs.count - 1;
}

Vreg mir_new_zero(MirFunction *function, MachineType type) {
  static const uint8_t zeros[sizeof(PoolConstant)];
  MirInst *recipe = mir_new_inst(function, MIR_CONSTANT, 0);
  recipe->type = type;
  if (type_size(type) > 8) {
    recipe->symbol = MIR_POOL;
    recipe->index = dag_add_to_pool(function->dag, zeros, type_size(type));
  }
  Vreg zero = mir_new_vreg(function, type);
  mir_vreg(function, zero)->flags = VREG_CONSTANT;
  mir_vreg(function, zero)->recipe = recipe;
  return zero;
}

MirBlockId mir_entered_loop(const MirFunction *function, const MirBlock *from, const MirBlock *to) {
  MirBlockId entered = MIR_NO_BLOCK;
  for (MirBlockId loop = to->loop; loop != MIR_NO_BLOCK && mir_block(function, loop)->rank > from->rank;) {
    MirBlockId far = function->flow.far_loop[loop];
    entered = loop;
    loop = far != loop && mir_block(function, far)->rank > from->rank ? far : function->flow.parent_loop[loop];
  }
  return entered;
}

MirBlockId mir_split_edge(MirFunction *function, MirBlockId block, uint32_t arrival) {
  MirBlockId middle = function->blocks.count;
  VEC_RESERVE(function->arena, &function->blocks, 1);
  MirBlock *to = mir_block(function, block);
  MirBlock *from = mir_block(function, to->predecessors.items[arrival]);
  const MirBlock *outer = from->loop_depth < to->loop_depth ? from : to;

  struct Edges {
    uint32_t predecessor, arrival, successor;
    float chance;
  } *edges = ARENA_ARRAY(function->arena, struct Edges, 1);
  *edges = (struct Edges){to->predecessors.items[arrival], to->arrivals[arrival], block, 1};
  function->blocks.items[function->blocks.count++] = (MirBlock){
      .predecessors = {&edges->predecessor, 1, 1},
      .successors = {&edges->successor, 1, 1},
      .arrivals = &edges->arrival,
      .chances = &edges->chance,
      .frequency = mir_edge_frequency(function, to, arrival),
      .rank = from->rank,
      .loop = outer->loop,
      .loop_depth = outer->loop_depth,
      .in_frame = from->in_frame,
  };
  from->successors.items[edges->arrival] = middle;
  to->predecessors.items[arrival] = middle;
  to->arrivals[arrival] = 0;

  MirInst *jump = mir_new_inst(function, MIR_JUMP, 0);
  jump->origin = from->last->origin;
  mir_insert_before(mir_block(function, middle), NULL, jump);
  return middle;
}

MirAddress mir_slot_address(const MirFunction *function, SlotId slot) {
  const MirFrame *frame = &function->frame;
  const MirTarget *target = function->target;
  bool moves_stack = function->dag->frame.moves_stack;
  if (slot == OUTGOING_SLOT) return (MirAddress){target->stack_pointer, 0};
  if (slot == INCOMING_SLOT)
    return moves_stack || frame->is_realigned ? (MirAddress){target->frame_pointer, -frame->frame_pointer_offset}
                                              : (MirAddress){target->stack_pointer, (int64_t)frame->size};
  int64_t offset = frame->locals_offset + function->dag->slots.items[slot].offset;
  MirAddress from_frame = {target->frame_pointer, offset - (int64_t)frame->size - frame->frame_pointer_offset};
  if (slot == function->dag->frame.anchor_slot && frame->is_realigned) return from_frame;
  if (moves_stack) return frame->has_base_pointer ? (MirAddress){target->base_pointer, offset} : from_frame;
  bool has_choice = frame->has_frame_pointer && !frame->is_realigned && !function->has_statepoints;
  if (has_choice && target->prefers_frame_pointer && target->prefers_frame_pointer(offset, from_frame.offset))
    return from_frame;
  return (MirAddress){target->stack_pointer, offset};
}
