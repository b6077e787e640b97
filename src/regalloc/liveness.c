/* Liveness, and how soon each value is next used.
 *
 * Blocks are taken from the last to the first, and each block's live list is made from its successors' lists, so the
 * lists cost their own size and not blocks × values. Across blocks, "how soon" is an average: each way on counts by
 * its chance, so a use on a rare path seems far away, and so does one past the end of a loop.
 *
 * SSA form needs no fixed point (Boissinot and others 2011). A loop's blocks take one turn that cannot see past the
 * back edges. What is then live into a header is live throughout its loop, and a second turn carries that round.
 *
 * A constant has no definition and is live nowhere, except round a loop that uses it: that is what lets the
 * spiller make it once, before the loop, if there is a register to spare.
 *
 * Guarantees  Each block's `live`, the next uses, each value's `home`, and each operand's `is_last`.
 * Cost        Linear in the instructions and the live sets.
 */
#include "regalloc/allocator.h"

#define NO_USE UINT32_MAX

static const float LOOP_EXIT_DISCOUNT = 1.0F / 8, LEAST_HOISTED_SHARE = 0.2F;
enum { LARGEST_HOISTING_LOOP = 400 };

/* The values that the block at hand has met carry the allocator's stamp. Each has first its `worth` as the block ends,
 * and then in `note` its next use after the place that the walk has come back to. */
typedef struct Liveness {
  Allocator *allocator;
  Vreg *met;
  uint32_t met_count;
  uint32_t *first_edge; /* For each block, where its successors start in `departures`. */
  uint32_t *departures; /* For an edge to a block with phis, which of its predecessors this is. */
} Liveness;

/* Whether a value is new is anyone's guess, so this takes no branch. */
static inline ValueState *meet(Liveness *liveness, Vreg vreg, uint32_t note_if_new) {
  ValueState *value = &liveness->allocator->values[vreg];
  uint32_t stamp = liveness->allocator->stamp, is_new = value->stamp != stamp;
  liveness->met[liveness->met_count] = vreg;
  liveness->met_count += is_new;
  value->stamp = stamp;
  value->note = (value->note & (is_new - 1)) | (note_if_new & -is_new);
  return value;
}

/* ---- Across edges ---- */

static inline void add_worth(Liveness *liveness, Vreg vreg, float worth) { meet(liveness, vreg, 0)->worth += worth; }

/* What is live into a block, its phis aside. A constant stays in its own loop. */
static inline void add_live_ins(Liveness *liveness, const BlockState *state, float chance, bool with_constants) {
  for (const LiveIn *live = state->live + state->phi_count, *end = state->live + state->live_count; live < end; live++)
    if (with_constants || !is_constant(liveness->allocator, live->vreg))
      add_worth(liveness, live->vreg, chance * worth_at(live->next_use));
}

static void cross_edge(Liveness *liveness, MirBlockId id, uint32_t edge) {
  Allocator *allocator = liveness->allocator;
  const MirFunction *function = allocator->function;
  const MirBlock *block = mir_block(function, id);
  MirBlockId to = block->successors.items[edge];
  const MirBlock *successor = mir_block(function, to);
  const BlockState *next = &allocator->blocks[to];
  float chance = block->chances[edge];
  if (successor->loop == block->loop) {
    add_live_ins(liveness, next, chance, true);
  } else {
    if (successor->loop_depth < block->loop_depth) chance *= LOOP_EXIT_DISCOUNT;
    add_live_ins(liveness, next, chance, false);
    /* Only the header of a loop that is entered from the side is sure to know what is live throughout it. */
    MirBlockId header = mir_entered_loop(function, block, successor);
    if (UNLIKELY(header != MIR_NO_BLOCK && header != to)) add_live_ins(liveness, &allocator->blocks[header], 0, false);
  }
  uint32_t index = 0;
  for (const MirInst *phi = successor->first; phi->opcode == MIR_PHI; phi = phi->next, index++) {
    Vreg input = phi->operands[1 + liveness->departures[liveness->first_edge[id] + edge]].vreg;
    if (!is_constant(allocator, input))
      add_worth(liveness, input, next->live ? chance * worth_at(next->live[index].next_use) : 0);
  }
}

static void find_departures(Liveness *liveness) {
  const MirFunction *function = liveness->allocator->function;
  uint32_t count = 0;
  liveness->first_edge = ARENA_ARRAY(liveness->allocator->arena, uint32_t, function->blocks.count);
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    liveness->first_edge[id] = count;
    count += mir_block(function, id)->successors.count;
  }
  liveness->departures = ARENA_ARRAY(liveness->allocator->arena, uint32_t, count);
  VEC_FOR_EACH (block, &function->blocks)
    for (uint32_t i = 0; is_join(block) && i < block->predecessors.count; i++)
      liveness->departures[liveness->first_edge[block->predecessors.items[i]] + block->arrivals[i]] = i;
}

