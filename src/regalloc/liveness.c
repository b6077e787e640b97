/* Liveness, and how soon each value is next used.
 *
 * Live sets are lists, found by walking up from each use to the definition, so they cost their own size and not
 * blocks × values. Across blocks, "how soon" is an average: each way on counts by its chance, so a use on a rare
 * path seems far away, and so does one past the end of a loop.
 *
 * A constant has no definition and is live nowhere, except round a loop that uses it: that is what lets the
 * spiller make it once, before the loop, if there is a register to spare.
 *
 * Guarantees  Each block's `live` and `next_uses`, each value's `home`, and each operand's `is_last`.
 * Cost        Linear in the instructions and the live sets.
 */
#include "regalloc/allocator.h"

#define NO_USE UINT32_MAX

static const float LOOP_EXIT_DISCOUNT = 1.0F / 8, LEAST_HOISTED_SHARE = 0.2F;
enum { LARGEST_HOISTING_LOOP = 400 };

/* A block that a value is live into. */
typedef struct Exposure {
  Vreg vreg;
  MirBlockId block;
  Position first_use;
  uint32_t next; /* The same value's exposure before this one, or 0. */
} Exposure;

typedef struct Liveness {
  Allocator *allocator;
  VEC(Exposure) exposures;
  uint32_t *latest;    /* For each value, its last exposure, or 0. */
  IndexVec exposed;    /* The values that have one. */
  uint32_t *first_phi; /* For each block, the exposure of its first phi. */

  /* Of the block at hand: what a register is worth to each value as it ends. It is live then if the stamp matches. */
  struct Outlook {
    uint32_t stamp;
    float worth;
  } * outlook;
} Liveness;

/* Whether a use is better served from a register. What a site only records is not. */
static bool wants_register(const MirInst *inst, const MirOperand *use) {
  return use->constraint != MIR_ANYWHERE || (inst->opcode != MIR_CALL && inst->opcode != MIR_KEEP_ALIVE);
}

static void expose(Liveness *liveness, Vreg vreg, MirBlockId block, Position use) {
  Arena *arena = liveness->allocator->arena;
  uint32_t latest = liveness->latest[vreg];
  Exposure *exposure = &liveness->exposures.items[latest];
  if (latest && exposure->block == block) {
    exposure->first_use = MIN(exposure->first_use, use);
    return;
  }
  if (!latest) VEC_PUSH(arena, &liveness->exposed, vreg);
  liveness->latest[vreg] = liveness->exposures.count;
  VEC_PUSH(arena, &liveness->exposures, (Exposure){vreg, block, use, latest});
}

static bool hoists_constants(const MirFunction *function, const MirBlock *block) {
  if (block->loop == MIR_NO_BLOCK || !function->dag->optimizes) return false;
  const MirBlock *header = mir_block(function, block->loop);
  return block->frequency >= LEAST_HOISTED_SHARE * header->frequency &&
         header->loop_end - header->rank <= LARGEST_HOISTING_LOOP;
}

static void scan_block(Liveness *liveness, MirBlockId id) {
  Allocator *allocator = liveness->allocator;
  const MirBlock *block = mir_block(allocator->function, id);
  BlockState *state = &allocator->blocks[id];
  bool hoists = hoists_constants(allocator->function, block);
  MirInst *inst = block->first;
  liveness->first_phi[id] = liveness->exposures.count;
  for (; inst->opcode == MIR_PHI; inst = inst->next, state->phi_count++)
    expose(liveness, inst->operands[0].vreg, id, NO_USE);

  Position position = 0;
  for (; inst; position += length_of(inst), inst = inst->next) {
    state->operand_count += inst->operand_count;
    bool is_plain = !mir_is_call(inst);
    for (MirOperand *operand = inst->operands, *end = operand + inst->operand_count; operand < end; operand++) {
      Vreg vreg = operand->vreg;
      if (operand->constraint == MIR_IN_FIXED ||
          (operand->role != MIR_USE && (operand->role != MIR_DEF || operand != inst->operands)))
        is_plain = false;
      if (mir_is_def(operand)) {
        allocator->values[vreg].home = id;
        if (operand->constraint == MIR_TIED && inst->operands[operand->partner].constraint == MIR_IN_FIXED)
          *operand = mir_def_fixed(vreg, inst->operands[operand->partner].reg);
      } else if (allocator->values[vreg].home != id && vreg) {
        if (!is_constant(allocator, vreg) || (hoists && operand->constraint != MIR_IN_FIXED))
          expose(liveness, vreg, id, wants_register(inst, operand) ? position : NO_USE);
      }
    }
    if (is_plain) inst->flags |= MIR_IS_PLAIN;
  }
  state->length = position;
  for (inst = block->first; inst->opcode == MIR_PHI; inst = inst->next)
    allocator->values[inst->operands[0].vreg].home = id;
}

