/* Liveness, how soon each value is next used, and what the instructions ask of its register.
 *
 * Blocks are taken from the last to the first, and each block's live list is made from its successors' lists, so the
 * lists cost their own size and not blocks × values. Across blocks, "how soon" is an average: each way on counts by
 * its chance, so a use on a rare path seems far away, and so does one past the end of a loop.
 *
 * SSA form needs no fixed point (Boissinot and others 2011). A loop's blocks take one turn that cannot see past the
 * back edges. What is then live into a header is live throughout its loop, and a second turn, over the lists alone,
 * carries that round. No use in a loop is the last of a value from outside it, so the first turn knows the last uses.
 *
 * A constant has no definition and is live nowhere, except round a loop that uses it: that is what lets it be made
 * once, before the loop, if there is a register to spare.
 *
 * Guarantees  Each block's `live`, each value's `home` and web, and `is_last` on one of the operands that end a life.
 * Cost        Linear in the instructions and the live sets.
 */
#include "regalloc/allocator.h"

static const float LOOP_EXIT_DISCOUNT = 1.0F / 8, LEAST_HOISTED_SHARE = 0.2F, LEAST_WORTH = 1e-12F;
enum { LARGEST_HOISTING_LOOP = 400 };

/* How many hazards of each kind there are, from the end of a block back to some point. */
typedef struct HazardCounts {
  uint32_t calls, leaf_calls, fixed;
} HazardCounts;

typedef struct Scan {
  Allocator *allocator;
  Value *values;
  const MirBlock *block;
  uint32_t step;
  Home least_mortal, most_mortal; /* The homes of the values whose lives can end in the block. */
  VEC(HazardCounts) counts;       /* After each hazard, and first after none. */
  uint32_t hazards;
  RegisterSet fixed;
} Scan;

/* ---- Across edges ---- */

static inline void add_worth(Allocator *allocator, Vreg vreg, Value *value, float worth) {
  meet(allocator, vreg, value, 0);
  value->use = 1;
  value->worth += worth;
}

/* What is live into a block, its phis aside. A constant stays in its own loop. */
static inline void add_live_ins(Allocator *allocator, const BlockState *state, float chance, bool with_constants) {
  Value *values = allocator->values;
  for (const Live *live = state->live + state->phi_count, *end = state->live + state->live_count; live < end; live++)
    if (with_constants || !is_constant(&values[live->vreg]))
      add_worth(allocator, live->vreg, &values[live->vreg], chance * live->worth);
}

static void add_phi_inputs(Allocator *allocator, const MirBlock *from, MirBlockId to, uint32_t arrival, float chance) {
  const Live *results = allocator->blocks[to].live;
  uint32_t index = 0;
  for (const MirInst *phi = mir_block(allocator->function, to)->first; phi->opcode == MIR_PHI;
       phi = phi->next, index++) {
    Vreg input = phi->operands[1 + arrival].vreg;
    Value *value = &allocator->values[input];
    if (is_constant(value)) continue;
    add_worth(allocator, input, value, results ? chance * results[index].worth : 0);
    value->first_wish = MIN(value->first_wish, allocator->wish_count);
    Web *web = web_for(allocator, value);
    web->edges_end = MAX(web->edges_end, from->rank + 1);
  }
}

void liveness_meet_live_outs(Allocator *allocator, MirBlockId id) {
  const MirFunction *function = allocator->function;
  const MirBlock *block = mir_block(function, id);
  allocator->met_count = 0;
  for (uint32_t edge = 0; edge < block->successors.count; edge++) {
    MirBlockId to = block->successors.items[edge];
    const MirBlock *successor = mir_block(function, to);
    float chance = block->chances[edge];
    if (successor->loop == block->loop) {
      add_live_ins(allocator, &allocator->blocks[to], chance, true);
    } else {
      if (successor->loop_depth < block->loop_depth) chance *= LOOP_EXIT_DISCOUNT;
      add_live_ins(allocator, &allocator->blocks[to], chance, false);
      /* Only the header of a loop that is entered from the side is sure to know what is live throughout it. */
      MirBlockId header = mir_entered_loop(function, block, successor);
      if (UNLIKELY(header != MIR_NO_BLOCK && header != to))
        add_live_ins(allocator, &allocator->blocks[header], 0, false);
    }
    if (successor->first->opcode == MIR_PHI)
      add_phi_inputs(allocator, block, to, allocator->blocks[id].departures[edge], chance);
  }
}

