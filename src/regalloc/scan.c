#include "regalloc/scan.h"

#include "regalloc/frame.h"
#include "support/padded.h"

/* ---- Instructions ---- */

/* Meets a use of a value, and returns whether it is the last. */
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
    /* The operands that commute are 1 and 2. */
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
  if (mir_is_call(inst)) {
    frame_note_call(scan->allocator->function, inst);
    scan->flags |= MIR_NEEDS_FRAME;
    scan->call_step = scan->step;
    scan->has_statepoint |= mir_is_statepoint(inst);
  }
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
  bool has_slot = inst->symbol == MIR_SLOT;
  scan->slot_uses[has_slot * inst->index] += has_slot;
  scan->flags |= inst->flags | has_slot * MIR_NEEDS_FRAME;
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

void scan_header(Allocator *allocator, MirBlockId header) {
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

/* A terminator that asks nothing of allocation, so that both walks can pass over it. */
static bool is_idle(const MirInst *last) {
  bool only_goes_on = (last->opcode == MIR_JUMP) | (last->opcode == MIR_BRANCH);
  return only_goes_on & !(last->operand_count | last->flags | last->symbol);
}

Scan scan_start(Allocator *allocator) {
  MirFunction *function = allocator->function;
  Scan scan = {.allocator = allocator,
               .values = allocator->values,
               .slot_uses = frame_start_survey(function),
               .wish_count = 1,
               .position = UINT32_MAX};
  VEC_PUSH(allocator->arena, &scan.counts, (HazardCounts){0});
  allocator->wishes = ARENA_ARRAY(allocator->arena, Wish, function->vregs.count + 2);
  allocator->wishes[0] = (Wish){0, scan.position};
  VEC_START(allocator->arena, &allocator->phi_blocks, function->blocks.count);
  VEC_START(allocator->arena, &allocator->webs, function->vregs.count / 3 + 8);
  webs_add(allocator);
  if (function->has_loops) allocator->loops = ARENA_ZEROED(allocator->arena, Hazards, function->blocks.count);
  return scan;
}

void scan_block(Scan *scan, MirBlockId id, bool hoists) {
  Allocator *allocator = scan->allocator;
  MirBlock *block = mir_block(allocator->function, id);
  BlockState *state = &allocator->blocks[id];
  scan->block = block;
  scan->met_end = allocator->met_end;
  scan->least_mortal = first_rank_of(allocator->function, block->loop);
  scan->most_mortal = HOME_OF_CONSTANTS - hoists;
  scan->step = scan->counts.count = 1;
  scan->hazards = scan->flags = scan->call_step = 0;
  scan->fixed = 0;
  scan->has_statepoint = false;

  MirInst *inst = block->last;
  if (is_idle(inst)) {
    state->body_end = inst;
    inst = inst->previous;
    scan->step++;
  }
  for (; inst && inst->opcode != MIR_PHI; inst = inst->previous) scan_inst(scan, inst);
  state->body = inst ? inst->next : block->first;
  push_if(inst, allocator->phi_blocks.items, &allocator->phi_blocks.count, id);
  for (state->phi_count = 0; inst; inst = inst->previous, state->phi_count++) {
    scan_definition(scan, inst, inst->operands);
    WebId web = web_for(allocator, &scan->values[inst->operands->vreg])->parent;
    allocator->wishes[scan->wish_count++] = (Wish){web, scan->position - 1};
  }

  state->length = scan->step;
  state->has_statepoint = scan->has_statepoint;
  block->needs_frame = scan->flags & MIR_NEEDS_FRAME;
  allocator->met_end = scan->met_end;
  if (scan->hazards) expose_to_block(scan);
}
