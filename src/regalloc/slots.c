/* Gives each spilled value a slot.
 *
 * A spilled phi shares its slot with its spilled inputs, so that its edges need no copies. Such families are formed
 * optimistically; then a member that is live together with another is cast out, and the outcasts try again among
 * themselves. Last, families whose ranges of blocks do not overlap share slots.
 *
 * Cost  O(log blocks) for each value; linear in the phis, and in the blocks that define the members of such families.
 */
#include "regalloc/allocator.h"
#include "regalloc/slot_sharing.h"

enum { ROUNDS = 5 };

typedef struct Family {
  uint32_t parent; /* As in a union-find forest. */
  Vreg occupant;   /* While a block is scanned: the member that is live, if `stamp` is the latest. */
  uint32_t stamp;
  SlotClaim *claim;
} Family;

/* For a spilled value. */
typedef struct Member {
  uint32_t family;
  uint32_t stamp; /* The latest, if it is live into the block whose phis are at hand. */
} Member;

typedef struct Slots {
  Allocator *allocator;
  Member *members; /* As `spills`, and then one that stands for all other values. */
  VEC(Family) families;
  uint32_t stamp;
  bool *is_contested; /* By rank: the block defines a value that has just joined a family. */
} Slots;

static Member *member_of(const Slots *slots, Vreg vreg) {
  const Value *value = &slots->allocator->values[vreg];
  return &slots->members[value->is_spilled ? value->spill : slots->allocator->spills.count];
}

static uint32_t slot_size(const Allocator *allocator, Vreg vreg) {
  return type_size(mir_moved_type(allocator->function, vreg));
}

static void found_family(Slots *slots, Vreg vreg) {
  uint32_t index = member_of(slots, vreg)->family = slots->families.count;
  VEC_PUSH(slots->allocator->arena, &slots->families, (Family){.parent = index});
}

static Family *family_of(const Slots *slots, Vreg vreg) {
  Family *families = slots->families.items;
  uint32_t index = member_of(slots, vreg)->family;
  while (families[index].parent != index) index = families[index].parent = families[families[index].parent].parent;
  return &families[index];
}

static bool is_free_to_join(const Slots *slots, Vreg vreg, uint32_t first_family) {
  return slots->allocator->values[vreg].is_spilled && member_of(slots, vreg)->family >= first_family;
}

/* Among the families from `first_family` on. Returns whether any two were joined. */
static bool join_phis(Slots *slots, const BlockState *state, uint32_t first_family) {
  Allocator *allocator = slots->allocator;
  bool is_stamped = false, has_joined = false;
  for (uint32_t index = 0; index < state->phi_count; index++) {
    Vreg result = state->live[index].vreg;
    if (!is_free_to_join(slots, result, first_family)) continue;
    slots->stamp += !is_stamped;
    for (uint32_t i = state->phi_count; !is_stamped && i < state->live_count; i++)
      member_of(slots, state->live[i].vreg)->stamp = slots->stamp;
    is_stamped = true;
    const MirInst *phi = allocator->definitions[result];
    for (uint32_t i = 1; i < phi->operand_count; i++) {
      Vreg input = phi->operands[i].vreg;
      bool lives_on = member_of(slots, input)->stamp == slots->stamp;
      if (lives_on || !is_free_to_join(slots, input, first_family) ||
          slot_size(allocator, input) != slot_size(allocator, result))
        continue;
      family_of(slots, input)->parent = family_of(slots, result)->parent;
      slots->is_contested[allocator->values[input].home] = slots->is_contested[allocator->values[result].home] = true;
      has_joined = true;
    }
  }
  return has_joined;
}

static void start_life(Slots *slots, Vreg vreg) {
  if (!slots->allocator->values[vreg].is_spilled) return;
  Family *family = family_of(slots, vreg);
  if (family->stamp == slots->stamp && family->occupant) {
    found_family(slots, vreg);
    family = family_of(slots, vreg);
  }
  family->stamp = slots->stamp;
  family->occupant = vreg;
}

/* Two values interfere only if one is live where the other is defined, and definitions are met in dominance order,
 * so the values that are live into a block are in different families by the time it is reached. */