static void find_departures(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  BlockState *states = allocator->blocks;
  for (MirBlockId id = 0; id < function->blocks.count; id++)
    states[id].departures = ARENA_ARRAY(allocator->arena, uint32_t, mir_block(function, id)->successors.count);
  VEC_FOR_EACH (block, &function->blocks)
    for (uint32_t i = 0; i < block->predecessors.count; i++)
      states[block->predecessors.items[i]].departures[block->arrivals[i]] = i;
}

/* ---- Instructions ---- */

static inline bool ends_life(Scan *scan, Vreg vreg, Value *value) {
  value->first_wish = MIN(value->first_wish, scan->allocator->wish_count);
  return meet(scan->allocator, vreg, value, scan->hazards) & (value->home >= scan->least_mortal) &
         (value->home <= scan->most_mortal);
}

static inline void scan_use(Scan *scan, MirOperand *use) {
  Value *value = &scan->values[use->vreg];
  bool is_last = ends_life(scan, use->vreg, value);
  value->use = scan->step;
  value->worth = 1;
  use->is_last = is_last;
}

static inline void scan_definition(Scan *scan, MirInst *inst, MirOperand *def) {
  Allocator *allocator = scan->allocator;
  Value *value = &scan->values[def->vreg];
  allocator->definitions[def->vreg] = inst;
  value->home = (Home)scan->block->rank;
  value->hazards = scan->hazards;
  value->last_wish = allocator->wish_count;
  def->is_last = !value->use;
}

/* A result continues the web of a dying operand that it overwrites. Otherwise its web starts here. */
static inline void link_result(Scan *scan, const MirInst *inst, const MirOperand *def) {
  Allocator *allocator = scan->allocator;
  Value *value = &scan->values[def->vreg];
  if (def->constraint == MIR_TIED) {
    const MirOperand *use = &inst->operands[def->partner];
    if (inst->flags & MIR_COMMUTES && !use->is_last) use = &inst->operands[3 - def->partner];
    Value *partner = &scan->values[use->vreg];
    if (use->is_last && !is_constant(partner) && partner->bank == value->bank) {
      webs_tie(allocator, value, partner);
      return;
    }
  }
  const Web *web = &allocator->webs.items[value->web];
  allocator->wishes[allocator->wish_count] = value->web;
  allocator->wish_count += (web->hint | web->edges_end) != 0;
}

static void add_hazard(Scan *scan, const MirInst *inst, RegisterSet fixed) {
  Allocator *allocator = scan->allocator;
  HazardCounts counts = VEC_LAST(&scan->counts);
  if (mir_is_call(inst) && clobbers_of(allocator, inst) & allocator->allocatable) {
    counts.calls++;
    counts.leaf_calls += !mir_is_statepoint(inst);
  } else if (fixed && (mir_is_target_inst(inst) || inst->opcode == MIR_CALL)) {
    counts.fixed++;
    scan->fixed |= fixed;
  } else {
    return;
  }
  VEC_PUSH(allocator->arena, &scan->counts, counts);
  scan->hazards++;
}

/* A constant is made in a fixed register, and need not live. */
static inline void scan_special_use(Scan *scan, const MirInst *inst, MirOperand *use) {
  Value *value = &scan->values[use->vreg];
  if (use->constraint == MIR_IN_FIXED) {
    if (is_constant(value) || !use->vreg) return;
    scan_use(scan, use);
    web_hint(web_for(scan->allocator, value), BIT(use->reg), scan->block->frequency);
  } else if (is_only_recorded(inst, use)) {
    use->is_last = ends_life(scan, use->vreg, value);
    value->use = MAX(value->use, 1);
  } else {
    scan_use(scan, use);
  }
}

