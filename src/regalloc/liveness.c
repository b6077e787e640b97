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
#include "support/padded.h"

static const float LOOP_EXIT_DISCOUNT = 1.0F / 8, LEAST_HOISTED_SHARE = 0.2F;
enum { LARGEST_HOISTING_LOOP = 400 };

/* How many hazards of each kind there are, from the end of a block back to some point. */
typedef struct HazardCounts {
  uint32_t calls, leaf_calls, fixed;
} HazardCounts;

typedef struct Scan {
  Allocator *allocator;
  Value *values;
  const MirBlock *block;
  Met *met_end;
  uint32_t step, wish_count;
  Position position;
  uint64_t cost;                  /* The sizes of the edges' live sets so far. */
  Home least_mortal, most_mortal; /* The homes of the values whose lives can end in the block. */
  VEC(HazardCounts) counts;       /* After each hazard, and first after none. */
  uint32_t hazards;
  RegisterSet fixed;
} Scan;

/* ---- Across edges ---- */

static inline Met *add_worth(Met *end, Vreg vreg, Value *value, float worth) {
  end = meet(end, vreg, value, 0);
  value->use = 1;
  value->worth += worth;
  return end;
}

/* What is live into a block, its phis aside. A constant stays in its own loop. */
static inline Met *add_live_ins(Met *end, Value *values, const BlockState *state, float chance, bool with_constants) {
  for (const Live *live = state->live + state->phi_count, *last = state->live + state->live_count; live < last; live++)
    if (with_constants || !is_constant(&values[live->vreg]))
      end = add_worth(end, live->vreg, &values[live->vreg], chance * live->worth);
  return end;
}

static Met *add_phi_inputs(Allocator *allocator, Met *end, MirBlockId from, uint32_t edge, float chance) {
  const MirBlock *block = mir_block(allocator->function, from);
  const BlockState *state = &allocator->blocks[from], *next = &allocator->blocks[block->successors.items[edge]];
  const MirInst *phi = mir_block(allocator->function, block->successors.items[edge])->first;
  for (uint32_t i = 0, operand = 1 + state->departures[edge]; i < next->phi_count; i++, phi = phi->next) {
    Vreg input = phi->operands[operand].vreg;
    Value *value = &allocator->values[input];
    if (is_constant(value)) continue;
    end = add_worth(end, input, value, next->live ? chance * next->live[i].worth : 0);
    value->end = MAX(value->end, state->end);
    Web *web = web_for(allocator, value);
    web->edges_end = MAX(web->edges_end, block->rank + 1);
  }
  return end;
}

void liveness_meet_live_outs(Allocator *allocator, MirBlockId id) {
  const MirFunction *function = allocator->function;
  const MirBlock *block = mir_block(function, id);
  Met *end = allocator->met;
  for (uint32_t edge = 0; edge < block->successors.count; edge++) {
    MirBlockId to = block->successors.items[edge];
    const MirBlock *successor = mir_block(function, to);
    float chance = block->chances[edge];
    if (successor->loop == block->loop) {
      end = add_live_ins(end, allocator->values, &allocator->blocks[to], chance, true);
    } else {
      if (successor->loop_depth < block->loop_depth) chance *= LOOP_EXIT_DISCOUNT;
      end = add_live_ins(end, allocator->values, &allocator->blocks[to], chance, false);
      /* Only the header of a loop that is entered from the side is sure to know what is live throughout it. */
      MirBlockId header = mir_entered_loop(function, block, successor);
      if (UNLIKELY(header != MIR_NO_BLOCK && header != to))
        end = add_live_ins(end, allocator->values, &allocator->blocks[header], 0, false);
    }
    if (allocator->blocks[to].phi_count) end = add_phi_inputs(allocator, end, id, edge, chance);
  }
  allocator->met_end = end;
}

/* The blocks still have the DAG's edges, which lie in one array. */
static void find_departures(Allocator *allocator) {
  const Dag *dag = allocator->function->dag;
  const DagBlock *blocks = dag->blocks.items;
  uint32_t *departures = ARENA_ARRAY(allocator->arena, uint32_t, dag->edges.count);
  for (MirBlockId id = 0; id < dag->blocks.count; id++)
    allocator->blocks[id].departures = departures + blocks[id].first_edge;
  for (uint32_t i = 0; i < dag->edges.count; i++) {
    uint32_t edge = blocks[dag->predecessors[i]].first_edge + dag->arrivals[i];
    departures[edge] = i - blocks[dag->edges.items[edge].to].first_predecessor;
  }
}