/* ---- Within a block ---- */

/* What a site only records is no better served from a register. A constant is made in a fixed one, and need not live.
 */
static void note_use(Allocator *allocator, const MirInst *inst, const MirOperand *use, Position position) {
  if (use->constraint == MIR_IN_FIXED && is_constant(allocator, use->vreg)) return;
  bool is_recorded = use->constraint == MIR_ANYWHERE && (inst->opcode == MIR_CALL || inst->opcode == MIR_KEEP_ALIVE);
  Position *next = &allocator->values[use->vreg].note;
  *next = is_recorded ? MIN(*next, BLOCK_END + FAR_AWAY) : position;
}

/* Corrects what mark_uses has done for an instruction that is not plain, or that only keeps a value alive. */
static void mark_special_uses(Allocator *allocator, MirInst *inst, const Position *next_uses, Position position,
                              MirBlockId id) {
  MirOperand *end = inst->operands + inst->operand_count;
  bool has_lasting_use = false;
  for (MirOperand *operand = inst->operands; operand < end; operand++, next_uses++) {
    ValueState *value = &allocator->values[operand->vreg];
    value->note = mir_is_def(operand) ? NO_USE : *next_uses;
    has_lasting_use |= operand->role == MIR_LASTING_USE;
    if (mir_is_def(operand)) value->home = id;
    if (operand->constraint == MIR_TIED && inst->operands[operand->partner].constraint == MIR_IN_FIXED) {
      operand->constraint = MIR_IN_FIXED;
      operand->reg = inst->operands[operand->partner].reg;
    }
  }
  if (UNLIKELY(has_lasting_use)) { /* It outlives a plain use of the same value. */
    for (const MirOperand *use = inst->operands; use < end; use++)
      if (use->role == MIR_LASTING_USE) note_use(allocator, inst, use, position);
    for (MirOperand *use = inst->operands; use < end; use++)
      if (use->role == MIR_USE) use->is_last = allocator->values[use->vreg].note == NO_USE;
  }
  for (const MirOperand *use = inst->operands; use < end; use++)
    if (use->role == MIR_USE) note_use(allocator, inst, use, position);
}

static void mark_uses(Liveness *liveness, MirInst *inst, Position position, MirBlockId id) {
  Allocator *allocator = liveness->allocator;
  uint32_t count = inst->operand_count;
  VEC_RESERVE(allocator->arena, &allocator->next_uses, count);
  Position *next_uses = allocator->next_uses.items + allocator->next_uses.count;
  allocator->next_uses.count += count;

  MirOperand *operands = inst->operands;
  bool has_result = count && operands->role == MIR_DEF, is_call = mir_is_call(inst), is_special = is_call;
  for (uint32_t i = 0; i < count; i++) {
    ValueState *value = meet(liveness, operands[i].vreg, NO_USE);
    Position next = value->note;
    for (uint32_t same = 0; UNLIKELY(next == position); same++) /* The instruction reads the value twice. */
      if (operands[same].vreg == operands[i].vreg) next = next_uses[same];
    next_uses[i] = next;
    operands[i].is_last = next == NO_USE;
    value->note = is_call ? next : position; /* A call may have thousands of operands, and is corrected below. */
    is_special |= (operands[i].constraint == MIR_IN_FIXED) | ((operands[i].role != MIR_USE) & (i >= has_result));
  }
  if (!is_special) inst->flags |= MIR_IS_PLAIN;
  if (is_special || inst->opcode == MIR_KEEP_ALIVE) {
    mark_special_uses(allocator, inst, next_uses, position, id);
  } else if (has_result) {
    allocator->values[operands->vreg].note = NO_USE;
    allocator->values[operands->vreg].home = id;
  }
}

static bool hoists_constants(const MirFunction *function, const MirBlock *block) {
  if (block->loop == MIR_NO_BLOCK || !function->dag->optimizes) return false;
  const MirBlock *header = mir_block(function, block->loop);
  return block->frequency >= LEAST_HOISTED_SHARE * header->frequency &&
         header->loop_end - header->rank <= LARGEST_HOISTING_LOOP;
}

