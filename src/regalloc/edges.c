/* Makes each predecessor of a join leave its values where the join expects them, phis' inputs included.
 *
 * Cost  Linear in the residents and phis at each edge.
 */
#include "regalloc/allocator.h"

/* As the predecessor whose residents have been recalled ends. */
static bool is_in_slot(const ValueState *value) {
  return value->reg == NO_REGISTER || value->note || value->is_stored_at_birth;
}

static MirPlace source_of(const Allocator *allocator, Vreg vreg) {
  Register reg = allocator->values[vreg].reg;
  return reg == NO_REGISTER ? place_in_memory(allocator, vreg) : reg;
}

static bool is_in_phi_slot(const Allocator *allocator, Vreg result, Vreg input) {
  return place_in_memory(allocator, result) == place_in_memory(allocator, input) &&
         is_in_slot(&allocator->values[input]);
}

static void add_phi_moves(Allocator *allocator, const MirInst *phi, Vreg input) {
  const MirOperand *result = &phi->operands[0];
  Move move = {result->reg, source_of(allocator, input), input, moved_type(allocator, result->vreg)};
  if (result->reg != NO_REGISTER) moves_add(allocator, move);
  if (!allocator->values[result->vreg].is_memory_phi || is_in_phi_slot(allocator, result->vreg, input)) return;
  move.to = place_in_memory(allocator, result->vreg);
  moves_add(allocator, move);
}

/* A phi that arrives in a register and is stored at birth can leave that to its edges, since some may have nothing to
 * do: their inputs are in its slot already. */
static void store_phi(Allocator *allocator, MirBlock *block, const MirInst *phi) {
  const MirOperand *result = &phi->operands[0];
  float cost = 0;
  for (uint32_t i = 0; i < block->predecessors.count; i++) {
    Residents exit = allocator->blocks[block->predecessors.items[i]].exit;
    residents_recall(allocator, exit);
    if (!is_in_phi_slot(allocator, result->vreg, phi->operands[1 + i].vreg))
      cost += mir_edge_frequency(allocator->function, block, i) + SIZE_COST;
    residents_forget(allocator, exit);
  }
  if (cost < block->frequency)
    allocator->values[result->vreg].is_memory_phi = true;
  else
    moves_insert(allocator, block, first_after_phis(block),
                 (Move){place_in_memory(allocator, result->vreg), result->reg, result->vreg,
                        moved_type(allocator, result->vreg)});
}

/* Values that the join takes to be in their slots carry the allocator's stamp. Returns the registers in use. */
static RegisterSet gather_moves(Allocator *allocator, MirBlockId id, uint32_t arrival) {
  const MirBlock *block = mir_block(allocator->function, id);
  Residents entry = allocator->blocks[id].entry, exit = allocator->blocks[block->predecessors.items[arrival]].exit;
  RegisterSet busy = 0;
  residents_recall(allocator, exit);
  for (const Resident *next = entry.items; next < entry.items + entry.count; next++) {
    busy |= BIT(next->reg);
    if (allocator->values[next->vreg].home != id)
      moves_add(allocator,
                (Move){next->reg, source_of(allocator, next->vreg), next->vreg, moved_type(allocator, next->vreg)});
  }
  for (const MirInst *phi = block->first; phi->opcode == MIR_PHI; phi = phi->next)
    add_phi_moves(allocator, phi, phi->operands[1 + arrival].vreg);
  for (const Resident *left = exit.items; left < exit.items + exit.count; left++) {
    ValueState *value = &allocator->values[left->vreg];
    if (value->stamp == allocator->stamp && !is_in_slot(value))
      moves_add(allocator, (Move){place_in_memory(allocator, left->vreg), left->reg, left->vreg,
                                  moved_type(allocator, left->vreg)});
    value->reg = NO_REGISTER;
  }
  return busy;
}

static void resolve_join(Allocator *allocator, MirBlockId id) {
  MirFunction *function = allocator->function;
  const BlockState *state = &allocator->blocks[id];
  for (const MirInst *phi = mir_block(function, id)->first; phi->opcode == MIR_PHI; phi = phi->next)
    if (allocator->values[phi->operands[0].vreg].is_stored_at_birth) store_phi(allocator, mir_block(function, id), phi);
  stamp_live_ins(allocator, state);
  for (uint32_t i = 0; i < state->entry.count; i++)
    if (!state->entry.items[i].is_clean) allocator->values[state->entry.items[i].vreg].stamp = 0;

  for (uint32_t i = 0; i < mir_block(function, id)->predecessors.count; i++) {
    RegisterSet busy = gather_moves(allocator, id, i);
    if (!allocator->moves.count && !state->phi_count) continue;
    MirBlockId from = mir_block(function, id)->predecessors.items[i];
    if (mir_block(function, from)->last->opcode != MIR_JUMP) from = mir_split_edge(function, id, i);
    moves_flush(allocator, mir_block(function, from), mir_block(function, from)->last, busy);
  }
}

void edges_resolve(Allocator *allocator) {
  VEC_FOR_EACH (id, &allocator->function->order)
    if (is_join(mir_block(allocator->function, *id))) resolve_join(allocator, *id);
}