static void scan_special(Scan *scan, MirInst *inst) {
  MirOperand *operands = inst->operands, *end = operands + inst->operand_count, *defs_end = operands;
  RegisterSet fixed = 0;
  bool has_lasting_use = false;
  for (MirOperand *operand = operands; operand < end; operand++) {
    if (mir_is_def(operand)) {
      defs_end = operand + 1;
      scan_definition(scan, inst, operand);
      if (operand->constraint == MIR_TIED && operands[operand->partner].constraint == MIR_IN_FIXED) {
        operand->constraint = MIR_IN_FIXED;
        operand->reg = operands[operand->partner].reg;
      }
    }
    has_lasting_use |= operand->role == MIR_LASTING_USE;
    fixed |= (RegisterSet)((operand->constraint == MIR_IN_FIXED) & !!operand->vreg) << operand->reg % REGISTER_LIMIT;
  }
  add_hazard(scan, inst, fixed);
  /* A lasting use outlives a plain use of the same value. */
  for (MirOperand *use = operands; has_lasting_use && use < end; use++)
    if (use->role == MIR_LASTING_USE) scan_special_use(scan, inst, use);
  for (MirOperand *use = operands; use < end; use++)
    if (use->role == MIR_USE) scan_special_use(scan, inst, use);
  for (const MirOperand *def = operands; def < defs_end; def++) {
    if (!mir_is_def(def)) continue;
    Value *value = &scan->values[def->vreg];
    if (def->constraint == MIR_IN_FIXED)
      web_hint(web_for(scan->allocator, value), BIT(def->reg), scan->block->frequency);
    if (def->constraint == MIR_TIED) web_for(scan->allocator, value)->avoided |= fixed;
    link_result(scan, inst, def);
  }
}

static inline void scan_inst(Scan *scan, MirInst *inst) {
  scan->step += length_of(inst);
  MirOperand *first = inst->operands, *end = first + inst->operand_count;
  bool has_result = first < end && first->role == MIR_DEF;
  bool is_special = mir_is_call(inst) | (inst->opcode == MIR_KEEP_ALIVE);
  if (has_result) is_special |= first->constraint == MIR_IN_FIXED;
  for (const MirOperand *use = first + has_result; use < end; use++)
    is_special |= (use->role != MIR_USE) | (use->constraint == MIR_IN_FIXED);
  if (is_special) {
    scan_special(scan, inst);
    return;
  }
  inst->flags |= MIR_IS_PLAIN;
  for (MirOperand *use = first + has_result; use < end; use++) scan_use(scan, use);
  if (!has_result) return;
  scan_definition(scan, inst, first);
  link_result(scan, inst, first);
}

/* ---- Hazards ---- */

/* Those of the block at hand that lie between two points. */
static Hazards hazards_between(const Scan *scan, uint32_t later, uint32_t earlier) {
  const HazardCounts *from = &scan->counts.items[later], *to = &scan->counts.items[earlier];
  float weight = scan->block->frequency + SIZE_COST;
  return (Hazards){weight * (float)(to->calls - from->calls), weight * (float)(to->leaf_calls - from->leaf_calls),
                   to->calls > from->calls ? scan->block->rank + 1 : 0, to->fixed > from->fixed ? scan->fixed : 0};
}

static void add_hazards(Hazards *sum, const Hazards *more) {
  sum->calls += more->calls;
  sum->leaf_calls += more->leaf_calls;
  sum->calls_end = MAX(sum->calls_end, more->calls_end);
  sum->fixed |= more->fixed;
}

/* Values from outside the block's loop are left for its header. */
static void expose_to_block(Scan *scan) {
  Allocator *allocator = scan->allocator;
  for (const Met *met = allocator->met, *end = met + allocator->met_count; met < end; met++) {
    const Value *value = &scan->values[met->vreg];
    uint32_t start = value->home == (Home)scan->block->rank ? value->hazards : scan->hazards;
    if ((start <= met->hazards) | (value->home < scan->least_mortal) | is_constant(value)) continue;
    Hazards crossed = hazards_between(scan, met->hazards, start);
    webs_expose(allocator, met->vreg, &crossed);
  }
  Hazards all = hazards_between(scan, 0, scan->hazards);
  if (scan->block->loop != MIR_NO_BLOCK) add_hazards(&allocator->loops[scan->block->loop], &all);
}

