/* Decides where each spilled value is stored, and inserts what has been planned within blocks.
 *
 * A value has one slot. It is stored either once, where it is defined, or at each place where it leaves a register
 * without being in its slot, whichever runs less often. So a value that only a rare call displaces costs the
 * common path nothing.
 *
 * Cost  Linear in the moves, and in the disputed values of each edge.
 */
#include "regalloc/allocator.h"

/* Notes a place where a value must be stored, unless it is stored at birth. */
static void note_store(Allocator *allocator, Vreg vreg, float frequency) {
  Value *value = &allocator->values[vreg];
  if (!value->is_spilled) {
    value->is_spilled = true;
    value->spill = allocator->spills.count;
    VEC_PUSH(allocator->arena, &allocator->spills, (Spill){vreg, 0});
  }
  allocator->spills.items[value->spill].cost += frequency + SIZE_COST;
}

/* The edges store what a join takes to be in its slot. */
static void note_edge_stores(Allocator *allocator, MirBlockId id) {
  const MirBlock *block = mir_block(allocator->function, id);
  const BlockState *state = &allocator->blocks[id];
  const Residence *entry = row_of(state, block->predecessors.count);
  for (const uint32_t *index = state->disputed, *end = index + state->disputed_count; index < end; index++) {
    if (!(entry[*index] & CLEAN)) continue;
    Vreg vreg = state->live[*index].vreg;
    if (*index < state->phi_count) {
      note_store(allocator, vreg, 0);
      allocator->values[vreg].is_memory_phi = true;
      continue;
    }
    for (uint32_t i = 0; i < block->predecessors.count; i++)
      if (!(row_of(state, i)[*index] & CLEAN))
        note_store(allocator, vreg, mir_edge_frequency(allocator->function, block, i));
  }
}

/* The block where a value can first be stored, or NULL if there is no one such. The results of a call that ends its
 * block exist only on its first edge. */
static MirBlock *birthplace_of(const Allocator *allocator, Vreg vreg) {
  MirBlock *home = block_at(allocator, (uint32_t)allocator->values[vreg].home);
  if (allocator->definitions[vreg]->next) return home;
  MirBlock *next = mir_block(allocator->function, home->successors.items[0]);
  bool is_invoke =
      home->successors.count == 2 && mir_block(allocator->function, home->successors.items[1])->flags & BLOCK_LANDING;
  return is_invoke ? next : NULL;
}

void stores_choose(Allocator *allocator) {
  VEC_FOR_EACH (gap, &allocator->gaps) {
    const Move *move = &allocator->moves.items[gap->first];
    if (move->to == OWN_MEMORY) note_store(allocator, move->vreg, gap->block->frequency);
  }
  VEC_FOR_EACH (id, &allocator->joins)
    if (allocator->blocks[*id].expects_stores) note_edge_stores(allocator, *id);
  VEC_FOR_EACH (spill, &allocator->spills) {
    Value *value = &allocator->values[spill->vreg];
    const MirBlock *birthplace = birthplace_of(allocator, spill->vreg);
    value->is_stored_at_birth = !value->is_memory_phi && birthplace && birthplace->in_frame &&
                                birthplace->frequency + SIZE_COST <= 1.2F * spill->cost;
  }
  VEC_FOR_EACH (site, &allocator->sites_with_roots)
    VEC_FOR_EACH (root, &(*site)->register_roots) root->is_in_slot |= allocator->values[root->vreg].is_stored_at_birth;
}

static void store_at_birth(Allocator *allocator, Vreg vreg) {
  const MirInst *inst = allocator->definitions[vreg];
  if (inst->opcode == MIR_PHI) return; /* That is for its edges to settle. */
  const MirOperand *def = inst->operands;
  while (def->vreg != vreg) def++;
  MirBlock *block = birthplace_of(allocator, vreg);
  Move move = move_of(allocator, OWN_MEMORY, def->reg, vreg);
  moves_insert(allocator, block, inst->next ? inst->next : block->first, &move);
}

void stores_insert_moves(Allocator *allocator) {
  VEC_FOR_EACH (spill, &allocator->spills)
    if (allocator->values[spill->vreg].is_stored_at_birth) store_at_birth(allocator, spill->vreg);
  VEC_FOR_EACH (gap, &allocator->gaps) {
    const Move *move = &allocator->moves.items[gap->first];
    if (move->to != OWN_MEMORY || !allocator->values[move->vreg].is_stored_at_birth) moves_sequence(allocator, gap);
  }
}
