/* Makes each predecessor of a join leave its values where the join expects them, phis' inputs included.
 *
 * Cost  Linear in the disputed values of each edge.
 */
#include "regalloc/allocator.h"
#include "support/padded.h"

static bool is_in_slot(const Allocator *allocator, Vreg vreg, Residence residence) {
  return residence & CLEAN || allocator->values[vreg].is_stored_at_birth;
}

static bool is_in_phi_slot(const Allocator *allocator, Vreg result, Vreg input, Residence residence) {
  return place_in_memory(allocator, result) == place_in_memory(allocator, input) &&
         is_in_slot(allocator, input, residence);
}

/* A phi that arrives in a register and is stored at birth can leave that to its edges, since some may have nothing to
 * do: their inputs are in its slot already. */
static void store_phi(Allocator *allocator, MirBlock *block, const BlockState *state, uint32_t index) {
  Vreg result = state->live[index].vreg;
  const MirInst *phi = allocator->definitions[result];
  float cost = 0;
  for (uint32_t i = 0; i < block->predecessors.count; i++)
    if (!is_in_phi_slot(allocator, result, phi->operands[1 + i].vreg, row_of(state, i)[index]))
      cost += mir_edge_frequency(allocator->function, block, i) + SIZE_COST;
  Move move = move_of(allocator, OWN_MEMORY, phi->operands->reg, result);
  if (cost < block->frequency)
    allocator->values[result].is_memory_phi = true;
  else
    moves_insert(allocator, block, first_after_phis(block), &move);
}

/* Makes them the allocator's only moves. */
static void gather_moves(Allocator *allocator, const BlockState *state, const Residence *entry, uint32_t arrival) {
  const Residence *row = row_of(state, arrival);
  Move *moves = allocator->moves.items;
  for (const uint32_t *index = state->disputed, *end = index + state->disputed_count; index < end; index++) {
    Residence from = row[*index], to = entry[*index];
    Vreg result = state->live[*index].vreg, input = result;
    bool is_phi = *index < state->phi_count;
    bool moves_in = is_resident(to) & ((from & ~CLEAN) != register_in(to));
    bool may_store = either(is_phi, allocator->values[result].is_memory_phi, to & ~from & CLEAN);
    if (!(moves_in | may_store)) continue;
    if (is_phi) input = allocator->definitions[result]->operands[1 + arrival].vreg;
    MirPlace source = is_resident(from) ? register_in(from) : place_in_memory(allocator, input);
    MachineType type = mir_moved_type(allocator->function, result);
    if (moves_in) *moves++ = (Move){register_in(to), source, input, type};
    if (may_store && !is_in_phi_slot(allocator, result, input, from))
      *moves++ = (Move){place_in_memory(allocator, result), source, input, type};
  }
  allocator->moves.count = (uint32_t)(moves - allocator->moves.items);
}

static void resolve_join(Allocator *allocator, MirBlockId id) {
  MirFunction *function = allocator->function;
  const BlockState *state = &allocator->blocks[id];
  for (uint32_t i = 0; allocator->spills.count && i < state->phi_count; i++)
    if (allocator->values[state->live[i].vreg].is_stored_at_birth)
      store_phi(allocator, mir_block(function, id), state, i);

  allocator->moves.count = 0;
  VEC_RESERVE(allocator->arena, &allocator->moves, 2 * (uint64_t)state->disputed_count);
  uint32_t count = mir_block(function, id)->predecessors.count;
  for (uint32_t i = 0; i < count; i++) {
    gather_moves(allocator, state, row_of(state, count), i);
    if (!allocator->moves.count) continue;
    MirBlockId from = mir_block(function, id)->predecessors.items[i];
    if (mir_block(function, from)->last->opcode != MIR_JUMP) from = mir_split_edge(function, id, i);
    MirBlock *block = mir_block(function, from);
    moves_sequence(allocator, &(Gap){block, block->last, 0, allocator->moves.count, state->entered});
  }
}

void edges_resolve(Allocator *allocator) {
  VEC_FOR_EACH (id, &allocator->joins) resolve_join(allocator, *id);
}
