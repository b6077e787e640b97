/* Gives each spilled value a slot.
 *
 * A spilled phi shares its slot with its spilled inputs, so that its edges need no copies. Such families are formed
 * optimistically; then a member that is live together with another is cast out, and the outcasts try again among
 * themselves. Last, families whose ranges of blocks do not overlap share slots.
 *
 * Cost  Linear in the live sets, and in the instructions if there are such phis.
 */
#include "regalloc/allocator.h"
#include "regalloc/slot_sharing.h"
#include "support/sort.h"

enum { ROUNDS = 3 };

typedef struct Family {
  uint32_t parent; /* As in a union-find forest. */
  Vreg occupant;   /* While a block is scanned: the member that is live, if `stamp` is the allocator's. */
  uint32_t stamp;
  uint32_t first_rank, last_rank;
  SlotClaim *claim;
} Family;

/* A spilled value's `note` is its family. */
typedef struct Slots {
  Allocator *allocator;
  VEC(Family) families;
} Slots;

static uint32_t slot_size(const Allocator *allocator, Vreg vreg) { return type_size(moved_type(allocator, vreg)); }

static void found_family(Slots *slots, Vreg vreg) {
  uint32_t index = slots->allocator->values[vreg].note = slots->families.count;
  VEC_PUSH(slots->allocator->arena, &slots->families, (Family){.parent = index, .first_rank = UINT32_MAX});
}

static Family *family_of(const Slots *slots, Vreg vreg) {
  Family *families = slots->families.items;
  uint32_t index = slots->allocator->values[vreg].note;
  while (families[index].parent != index) index = families[index].parent = families[families[index].parent].parent;
  return &families[index];
}

static bool is_free_to_join(const Slots *slots, Vreg vreg, uint32_t first_family) {
  const ValueState *value = &slots->allocator->values[vreg];
  return value->is_spilled && value->note >= first_family;
}

/* Among the families from `first_family` on. Returns whether any two were joined. */
static bool join_phis(Slots *slots, MirBlockId id, uint32_t first_family) {
  Allocator *allocator = slots->allocator;
  const BlockState *state = &allocator->blocks[id];
  if (!state->phi_count) return false;
  allocator->stamp++;
  for (uint32_t i = state->phi_count; i < state->live_count; i++)
    allocator->values[state->live[i].vreg].stamp = allocator->stamp;
  bool has_joined = false;
  for (const MirInst *phi = mir_block(allocator->function, id)->first; phi->opcode == MIR_PHI; phi = phi->next) {
    Vreg result = phi->operands[0].vreg;
    for (uint32_t i = 1; is_free_to_join(slots, result, first_family) && i < phi->operand_count; i++) {
      Vreg input = phi->operands[i].vreg;
      bool lives_on = allocator->values[input].stamp == allocator->stamp;
      if (lives_on || !is_free_to_join(slots, input, first_family) ||
          slot_size(allocator, input) != slot_size(allocator, result))
        continue;
      family_of(slots, input)->parent = family_of(slots, result)->parent;
      has_joined = true;
    }
  }
  return has_joined;
}

static void start_life(Slots *slots, Vreg vreg) {
  if (!slots->allocator->values[vreg].is_spilled) return;
  Family *family = family_of(slots, vreg);
  if (family->stamp == slots->allocator->stamp && family->occupant) {
    found_family(slots, vreg);
    family = family_of(slots, vreg);
  }
  family->stamp = slots->allocator->stamp;
  family->occupant = vreg;
}

/* Two values interfere only if one is live where the other is defined, and definitions are met in dominance order,
 * so the values that are live into a block are in different families by the time it is reached. */
