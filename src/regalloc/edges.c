/* Makes each predecessor of a join leave its values where the join expects them, phis' inputs included.
 *
 * Cost  Linear in the disputed values of each edge.
 */
#include "regalloc/allocator.h"
#include "support/padded.h"

static const float JUMP_COST = 1.5F; /* In moves. */
enum { MOST_HOISTED_MOVES = 2 };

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

/* Makes an edge's moves the allocator's only ones. */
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

/* The registers that an instruction writes, and those that it names at all. */
static RegisterSet registers_of(const MirInst *inst, RegisterSet *written) {
  RegisterSet named = 0;
  for (const MirOperand *operand = inst->operands, *end = operand + inst->operand_count; operand < end; operand++) {
    RegisterSet reg = register_set_of(operand->reg);
    named |= reg;
    *written |= reg * mir_is_def(operand);
  }
  return named;
}

/* A block on an edge costs a jump. But emission can share the blocks of the many edges into a join. */
static bool pays_to_hoist(const Allocator *allocator, const MirBlock *from, const MirBlock *to, uint32_t arrival) {
  if (from->last->opcode != MIR_BRANCH || !allocator->function->dag->optimizes ||
      allocator->moves.count > MOST_HOISTED_MOVES)
    return false;
  if (to->predecessors.count > 2 && !to->loop_end) return false;
  float chance = from->chances[to->arrivals[arrival]], wasted = (float)allocator->moves.count * (1 - chance);
  return (wasted - JUMP_COST * chance) * from->frequency <= SIZE_COST;
}

/* Where an edge's moves can go before the branch without harm to its other path; or NULL. */
static MirInst *hoist_moves(Allocator *allocator, MirBlockId id) {
  MirInst *branch = mir_block(allocator->function, id)->last, *test = branch->previous;
  BlockState *state = &allocator->blocks[id];
  RegisterSet destinations = 0, sources = 0, written = 0;
  VEC_FOR_EACH (move, &allocator->moves) {
    if (move->to >= REGISTER_LIMIT) return NULL;
    destinations |= BIT(move->to);
    sources |= register_set_of(move->from);
  }
  if (destinations & (state->in_use | state->chain->reused | registers_of(branch, &written)) || written) return NULL;
  state->in_use |= destinations;
  /* A comparison runs best right before its branch. */
  if (!test || !mir_is_target_inst(test) || mir_is_call(test)) return branch;
  return destinations & registers_of(test, &written) || sources & written ? branch : test;
}

/* Where the moves of an edge go. */
static Gap gap_on_edge(Allocator *allocator, MirBlockId id, uint32_t arrival) {
  MirFunction *function = allocator->function;
  MirBlockId from = mir_block(function, id)->predecessors.items[arrival];
  MirBlock *block = mir_block(function, from);
  MirInst *anchor = block->last->opcode == MIR_JUMP ? block->last : NULL;
  if (pays_to_hoist(allocator, block, mir_block(function, id), arrival)) anchor = hoist_moves(allocator, from);
  if (!anchor) {
    MirBlockId middle = mir_split_edge(function, id, arrival);
    block = mir_block(function, middle);
    anchor = block->last;
  }
  return (Gap){block, anchor, 0, allocator->moves.count, allocator->blocks[id].entered};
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
    Gap gap = gap_on_edge(allocator, id, i);
    moves_sequence(allocator, &gap);
  }
}

void edges_resolve(Allocator *allocator) {
  VEC_FOR_EACH (id, &allocator->joins) resolve_join(allocator, *id);
}