static void separate_rivals(Slots *slots, MirBlockId id) {
  Allocator *allocator = slots->allocator;
  const BlockState *state = &allocator->blocks[id];
  slots->stamp++;
  for (uint32_t i = state->live_count; i--;) start_life(slots, state->live[i].vreg);
  for (const MirInst *inst = state->body; inst; inst = inst->next) {
    const MirOperand *end = inst->operands + inst->operand_count;
    for (const MirOperand *use = inst->operands; use < end; use++)
      if (allocator->values[use->vreg].is_spilled && !mir_is_def(use) && use->is_last)
        family_of(slots, use->vreg)->occupant = 0;
    for (const MirOperand *def = inst->operands; def < end; def++)
      if (allocator->values[def->vreg].is_spilled && mir_is_def(def)) start_life(slots, def->vreg);
  }
}

static void form_families(Slots *slots) {
  const Allocator *allocator = slots->allocator;
  const IndexVec *order = &allocator->function->order;
  for (uint32_t round = 0, first_family = 0; round < ROUNDS; round++) {
    slots->is_contested = ARENA_ZEROED(allocator->arena, bool, order->count);
    bool has_joined = false;
    VEC_FOR_EACH (id, &allocator->joins) has_joined |= join_phis(slots, &allocator->blocks[*id], first_family);
    if (!has_joined) break;
    first_family = slots->families.count;
    for (uint32_t rank = 0; rank < order->count; rank++)
      if (slots->is_contested[rank]) separate_rivals(slots, order->items[rank]);
  }
}

/* The block that has a position. */
static const MirBlock *block_of(const Allocator *allocator, Position position) {
  const MirBlockId *order = allocator->function->order.items;
  uint32_t rank = 0;
  for (uint32_t count = allocator->function->order.count; count > 1; count -= count / 2)
    rank += (allocator->blocks[order[rank + count / 2 - 1]].end < position) * (count / 2);
  return block_at(allocator, rank);
}

static void cover(SlotClaim *claim, uint32_t rank) {
  claim->first_rank = MIN(claim->first_rank, rank);
  claim->last_rank = MAX(claim->last_rank, rank);
}

/* A phi is put in its slot on the edges, which count as their sources. */
static void cover_life(const Allocator *allocator, SlotClaim *claim, Vreg vreg) {
  const Value *value = &allocator->values[vreg];
  const MirBlock *home = block_at(allocator, (uint32_t)value->home);
  cover(claim, home->rank);
  if (value->end) cover(claim, slot_last_rank(allocator->function, home, block_of(allocator, value->end)));
  if (allocator->definitions[vreg]->opcode != MIR_PHI) return;
  VEC_FOR_EACH (from, &home->predecessors) cover(claim, mir_block(allocator->function, *from)->rank);
}

/* Each family claims a slot for the ranks of all its members. */
static void share_slots(Slots *slots) {
  Allocator *allocator = slots->allocator;
  SlotClaim *claims = ARENA_ARRAY(allocator->arena, SlotClaim, allocator->spills.count);
  uint32_t count = 0;
  VEC_FOR_EACH (spill, &allocator->spills) {
    Family *family = family_of(slots, spill->vreg);
    if (!family->claim) {
      family->claim = &claims[count++];
      *family->claim = (SlotClaim){.first_rank = UINT32_MAX, .type = mir_moved_type(allocator->function, spill->vreg)};
    }
    cover_life(allocator, family->claim, spill->vreg);
  }
  slot_sharing_grant(allocator->function, claims, count, allocator->arena);
  VEC_FOR_EACH (spill, &allocator->spills)
    mir_vreg(allocator->function, spill->vreg)->slot = family_of(slots, spill->vreg)->claim->slot;
}

void slots_assign(Allocator *allocator) {
  MirFunction *function = allocator->function;
  if (!allocator->spills.count) return;
  Slots slots = {.allocator = allocator,
                 .members = ARENA_ZEROED(allocator->arena, Member, allocator->spills.count + 1)};
  VEC_FOR_EACH (spill, &allocator->spills) found_family(&slots, spill->vreg);
  /* A second return from setjmp reads slots whose values had seemed dead. */
  if (!function->dag->frame.calls_returns_twice) form_families(&slots);

  share_slots(&slots);
}