/* The first `live_out_count` values that were met are live as the block ends. */
static void list_live_ins(Liveness *liveness, MirBlockId id, uint32_t live_out_count) {
  Allocator *allocator = liveness->allocator;
  const MirBlock *block = mir_block(allocator->function, id);
  BlockState *state = &allocator->blocks[id];
  state->phi_count = 0;
  for (MirInst *phi = block->first; phi->opcode == MIR_PHI; phi = phi->next, state->phi_count++)
    meet(liveness, phi->operands->vreg, NO_USE)->home = id;
  LiveIn *live = state->live = ARENA_ARRAY(allocator->arena, LiveIn, liveness->met_count + 1);
  for (MirInst *phi = block->first; phi->opcode == MIR_PHI; phi = phi->next) {
    Position *next = &allocator->values[phi->operands->vreg].note;
    phi->operands->is_last = *next == NO_USE;
    *live++ = (LiveIn){phi->operands->vreg, MIN(*next, BLOCK_END + FAR_AWAY) - state->start};
    *next = NO_USE;
  }
  allocator->values[0].note = NO_USE;
  uint32_t lasting_constants = hoists_constants(allocator->function, block) ? UINT32_MAX : live_out_count;
  for (uint32_t i = 0, count = liveness->met_count; i < count; i++) {
    Vreg vreg = liveness->met[i];
    Position next = allocator->values[vreg].note;
    *live = (LiveIn){vreg, next - state->start};
    live += (next != NO_USE) & ((i < lasting_constants) | !is_constant(allocator, vreg));
  }
  state->live_count = (uint32_t)(live - state->live);
}

static void take_turn(Liveness *liveness, MirBlockId id) {
  Allocator *allocator = liveness->allocator;
  const MirBlock *block = mir_block(allocator->function, id);
  allocator->stamp++;
  liveness->met_count = 0;
  for (uint32_t edge = 0; edge < block->successors.count; edge++) cross_edge(liveness, id, edge);
  uint32_t live_out_count = liveness->met_count;
  for (uint32_t i = 0; i < live_out_count; i++) {
    ValueState *value = &allocator->values[liveness->met[i]];
    value->note = BLOCK_END + distance_for(value->worth);
  }

  Position position = BLOCK_END;
  for (MirInst *inst = block->last; inst && inst->opcode != MIR_PHI; inst = inst->previous)
    mark_uses(liveness, inst, position -= length_of(inst), id);
  allocator->blocks[id].start = position;
  allocator->blocks[id].next_uses_end = allocator->next_uses.count;
  list_live_ins(liveness, id, live_out_count);
}

/* ---- Loops ---- */

/* Adds to what is live into a header all that is live throughout the loop around its own. */
static void inherit(Allocator *allocator, BlockState *inner, const BlockState *outer) {
  stamp_live_ins(allocator, inner);
  LiveIn *live = ARENA_ARRAY(allocator->arena, LiveIn, inner->live_count + outer->live_count);
  inner->live = memcpy(live, inner->live, inner->live_count * sizeof *live);
  for (uint32_t i = outer->phi_count; i < outer->live_count; i++) {
    Vreg vreg = outer->live[i].vreg;
    if (allocator->values[vreg].stamp != allocator->stamp && !is_constant(allocator, vreg))
      live[inner->live_count++] = (LiveIn){vreg, FAR_AWAY};
  }
}

static void solve_loop(Liveness *liveness, const MirBlock *outermost) {
  Allocator *allocator = liveness->allocator;
  const MirFunction *function = allocator->function;
  const MirBlockId *order = function->order.items;
  for (uint32_t rank = outermost->rank + 1; rank < outermost->loop_end; rank++)
    if (mir_block(function, order[rank])->loop_end)
      inherit(allocator, &allocator->blocks[order[rank]], &allocator->blocks[function->flow.parent_loop[order[rank]]]);
  uint32_t after = outermost->loop_end;
  allocator->next_uses.count = after < function->order.count ? allocator->blocks[order[after]].next_uses_end : 0;
  for (uint32_t rank = after; rank-- > outermost->rank;) take_turn(liveness, order[rank]);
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
  Liveness liveness = {.allocator = allocator, .met = ARENA_ARRAY(allocator->arena, Vreg, function->vregs.count + 1)};
  VEC_RESERVE(allocator->arena, &allocator->next_uses, 2 * function->vregs.count);
  find_departures(&liveness);
  for (uint32_t rank = function->order.count; rank--;) {
    const MirBlock *block = mir_block(function, function->order.items[rank]);
    take_turn(&liveness, function->order.items[rank]);
    if (block->loop_end && block->loop_depth == 1) solve_loop(&liveness, block);
  }
  if (allocator->blocks[0].live_count)
    trap_bug(allocator->arena->trap, "v%u is used where its definition may not have run",
             allocator->blocks[0].live->vreg);
  if (function->has_statepoints) list_live_references(allocator);
}