static void expose_phi_inputs(Liveness *liveness, const MirBlock *block) {
  Allocator *allocator = liveness->allocator;
  for (const MirInst *phi = block->first; phi->opcode == MIR_PHI; phi = phi->next)
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
      Vreg input = phi->operands[1 + i].vreg;
      MirBlockId from = block->predecessors.items[i];
      if (!is_constant(allocator, input) && allocator->values[input].home != from)
        expose(liveness, input, from, NO_USE);
    }
}

/* Adds an exposure for every other block between the value's uses and its definition. `seen` has, for each block,
 * the last exposure there; those that say nothing new are marked with no block. */
static void walk_up(Liveness *liveness, Vreg vreg, uint32_t *seen, IndexVec *stack) {
  Allocator *allocator = liveness->allocator;
  const MirFunction *function = allocator->function;
  MirBlockId home = allocator->values[vreg].home;
  bool is_hoisted = is_constant(allocator, vreg);
  if (!is_hoisted && home == MIR_NO_BLOCK) trap_bug(allocator->arena->trap, "v%u is used but never defined", vreg);
  for (uint32_t index = liveness->latest[vreg]; index; index = liveness->exposures.items[index].next) {
    Exposure *exposure = &liveness->exposures.items[index];
    MirBlockId block = exposure->block;
    Exposure *known = &liveness->exposures.items[seen[block]];
    if (known->vreg == vreg) known->first_use = MIN(known->first_use, exposure->first_use);
    if (known->vreg == vreg || block == home) {
      exposure->block = MIR_NO_BLOCK;
      continue;
    }
    seen[block] = index;
    stack->items[stack->count++] = block;
  }
  while (stack->count) {
    MirBlockId id = VEC_POP(stack);
    const MirBlock *block = mir_block(function, id);
    if (!id) trap_bug(allocator->arena->trap, "v%u is used where its definition may not have run", vreg);
    allocator->blocks[id].live_count++;
    VEC_FOR_EACH (from, &block->predecessors) {
      if (*from == home || liveness->exposures.items[seen[*from]].vreg == vreg) continue;
      if (is_hoisted && mir_block(function, *from)->loop != block->loop) continue;
      seen[*from] = liveness->exposures.count;
      VEC_PUSH(allocator->arena, &liveness->exposures, (Exposure){vreg, *from, NO_USE, 0});
      stack->items[stack->count++] = *from;
    }
  }
}

static void add_live_in(BlockState *state, const Exposure *exposure) {
  state->live[state->live_count++] = (LiveIn){exposure->vreg, MIN(exposure->first_use, state->length + FAR_AWAY)};
}

static void find_live_sets(Liveness *liveness) {
  Allocator *allocator = liveness->allocator;
  uint32_t block_count = allocator->function->blocks.count;
  uint32_t *seen = ARENA_ZEROED(allocator->arena, uint32_t, block_count);
  IndexVec stack = {.items = ARENA_ARRAY(allocator->arena, uint32_t, block_count)};
  VEC_FOR_EACH (vreg, &liveness->exposed) walk_up(liveness, *vreg, seen, &stack);

  for (MirBlockId id = 0; id < block_count; id++) {
    BlockState *state = &allocator->blocks[id];
    state->live = ARENA_ARRAY(allocator->arena, LiveIn, state->phi_count + state->live_count);
    state->live_count = 0;
    for (uint32_t i = 0; i < state->phi_count; i++)
      add_live_in(state, &liveness->exposures.items[liveness->first_phi[id] + i]);
  }
  VEC_FOR_EACH (exposure, &liveness->exposures)
    if (exposure->block != MIR_NO_BLOCK) add_live_in(&allocator->blocks[exposure->block], exposure);
}

