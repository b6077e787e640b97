#include "mir/mir.h"

MirInst *mir_new_inst(MirFunction *function, unsigned opcode, uint32_t operand_count) {
  MirInst *inst = arena_allocate(function->arena, sizeof *inst + (uint64_t)operand_count * sizeof(MirOperand));
  *inst = (MirInst){.opcode = (uint16_t)opcode, .operand_count = operand_count};
  return inst;
}

void mir_insert_before(MirBlock *block, MirInst *anchor, MirInst *inst) {
  MirInst **backward = anchor ? &anchor->previous : &block->last;
  inst->next = anchor;
  inst->previous = *backward;
  *(inst->previous ? &inst->previous->next : &block->first) = inst;
  *backward = inst;
}

void mir_remove(MirBlock *block, MirInst *inst) {
  *(inst->previous ? &inst->previous->next : &block->first) = inst->next;
  *(inst->next ? &inst->next->previous : &block->last) = inst->previous;
}

Vreg mir_new_vreg(MirFunction *function, MachineType type) {
  VEC_PUSH(function->arena, &function->vregs, (VregInfo){.type = (uint8_t)type});
  return function->vregs.count - 1;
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