static void separate_rivals(Slots *slots, MirBlockId id) {
  Allocator *allocator = slots->allocator;
  const BlockState *state = &allocator->blocks[id];
  allocator->stamp++;
  for (uint32_t i = state->live_count; i--;) start_life(slots, state->live[i].vreg);
  for (const MirInst *inst = first_after_phis(mir_block(allocator->function, id)); inst; inst = inst->next) {
    const MirOperand *end = inst->operands + inst->operand_count;
    for (const MirOperand *use = inst->operands; use < end; use++)
      if (!mir_is_def(use) && use->is_last && allocator->values[use->vreg].is_spilled)
        family_of(slots, use->vreg)->occupant = 0;
    for (const MirOperand *def = inst->operands; def < end; def++)
      if (mir_is_def(def)) start_life(slots, def->vreg);
  }
}

static void cover(Family *family, uint32_t first_rank, uint32_t last_rank) {
  family->first_rank = MIN(family->first_rank, first_rank);
  family->last_rank = MAX(family->last_rank, last_rank);
}

/* What is live into a block is in its slot on the edges there, which count as their sources. */
static void cover_block(Slots *slots, MirBlockId id) {
  const Allocator *allocator = slots->allocator;
  const MirBlock *block = mir_block(allocator->function, id);
  uint32_t first = block->rank, last = block->rank;
  VEC_FOR_EACH (from, &block->predecessors) {
    first = MIN(first, mir_block(allocator->function, *from)->rank);
    last = MAX(last, mir_block(allocator->function, *from)->rank);
  }
  const BlockState *state = &allocator->blocks[id];
  for (uint32_t i = 0; i < state->live_count; i++)
    if (allocator->values[state->live[i].vreg].is_spilled) cover(family_of(slots, state->live[i].vreg), first, last);
}

/* Each family claims a slot, in the order of their first members. */
static void share_slots(Slots *slots) {
  Allocator *allocator = slots->allocator;
  uint32_t count = allocator->spilled.count, claim_count = 0;
  uint64_t *members = ARENA_ARRAY(allocator->arena, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) members[i] = allocator->spilled.items[i];
  sort_words(allocator->arena, members, count);
  SlotClaim *claims = ARENA_ARRAY(allocator->arena, SlotClaim, count);
  for (uint32_t i = 0; i < count; i++) {
    Family *family = family_of(slots, (Vreg)members[i]);
    if (family->claim) continue;
    family->claim = &claims[claim_count++];
    *family->claim = (SlotClaim){.first_rank = family->first_rank,
                                 .last_rank = family->last_rank,
                                 .type = moved_type(allocator, (Vreg)members[i])};
  }
  slot_sharing_grant(allocator->function, claims, claim_count, allocator->arena);
  VEC_FOR_EACH (vreg, &allocator->spilled)
    mir_vreg(allocator->function, *vreg)->slot = family_of(slots, *vreg)->claim->slot;
}

void slots_assign(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  if (!allocator->spilled.count) return;
  if (function->dag->frame.calls_returns_twice) { /* A second return reads slots whose values had seemed dead. */
    VEC_FOR_EACH (vreg, &allocator->spilled)
      mir_vreg(function, *vreg)->slot = slot_sharing_add(allocator->function, moved_type(allocator, *vreg));
    return;
  }
  Slots slots = {.allocator = allocator};
  VEC_FOR_EACH (vreg, &allocator->spilled) found_family(&slots, *vreg);
  for (uint32_t round = 0, first_family = 0; round < ROUNDS; round++) {
    bool has_joined = false;
    VEC_FOR_EACH (id, &function->order) has_joined |= join_phis(&slots, *id, first_family);
    if (!has_joined) break;
    first_family = slots.families.count;
    VEC_FOR_EACH (id, &function->order) separate_rivals(&slots, *id);
  }
  VEC_FOR_EACH (vreg, &allocator->spilled) {
    uint32_t rank = mir_block(function, allocator->values[*vreg].home)->rank;
    cover(family_of(&slots, *vreg), rank, rank);
  }
  VEC_FOR_EACH (id, &function->order) cover_block(&slots, *id);
  share_slots(&slots);
}