static void add_worth(Liveness *liveness, Vreg vreg, float worth) {
  struct Outlook *outlook = &liveness->outlook[vreg];
  outlook->worth = outlook->stamp == liveness->allocator->stamp ? outlook->worth + worth : worth;
  outlook->stamp = liveness->allocator->stamp;
}

/* `departures` says, for each successor, which of its predecessors the block is. */
static void look_ahead(Liveness *liveness, MirBlockId id, const uint32_t *departures) {
  Allocator *allocator = liveness->allocator;
  const MirFunction *function = allocator->function;
  const MirBlock *block = mir_block(function, id);
  allocator->stamp++;
  for (uint32_t i = 0; i < block->successors.count; i++) {
    const MirBlock *successor = mir_block(function, block->successors.items[i]);
    const BlockState *next = &allocator->blocks[block->successors.items[i]];
    float chance = block->chances[i] * (successor->loop_depth < block->loop_depth ? LOOP_EXIT_DISCOUNT : 1);
    const LiveIn *live = next->live, *end = live + next->live_count;
    for (const MirInst *phi = successor->first; phi->opcode == MIR_PHI; phi = phi->next, live++) {
      Vreg input = phi->operands[1 + departures[i]].vreg;
      if (!is_constant(allocator, input)) add_worth(liveness, input, chance * worth_at(live->next_use));
    }
    for (; live < end; live++) add_worth(liveness, live->vreg, chance * worth_at(live->next_use));
  }
  BlockState *state = &allocator->blocks[id];
  for (LiveIn *live = state->live, *end = live + state->live_count; live < end; live++) {
    const struct Outlook *outlook = &liveness->outlook[live->vreg];
    if (live->next_use >= state->length && outlook->stamp == allocator->stamp)
      live->next_use = state->length + distance_for(outlook->worth);
  }
}

/* The value's next use after the instructions scanned so far, which a scan from the end keeps in `note`. */
static inline Position *next_use_of(Liveness *liveness, Vreg vreg, Position length) {
  ValueState *value = &liveness->allocator->values[vreg];
  uint32_t stamp = liveness->allocator->stamp;
  if (value->stamp != stamp) {
    const struct Outlook *outlook = &liveness->outlook[vreg];
    value->stamp = stamp;
    value->note = outlook->stamp == stamp ? length + distance_for(outlook->worth) : NO_USE;
  }
  return &value->note;
}

static void note_use(Liveness *liveness, const MirInst *inst, const MirOperand *use, Position position,
                     Position length) {
  Position *next = &liveness->allocator->values[use->vreg].note;
  *next = wants_register(inst, use) ? position : MIN(*next, length + FAR_AWAY);
}

/* A value that the instruction reads twice has the same next use both times. */
static void mark_plain_uses(Liveness *liveness, MirInst *inst, Position *next_uses, Position position,
                            Position length) {
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    MirOperand *operand = &inst->operands[i];
    Position *note = next_use_of(liveness, operand->vreg, length), next = *note;
    for (uint32_t same = 0; UNLIKELY(next == position); same++)
      if (inst->operands[same].vreg == operand->vreg) next = next_uses[same];
    next_uses[i] = next;
    operand->is_last = next == NO_USE;
    *note = position;
  }
}

