/* Gives each spilled value a slot.
 *
 * A phi that is born in memory shares its slot with its spilled inputs, so that its edges need no copies, except
 * for those that are live at the same time as another of the family. Then families whose ranges of blocks do not
 * overlap share slots, which keeps frames small.
 *
 * Cost  Linear in the live sets, and in the instructions if there are such phis.
 */
#include "regalloc/allocator.h"
#include "support/sort.h"

typedef struct Family {
  uint32_t parent; /* As in a union-find forest. */
  Vreg occupant;   /* While a block is scanned: the member that is live, if `block` is that one. */
  MirBlockId block;
  uint32_t first_rank, last_rank;
  SlotId slot;
} Family;

/* A spilled value's `note` is its family. The second half of `families` is for those that must leave theirs. */
typedef struct Slots {
  Allocator *allocator;
  Family *families;
  uint32_t count;
} Slots;

SlotId slots_add(Allocator *allocator, uint32_t size) {
  Dag *dag = allocator->function->dag;
  VEC_PUSH(dag->arena, &dag->slots, (Slot){.size = size, .alignment = MIN(size, dag->target->stack_alignment)});
  return dag->slots.count - 1;
}

static uint32_t slot_size(const Allocator *allocator, Vreg vreg) { return type_size(moved_type(allocator, vreg)); }

static void found_family(Slots *slots, Vreg vreg) {
  slots->families[slots->count] = (Family){.parent = slots->count, .block = MIR_NO_BLOCK, .first_rank = UINT32_MAX};
  slots->allocator->values[vreg].note = slots->count++;
}

static Family *family_of(const Slots *slots, Vreg vreg) {
  Family *families = slots->families;
  uint32_t index = slots->allocator->values[vreg].note;
  while (families[index].parent != index) index = families[index].parent = families[families[index].parent].parent;
  return &families[index];
}

static void join_phis(Slots *slots, const MirBlock *block) {
  const Allocator *allocator = slots->allocator;
  for (const MirInst *phi = block->first; phi->opcode == MIR_PHI; phi = phi->next) {
    Vreg result = phi->operands[0].vreg;
    for (uint32_t i = 1; allocator->values[result].is_memory_phi && i < phi->operand_count; i++) {
      Vreg input = phi->operands[i].vreg;
      if (allocator->values[input].is_spilled && slot_size(allocator, input) == slot_size(allocator, result))
        family_of(slots, input)->parent = family_of(slots, result)->parent;
    }
  }
}

static void start_life(Slots *slots, Vreg vreg, MirBlockId block) {
  if (!slots->allocator->values[vreg].is_spilled) return;
  Family *family = family_of(slots, vreg);
  if (family->block == block && family->occupant) {
    found_family(slots, vreg);
    family = family_of(slots, vreg);
  }
  family->block = block;
  family->occupant = vreg;
}

/* Two values interfere only if one is live where the other is defined, and definitions are met in dominance order,
 * so the values that are live into a block are in different families by the time it is reached. */
static void separate_rivals(Slots *slots, MirBlockId id) {
  const Allocator *allocator = slots->allocator;
  const BlockState *state = &allocator->blocks[id];
  for (uint32_t i = state->live_count; i--;) start_life(slots, state->live[i].vreg, id);
  for (const MirInst *inst = first_after_phis(mir_block(allocator->function, id)); inst; inst = inst->next) {
    const MirOperand *end = inst->operands + inst->operand_count;
    for (const MirOperand *use = inst->operands; use < end; use++)
      if (!mir_is_def(use) && use->is_last && allocator->values[use->vreg].is_spilled)
        family_of(slots, use->vreg)->occupant = 0;
    for (const MirOperand *def = inst->operands; def < end; def++)
      if (mir_is_def(def)) start_life(slots, def->vreg, id);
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

/* A linear scan over the families' ranges, with a list of free slots for each size. */
static void share_slots(Slots *slots) {
  Allocator *allocator = slots->allocator;
  uint32_t count = allocator->spilled.count, ended = 0;
  uint64_t *starts = ARENA_ARRAY(allocator->arena, uint64_t, count),
           *ends = ARENA_ARRAY(allocator->arena, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    Vreg vreg = allocator->spilled.items[i];
    starts[i] = sort_word(family_of(slots, vreg)->first_rank, vreg);
    ends[i] = sort_word(family_of(slots, vreg)->last_rank, vreg);
  }
  sort_words(allocator->arena, starts, count);
  sort_words(allocator->arena, ends, count);

  IndexVec free_slots[8] = {0}; /* By the logarithm of their size. */
  for (uint32_t i = 0; i < count; i++) {
    for (; ends[ended] >> 32 < starts[i] >> 32; ended++) {
      Vreg finished = (Vreg)ends[ended];
      Family *family = family_of(slots, finished);
      if (family->slot)
        VEC_PUSH(allocator->arena, &free_slots[lowest_bit(slot_size(allocator, finished))], family->slot);
      family->slot = 0;
    }
    Vreg vreg = (Vreg)starts[i];
    Family *family = family_of(slots, vreg);
    IndexVec *available = &free_slots[lowest_bit(slot_size(allocator, vreg))];
    if (!family->slot)
      family->slot = available->count ? VEC_POP(available) : slots_add(allocator, slot_size(allocator, vreg));
    mir_vreg(allocator->function, vreg)->slot = family->slot;
  }
}

void slots_assign(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  if (!allocator->spilled.count) return;
  if (function->dag->frame.calls_returns_twice) { /* A second return reads slots whose values had seemed dead. */
    VEC_FOR_EACH (vreg, &allocator->spilled)
      mir_vreg(function, *vreg)->slot = slots_add(allocator, slot_size(allocator, *vreg));
    return;
  }
  Slots slots = {allocator, ARENA_ARRAY(allocator->arena, Family, 2 * (uint64_t)allocator->spilled.count), 0};
  VEC_FOR_EACH (vreg, &allocator->spilled) found_family(&slots, *vreg);
  if (allocator->has_memory_phis) {
    VEC_FOR_EACH (block, &function->blocks) join_phis(&slots, block);
    VEC_FOR_EACH (id, &function->order) separate_rivals(&slots, *id);
  }
  VEC_FOR_EACH (vreg, &allocator->spilled) {
    uint32_t rank = mir_block(function, allocator->values[*vreg].home)->rank;
    cover(family_of(&slots, *vreg), rank, rank);
  }
  VEC_FOR_EACH (id, &function->order) cover_block(&slots, *id);
  share_slots(&slots);
}