/* ---- Instructions ---- */

static inline bool ends_life(Scan *scan, Vreg vreg, Value *value) {
  value->end = MAX(value->end, scan->position);
  scan->met_end = meet(scan->met_end, vreg, value, scan->hazards);
  return !value->use & (value->home >= scan->least_mortal) & (value->home <= scan->most_mortal);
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
  value->wish = scan->wish_count;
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
  allocator->wishes[scan->wish_count] = (Wish){value->web, scan->position};
  scan->wish_count += (web->hint | web->edges_end) != 0;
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
  scan->position--;
  MirOperand *first = inst->operands, *end = first + inst->operand_count;
  bool has_result = first < end && first->role == MIR_DEF;
  bool is_special = mir_is_call(inst) | (inst->opcode == MIR_KEEP_ALIVE);
  if (has_result) is_special |= first->constraint == MIR_IN_FIXED;
  for (const MirOperand *use = first + has_result; use < end; use++)
    is_special |= (use->role != MIR_USE) | (use->constraint == MIR_IN_FIXED);
  if (is_special) {
    scan->step += length_of(inst);
    scan_special(scan, inst);
    return;
  }
  scan->step++;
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
  for (const Met *met = allocator->met, *end = allocator->met_end; met < end; met++) {
    const Value *value = &scan->values[met->vreg];
    uint32_t start = either(value->home == (Home)scan->block->rank, value->hazards, scan->hazards);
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
  return worth_before(value->worth, length - value->use);
}

/* Lists and forgets what has been met. A constant is live only if it was met before `lasting`. */
static void list_live_ins(Scan *scan, const MirBlock *block, BlockState *state, const Met *lasting) {
  Allocator *allocator = scan->allocator;
  Value *values = allocator->values;
  const Met *met = allocator->met, *end = allocator->met_end;
  uint32_t length = state->length;
  Live *first = ARENA_ARRAY(allocator->arena, Live, state->phi_count + (uint64_t)(end - met) + 1), *live = first;
  for (const MirInst *phi = block->first; phi != state->body; phi = phi->next)
    *live++ = (Live){phi->operands->vreg, worth_at_start(&values[phi->operands->vreg], length)};
  /* The homes from `here` to `excluded` are not live. */
  for (Home here = (Home)block->rank, excluded = here; met < end; met++) {
    Value *value = &values[met->vreg];
    *live = (Live){met->vreg, worth_at_start(value, length)};
    excluded = met == lasting ? HOME_OF_CONSTANTS : excluded;
    live += (uint32_t)value->home - (uint32_t)here > (uint32_t)(excluded - here);
    forget(value);
  }
  uint32_t count = (uint32_t)(live - first);
  scan->cost += (uint64_t)(count - state->live_count) * block->predecessors.count;
  state->live = first;
  state->live_count = count;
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
  state->end = --scan->position;
  liveness_meet_live_outs(allocator, id);
  bool hoists = hoists_constants(allocator->function, block);
  const Met *lasting = hoists ? NULL : allocator->met_end;
  scan->met_end = allocator->met_end;
  scan->least_mortal = first_rank_of(allocator->function, block->loop);
  scan->most_mortal = HOME_OF_CONSTANTS - hoists;
  scan->step = scan->counts.count = 1;
  scan->hazards = 0;
  scan->fixed = 0;

  MirInst *inst = block->last;
  for (; inst && inst->opcode != MIR_PHI; inst = inst->previous) scan_inst(scan, inst);
  state->body = inst ? inst->next : block->first;
  push_if(inst, allocator->phi_blocks.items, &allocator->phi_blocks.count, id);
  for (state->phi_count = 0; inst; inst = inst->previous, state->phi_count++) {
    scan_definition(scan, inst, inst->operands);
    WebId web = web_for(allocator, &scan->values[inst->operands->vreg])->parent;
    allocator->wishes[scan->wish_count++] = (Wish){web, scan->position - 1};
  }
  state->length = scan->step;
  allocator->met_end = scan->met_end;
  if (scan->hazards) expose_to_block(scan);
  list_live_ins(scan, block, state, lasting);
}

/* ---- Loops ---- */

/* A register is worth more to a value than the first turn found, unless the block itself uses it. */
static void meet_again(Allocator *allocator, const BlockState *state) {
  Value *values = allocator->values;
  Met *end = allocator->met_end;
  uint32_t length = state->length;
  for (const Live *live = state->live, *last = live + state->live_count; live < last; live++) {
    Value *value = &values[live->vreg];
    end = meet(end, live->vreg, value, 0);
    float found = worth_at_start(value, length);
    value->worth = MAX(found, live->worth);
    value->use = length;
  }
  allocator->met_end = end;
}

/* Adds to what is live into a header all that is live throughout the loop around its own. */
static void inherit(Scan *scan, MirBlockId header) {
  Allocator *allocator = scan->allocator;
  BlockState *state = &allocator->blocks[header];
  allocator->met_end = allocator->met;
  meet_again(allocator, state);
  const Met *inherited = allocator->met_end;
  const BlockState *outer = &allocator->blocks[allocator->function->flow.parent_loop[header]];
  for (uint32_t i = outer->phi_count; i < outer->live_count; i++)
    allocator->met_end = meet(allocator->met_end, outer->live[i].vreg, &allocator->values[outer->live[i].vreg], 0);
  list_live_ins(scan, mir_block(allocator->function, header), state, inherited);
}

static void take_second_turns(Scan *scan, const MirBlock *outermost, uint64_t budget) {
  Allocator *allocator = scan->allocator;
  const MirBlockId *order = allocator->function->order.items;
  for (uint32_t rank = outermost->rank + 1; rank < outermost->loop_end && scan->cost <= budget; rank++)
    if (block_at(allocator, rank)->loop_end) inherit(scan, order[rank]);
  for (uint32_t rank = outermost->loop_end; rank-- > outermost->rank && scan->cost <= budget;) {
    BlockState *state = &allocator->blocks[order[rank]];
    liveness_meet_live_outs(allocator, order[rank]);
    meet_again(allocator, state);
    list_live_ins(scan, block_at(allocator, rank), state, NULL);
  }
}

/* Finds what the first turn needs to know of the blocks ahead of it: their phis, and the homes of the values that they
 * define. Any other value that they use is from before the loop. */
static void survey_loop(Allocator *allocator, const MirBlock *outermost) {
  Value *values = allocator->values;
  for (uint32_t rank = outermost->rank; rank < outermost->loop_end; rank++) {
    MirBlockId id = allocator->function->order.items[rank];
    uint32_t phi_count = 0;
    MIR_FOR_EACH_INST (inst, mir_block(allocator->function, id)) {
      phi_count += inst->opcode == MIR_PHI;
      for (const MirOperand *operand = inst->operands, *end = operand + inst->operand_count; operand < end; operand++) {
        Home *home = &values[operand->vreg].home;
        *home = (Home)either(mir_is_def(operand), rank, (uint32_t)*home);
      }
    }
    allocator->blocks[id].phi_count = phi_count;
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

bool liveness_find(Allocator *allocator, uint64_t budget) {
  const MirFunction *function = allocator->function;
  Scan scan = {.allocator = allocator, .values = allocator->values, .wish_count = 1, .position = UINT32_MAX};
  allocator->wishes[0] = (Wish){0, scan.position};
  VEC_PUSH(allocator->arena, &scan.counts, (HazardCounts){0});
  VEC_START(allocator->arena, &allocator->phi_blocks, function->blocks.count);
  VEC_START(allocator->arena, &allocator->webs, function->vregs.count / 3 + 8);
  webs_add(allocator);
  find_departures(allocator);
  if (function->has_loops) allocator->loops = ARENA_ZEROED(allocator->arena, Hazards, function->blocks.count);
  for (uint32_t rank = 0; function->has_loops && rank < function->order.count;) {
    const MirBlock *block = block_at(allocator, rank);
    if (block->loop_end) survey_loop(allocator, block);
    rank = MAX(rank + 1, block->loop_end);
  }
  for (uint32_t rank = function->order.count; rank-- && scan.cost <= budget;) {
    MirBlockId id = function->order.items[rank];
    take_first_turn(&scan, id);
    if (!scan.block->loop_end) continue;
    expose_to_loop(allocator, id);
    if (scan.block->loop_depth == 1) take_second_turns(&scan, scan.block, budget);
  }
  if (scan.cost > budget) return false;
  if (allocator->blocks[0].live_count)
    trap_bug(allocator->arena->trap, "v%u is used where its definition may not have run",
             allocator->blocks[0].live->vreg);
  if (function->has_statepoints) list_live_references(allocator);
  return true;
}