static void mark_uses(Liveness *liveness, MirBlockId id) {
  const MirBlock *block = mir_block(liveness->allocator->function, id);
  BlockState *state = &liveness->allocator->blocks[id];
  Position length = state->length, position = length;
  state->next_uses = ARENA_ARRAY(liveness->allocator->arena, Position, state->operand_count);
  Position *next_uses = state->next_uses + state->operand_count;
  MirInst *inst = block->last;
  for (; inst && inst->opcode != MIR_PHI; inst = inst->previous) {
    position -= length_of(inst);
    next_uses -= inst->operand_count;
    if (LIKELY(inst->flags & MIR_IS_PLAIN) && inst->opcode != MIR_KEEP_ALIVE) {
      mark_plain_uses(liveness, inst, next_uses, position, length);
      continue;
    }
    bool has_lasting_use = false;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      MirOperand *operand = &inst->operands[i];
      next_uses[i] = *next_use_of(liveness, operand->vreg, length);
      operand->is_last = next_uses[i] == NO_USE;
      has_lasting_use |= operand->role == MIR_LASTING_USE;
    }
    if (UNLIKELY(has_lasting_use)) { /* It outlives a plain use of the same value. */
      for (uint32_t i = 0; i < inst->operand_count; i++)
        if (inst->operands[i].role == MIR_LASTING_USE) note_use(liveness, inst, &inst->operands[i], position, length);
      for (uint32_t i = 0; i < inst->operand_count; i++)
        if (inst->operands[i].role == MIR_USE)
          inst->operands[i].is_last = liveness->allocator->values[inst->operands[i].vreg].note == NO_USE;
    }
    for (uint32_t i = 0; i < inst->operand_count; i++)
      if (inst->operands[i].role == MIR_USE) note_use(liveness, inst, &inst->operands[i], position, length);
  }
  for (; inst; inst = inst->previous)
    inst->operands[0].is_last = *next_use_of(liveness, inst->operands[0].vreg, length) == NO_USE;
}

static uint32_t **find_departures(const Allocator *allocator) {
  const MirFunction *function = allocator->function;
  uint32_t **departures = ARENA_ARRAY(allocator->arena, uint32_t *, function->blocks.count);
  for (MirBlockId id = 0; id < function->blocks.count; id++)
    departures[id] = ARENA_ARRAY(allocator->arena, uint32_t, mir_block(function, id)->successors.count);
  VEC_FOR_EACH (block, &function->blocks)
    for (uint32_t i = 0; i < block->predecessors.count; i++)
      departures[block->predecessors.items[i]][block->arrivals[i]] = i;
  return departures;
}

static void list_live_references(Allocator *allocator) {
  MirFunction *function = allocator->function;
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    const BlockState *state = &allocator->blocks[id];
    IndexVec *references = &mir_block(function, id)->live_references;
    VEC_RESERVE(function->arena, references, state->live_count - state->phi_count);
    for (uint32_t i = state->phi_count; i < state->live_count; i++)
      if (is_reference(allocator, state->live[i].vreg)) references->items[references->count++] = state->live[i].vreg;
  }
}

void liveness_find(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  Arena *arena = allocator->arena;
  Liveness liveness = {.allocator = allocator,
                       .latest = ARENA_ZEROED(arena, uint32_t, function->vregs.count),
                       .outlook = ARENA_ZEROED(arena, struct Outlook, function->vregs.count),
                       .first_phi = ARENA_ARRAY(arena, uint32_t, function->blocks.count)};
  VEC_RESERVE(arena, &liveness.exposures, 8 * function->blocks.count);
  VEC_PUSH(arena, &liveness.exposures, (Exposure){.block = MIR_NO_BLOCK});
  VEC_FOR_EACH (id, &function->order) scan_block(&liveness, *id);
  VEC_FOR_EACH (block, &function->blocks) expose_phi_inputs(&liveness, block);
  find_live_sets(&liveness);
  if (function->has_statepoints) list_live_references(allocator);

  /* A loop's blocks take two turns, since the first cannot see past its back edges. */
  uint32_t **departures = find_departures(allocator);
  for (uint32_t rank = function->order.count; rank--;) {
    MirBlockId id = function->order.items[rank];
    const MirBlock *block = mir_block(function, id);
    look_ahead(&liveness, id, departures[id]);
    if (block->loop == MIR_NO_BLOCK) mark_uses(&liveness, id);
    if (!block->loop_end || block->loop_depth > 1) continue;
    for (uint32_t inner = block->loop_end; inner-- > rank;) {
      id = function->order.items[inner];
      look_ahead(&liveness, id, departures[id]);
      mark_uses(&liveness, id);
    }
  }
}