static Home first_rank_of(const MirFunction *function, MirBlockId loop) {
  return loop == MIR_NO_BLOCK ? HOME_UNKNOWN : (Home)mir_block(function, loop)->rank;
}

static void expose_to_loop(Allocator *allocator, MirBlockId header) {
  const Hazards *hazards = &allocator->loops[header];
  if (!hazards->calls_end && !hazards->fixed) return;
  const BlockState *state = &allocator->blocks[header];
  MirBlockId parent = allocator->function->flow.parent_loop[header];
  Home least = first_rank_of(allocator->function, parent);
  for (uint32_t i = state->phi_count; i < state->live_count; i++) {
    const Value *value = &allocator->values[state->live[i].vreg];
    if (value->home >= least && !is_constant(value)) webs_expose(allocator, state->live[i].vreg, hazards);
  }
  if (parent != MIR_NO_BLOCK) add_hazards(&allocator->loops[parent], hazards);
}

/* ---- Blocks ---- */

static inline float worth_at_start(const Value *value, uint32_t length) {
  float worth = value->worth * worth_at(length - value->use);
  return MAX(worth, LEAST_WORTH);
}

/* Lists and forgets what has been met. Of the constants, only those among the first `lasting` are live. */
static void list_live_ins(Allocator *allocator, const MirBlock *block, BlockState *state, uint32_t lasting) {
  Value *values = allocator->values;
  const Met *met = allocator->met;
  uint32_t length = state->length, count = allocator->met_count;
  Live *live = state->live = ARENA_ARRAY(allocator->arena, Live, state->phi_count + count + 1);
  for (const MirInst *phi = block->first; phi->opcode == MIR_PHI; phi = phi->next)
    *live++ = (Live){phi->operands->vreg, worth_at_start(&values[phi->operands->vreg], length)};
  Home here = (Home)block->rank;
  for (uint32_t i = 0; i < count; i++) {
    Value *value = &values[met[i].vreg];
    *live = (Live){met[i].vreg, worth_at_start(value, length)};
    live += (value->home != here) & ((i < lasting) | !is_constant(value));
    forget(value);
  }
  state->live_count = (uint32_t)(live - state->live);
}

static bool hoists_constants(const MirFunction *function, const MirBlock *block) {
  if (block->loop == MIR_NO_BLOCK || !function->dag->optimizes) return false;
  const MirBlock *header = mir_block(function, block->loop);
  return block->frequency >= LEAST_HOISTED_SHARE * header->frequency &&
         header->loop_end - header->rank <= LARGEST_HOISTING_LOOP;
}

static void take_first_turn(Scan *scan, MirBlockId id) {
  Allocator *allocator = scan->allocator;
  const MirBlock *block = scan->block = mir_block(allocator->function, id);
  BlockState *state = &allocator->blocks[id];
  liveness_meet_live_outs(allocator, id);
  bool hoists = hoists_constants(allocator->function, block);
  uint32_t lasting = hoists ? UINT32_MAX : allocator->met_count;
  scan->least_mortal = first_rank_of(allocator->function, block->loop);
  scan->most_mortal = HOME_OF_CONSTANTS - hoists;
  scan->step = scan->counts.count = 1;
  scan->hazards = 0;
  scan->fixed = 0;

  MirInst *inst = block->last;
  for (; inst && inst->opcode != MIR_PHI; inst = inst->previous) scan_inst(scan, inst);
  for (; inst; inst = inst->previous, state->phi_count++) {
    scan_definition(scan, inst, inst->operands);
    allocator->wishes[allocator->wish_count++] = web_for(allocator, &scan->values[inst->operands->vreg])->parent;
  }
  state->length = scan->step;
  if (scan->hazards) expose_to_block(scan);
  list_live_ins(allocator, block, state, lasting);
}

/* ---- Loops ---- */

/* A register is worth more to a value than the first turn found, unless the block itself uses it. */
static void meet_again(Allocator *allocator, const BlockState *state) {
  for (const Live *live = state->live, *end = live + state->live_count; live < end; live++) {
    Value *value = &allocator->values[live->vreg];
    meet(allocator, live->vreg, value, 0);
    float found = worth_at_start(value, state->length);
    value->worth = MAX(found, live->worth);
    value->use = state->length;
  }
}

/* Adds to what is live into a header all that is live throughout the loop around its own. */
static void inherit(Allocator *allocator, MirBlockId header) {
  BlockState *state = &allocator->blocks[header];
  allocator->met_count = 0;
  meet_again(allocator, state);
  uint32_t own = allocator->met_count;
  const BlockState *outer = &allocator->blocks[allocator->function->flow.parent_loop[header]];
  for (uint32_t i = outer->phi_count; i < outer->live_count; i++)
    meet(allocator, outer->live[i].vreg, &allocator->values[outer->live[i].vreg], 0);
  list_live_ins(allocator, mir_block(allocator->function, header), state, own);
}

static void take_second_turns(Allocator *allocator, const MirBlock *outermost) {
  const MirBlockId *order = allocator->function->order.items;
  for (uint32_t rank = outermost->rank + 1; rank < outermost->loop_end; rank++)
    if (block_at(allocator, rank)->loop_end) inherit(allocator, order[rank]);
  for (uint32_t rank = outermost->loop_end; rank-- > outermost->rank;) {
    BlockState *state = &allocator->blocks[order[rank]];
    liveness_meet_live_outs(allocator, order[rank]);
    meet_again(allocator, state);
    list_live_ins(allocator, block_at(allocator, rank), state, UINT32_MAX);
  }
}

/* A value that is still of unknown home when a loop uses it is then from before the loop. */
static void find_homes_in_loops(Allocator *allocator) {
  Value *values = allocator->values;
  VEC_FOR_EACH (block, &allocator->function->blocks) {
    if (block->loop == MIR_NO_BLOCK) continue;
    Home here = (Home)block->rank, elsewhere;
    MIR_FOR_EACH_INST (inst, block)
      for (const MirOperand *operand = inst->operands, *end = operand + inst->operand_count; operand < end; operand++)
        *(mir_is_def(operand) ? &values[operand->vreg].home : &elsewhere) = here;
  }
}

static void list_live_references(Allocator *allocator) {
  MirFunction *function = allocator->function;
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    const BlockState *state = &allocator->blocks[id];
    Vreg *references = ARENA_ARRAY(function->arena, Vreg, state->live_count);
    uint32_t count = 0;
    for (const Live *live = state->live + state->phi_count, *end = state->live + state->live_count; live < end;
         live++) {
      references[count] = live->vreg;
      count += is_reference(allocator, live->vreg);
    }
    mir_block(function, id)->live_references = (IndexVec){references, count, count};
  }
}

void liveness_find(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  Scan scan = {.allocator = allocator, .values = allocator->values};
  VEC_PUSH(allocator->arena, &scan.counts, (HazardCounts){0});
  VEC_START(allocator->arena, &allocator->webs, function->vregs.count / 4 + 8);
  webs_add(allocator);
  find_departures(allocator);
  if (function->has_loops) {
    allocator->loops = ARENA_ZEROED(allocator->arena, Hazards, function->blocks.count);
    find_homes_in_loops(allocator);
  }
  for (uint32_t rank = function->order.count; rank--;) {
    MirBlockId id = function->order.items[rank];
    take_first_turn(&scan, id);
    if (!scan.block->loop_end) continue;
    expose_to_loop(allocator, id);
    if (scan.block->loop_depth == 1) take_second_turns(allocator, scan.block);
  }
  if (allocator->blocks[0].live_count)
    trap_bug(allocator->arena->trap, "v%u is used where its definition may not have run",
             allocator->blocks[0].live->vreg);
  if (function->has_statepoints) list_live_references(allocator);
}
