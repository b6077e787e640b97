/* Assignment: gives every operand its place, in one walk through the blocks.
 *
 * Each choice follows the preferences that liveness gathered. A bad guess costs a move, never a spill: an instruction
 * with fixed registers, or a call, shuffles whatever is in its way. What a loop should start with depends on what it
 * ends with, so an outermost loop is walked a second time if its back edges prove the first guess wrong.
 *
 * Requires    Liveness and webs.
 * Guarantees  Every operand has its place, the moves within blocks are planned, and each edge has its row.
 * Cost        O(instructions × registers), plus the live sets of the edges.
 */
#include "regalloc/assign/assigner.h"

void plan_gap(Assigner *assigner, uint32_t first_move, RegisterSet busy) {
  Allocator *allocator = assigner->allocator;
  VEC_PUSH(allocator->arena, &allocator->gaps,
           (Gap){assigner->block, assigner->inst, first_move, allocator->moves.count - first_move, busy});
}

void plan_alone(Assigner *assigner, MirPlace to, MirPlace from, Vreg vreg) {
  plan_move(assigner, to, from, vreg);
  plan_gap(assigner, assigner->allocator->moves.count - 1, 0);
}

/* ---- Results ---- */

/* The first operand is overwritten, and the second may come from memory: so put first the one that is finished
 * with and in a register. If both are, take the one that is where the result is wanted, or that goes round a loop. */
static void commute(const Assigner *assigner, MirInst *inst) {
  MirOperand *pair = &inst->operands[1];
  RegisterSet wanted =
      mir_is_def(inst->operands) ? web_at(assigner, assigner->values[inst->operands->vreg].web)->reg : 0;
  unsigned merit[2];
  for (unsigned i = 0; i < 2; i++) {
    RegisterSet seat = seat_of(assigner, pair[i].vreg);
    unsigned if_dying = 2 + assigner->values[pair[i].vreg].follows_phi + 2 * (seat == wanted);
    merit[i] = seat ? pair[i].is_last * if_dying : 1;
  }
  if (merit[0] >= merit[1]) return;
  MirOperand first = pair[0];
  pair[0].vreg = pair[1].vreg;
  pair[0].is_last = pair[1].is_last;
  pair[1].vreg = first.vreg;
  pair[1].is_last = first.is_last;
}

/* A tied result takes over its partner's register, or else that of a copy. */
static inline void place_tied(Assigner *assigner, MirOperand *def, RegisterSet claimable, RegisterSet available) {
  MirOperand *use = &assigner->inst->operands[def->partner];
  Value *value = &assigner->values[def->vreg];
  if (claimable & BIT(use->reg)) {
    value->follows_phi = assigner->values[use->vreg].follows_phi;
  } else {
    Register copy = choose_register(assigner, value, available, 0);
    if (!holds(assigner, copy, use->vreg)) plan_alone(assigner, copy, use->reg, use->vreg);
    use->reg = copy;
  }
  def->reg = use->reg;
}

static inline void place_freely(Assigner *assigner, MirOperand *def, RegisterSet dying, RegisterSet available) {
  Value *value = &assigner->values[def->vreg];
  const MirOperand *partner = &assigner->inst->operands[def->partner];
  RegisterSet liked = dying & (RegisterSet)(def->constraint == MIR_HINTED) << partner->reg % REGISTER_LIMIT;
  value->follows_phi = (liked != 0) & assigner->values[partner->vreg].follows_phi;
  def->reg = choose_register(assigner, value, available, liked);
}

/* `before` are the registers that must keep their contents until the instruction reads them, `after` those that no
 * result may have, and `claimable` those of dying operands. Early and tied results have less choice, and go first. */
static void place_results(Assigner *assigner, uint32_t count, RegisterSet before, RegisterSet after,
                          RegisterSet claimable) {
  MirOperand *operands = assigner->inst->operands, *end = operands + count;
  for (MirOperand *def = operands; def < end; def++) {
    if (!mir_is_def(def) || def->constraint == MIR_IN_FIXED) continue;
    assigner->wish = assigner->values[def->vreg].wish;
    RegisterSet available = bank_of(assigner->allocator, def->vreg) & ~before & ~after;
    if (def->constraint == MIR_TIED)
      place_tied(assigner, def, claimable & ~after, available);
    else if (def->role == MIR_EARLY_DEF)
      def->reg = choose_register(assigner, &assigner->values[def->vreg], available, 0);
    else
      continue;
    after |= BIT(def->reg);
  }
  for (MirOperand *def = operands; def < end; def++) {
    if (def->role != MIR_DEF || def->constraint == MIR_IN_FIXED || def->constraint == MIR_TIED) continue;
    place_freely(assigner, def, claimable, bank_of(assigner->allocator, def->vreg) & ~after);
    after |= BIT(def->reg);
  }
}

/* Returns its register. */
static inline RegisterSet define(Assigner *assigner, const MirOperand *def) {
  Register reg = def->reg;
  RegisterSet dead = (RegisterSet)def->is_last << reg;
  claim(assigner, &assigner->values[def->vreg], reg);
  occupy(assigner, def->vreg, reg);
  assigner->taken &= ~dead;
  return BIT(reg);
}

static inline void note_written(Assigner *assigner, RegisterSet registers) {
  assigner->written |= registers;
  assigner->touched |= registers;
}

/* Moves values that will be held across calls into preserved registers before `anchor`, and so before the paths to
 * those calls part. */
static void settle(Assigner *assigner, MirInst *anchor, RegisterSet registers) {
  assigner->inst = anchor;
  FOR_EACH_BIT (reg, registers & assigner->taken & ~assigner->preserved) {
    Vreg vreg = assigner->holders[reg];
    const Value *value = &assigner->values[vreg];
    RegisterSet candidates = bank_of(assigner->allocator, vreg) & assigner->preserved & ~assigner->taken;
    if (!wants_preserved(assigner, web_at(assigner, value->web), candidates)) continue;
    Register seat = choose_register(assigner, value, candidates, 0);
    plan_alone(assigner, seat, (MirPlace)reg, vreg);
    assigner->taken &= ~BIT(reg);
    assigner->touched |= BIT(seat);
    occupy(assigner, vreg, seat | (value->residence & CLEAN));
    claim(assigner, value, seat);
  }
}

/* ---- Instructions ---- */

/* Most instructions find their operands resident and a register free. Returns whether this one did. */
static inline bool assign_plainly(Assigner *assigner, MirInst *inst) {
  Value *values = assigner->values;
  MirOperand *def = inst->operands, *end = def + inst->operand_count;
  bool has_result = def < end && def->role == MIR_DEF;
  RegisterSet taken = assigner->taken, read = 0, dying = 0;
  Vreg strangers = 0; /* Not 0 if the last register of some operand has gone to another value. */
  for (MirOperand *use = def + has_result; use < end; use++) {
    Register reg = register_in(values[use->vreg].residence);
    strangers |= assigner->holders[reg] ^ use->vreg;
    read |= BIT(reg);
    dying |= (RegisterSet)use->is_last << reg;
    use->reg = reg;
  }
  if (strangers | (read & ~taken)) return false;
  assigner->touched |= read;
  if (!has_result) {
    assigner->taken = taken & ~dying;
    return true;
  }
  const Value *value = &values[def->vreg];
  RegisterSet bank = assigner->allocator->banks[value->bank];
  if (!(bank & ~taken)) return false;
  assigner->wish = value->wish;
  if (def->constraint == MIR_TIED)
    place_tied(assigner, def, dying, bank & ~taken);
  else
    place_freely(assigner, def, dying, bank & (~taken | dying));
  assigner->taken = taken & ~dying;
  note_written(assigner, define(assigner, def));
  return true;
}

static void hold_across_call(Assigner *assigner) {
  assigner->known = assigner->taken;
  FOR_EACH_BIT (reg, assigner->taken) {
    Web *web = web_at(assigner, holder_of(assigner, reg)->web);
    web->held_weight += assigner->block->frequency + SIZE_COST;
    web->call_weight = MAX(web->call_weight, web->held_weight);
  }
}

static void list_register_roots(Assigner *assigner, MirSite *site) {
  Allocator *allocator = assigner->allocator;
  site->register_roots.count = 0;
  FOR_EACH_BIT (reg, assigner->taken)
    if (is_reference(allocator, assigner->holders[reg]))
      VEC_PUSH(allocator->function->arena, &site->register_roots,
               (RegisterRoot){assigner->holders[reg], (Register)reg, holder_of(assigner, reg)->residence & CLEAN});
  if (site->register_roots.count) VEC_PUSH(allocator->arena, &allocator->sites_with_roots, site);
}

static void note_live_out(const Assigner *assigner, MirSite *site, RegisterSet live) {
  site->live_out = live;
  site->long_live_out = 0;
  if (!site_patch_point(site->call.site)) return;
  FOR_EACH_BIT (reg, live)
    if (type_is_long(mir_moved_type(assigner->allocator->function, assigner->holders[reg])))
      site->long_live_out |= BIT(reg);
}

static void end_lasting_uses(Assigner *assigner, const MirInst *inst) {
  for (const MirOperand *use = inst->operands, *end = use + inst->operand_count; use < end; use++)
    if (use->role == MIR_LASTING_USE && use->is_last) assigner->taken &= ~seat_of(assigner, use->vreg);
}

static OUT_OF_LINE void assign_in_full(Assigner *assigner, MirInst *inst) {
  Allocator *allocator = assigner->allocator;
  Demand demand;
  spill_for_inst(assigner, &demand);
  RegisterSet dying = shuffle_for_inst(assigner, &demand), held = assigner->taken;
  if (demand.has_free_defs)
    place_results(assigner, demand.defs_end, held | dying | demand.inputs, held | demand.outputs | demand.early, dying);
  allocator->untouched &= ~demand.clobbers;
  if (mir_is_call(inst)) hold_across_call(assigner);
  MirSite *site = mir_site(inst);
  if (site && mir_is_statepoint(inst)) list_register_roots(assigner, site);
  if (demand.lasting) end_lasting_uses(assigner, inst);

  RegisterSet born = 0;
  for (const MirOperand *def = inst->operands, *end = def + demand.defs_end; def < end; def++) {
    if (!mir_is_def(def)) continue;
    assigner->wish = assigner->values[def->vreg].wish;
    born |= define(assigner, def);
  }
  if (inst->opcode == MIR_INCOMING)
    allocator->untouched &= ~born;
  else
    note_written(assigner, born);
  if (site) note_live_out(assigner, site, held | assigner->taken);
  if (inst->next && !(inst->flags & MIR_IS_PLAIN)) settle(assigner, inst->next, born);
}

/* ---- Blocks ---- */

void assign_live_ins(Assigner *assigner, const BlockState *state, const Residence *row) {
  Value *values = assigner->values;
  RegisterSet taken = 0;
  for (const Live *live = state->live, *end = live + state->live_count; live < end; live++) {
    Residence residence = *row++;
    assigner->holders[residence & ~CLEAN] = live->vreg;
    taken |= (RegisterSet)is_resident(residence) << register_in(residence);
    values[live->vreg].residence = residence;
  }
  assigner->taken = assigner->known = taken;
}

static bool follows_on(const MirBlock *from, const MirBlock *to) {
  return (to->predecessors.count == 1) & (to->rank == from->rank + 1);
}

/* ABSENT is all ones, so or-ing it in takes no branch. */
static inline Residence residence_of(const Assigner *assigner, Vreg vreg) {
  return assigner->values[vreg].residence | !seat_of(assigner, vreg) * ABSENT;
}

/* Fills in an edge's row. A phi's input that is an absent constant is REMADE. */
static void depart(const Assigner *assigner, const MirBlock *to, const BlockState *state, uint32_t arrival) {
  Residence *row = row_of(state, arrival);
  for (const MirInst *phi = to->first; phi != state->body; phi = phi->next) {
    Vreg input = phi->operands[1 + arrival].vreg;
    Residence residence = residence_of(assigner, input);
    *row++ = residence - ((residence == ABSENT) & is_constant(&assigner->values[input])) * (ABSENT - REMADE);
  }
  for (const Live *live = state->live + state->phi_count, *end = state->live + state->live_count; live < end; live++)
    *row++ = residence_of(assigner, live->vreg);
}

/* Starts a block that has one predecessor. */
static void continue_from(Assigner *assigner, const MirBlock *from) {
  const MirBlock *block = assigner->block;
  const BlockState *state = &assigner->allocator->blocks[assigner->id];
  if (follows_on(from, block)) {
    assigner->chain = assigner->allocator->blocks[block->predecessors.items[0]].chain;
    RegisterSet kept = 0;
    for (const Live *live = state->live, *end = live + state->live_count; live < end; live++)
      kept |= seat_of(assigner, live->vreg);
    assigner->taken = kept;
    if (block->flags & BLOCK_LANDING) assigner->known = kept;
  } else {
    assign_live_ins(assigner, state, state->rows);
  }

  RegisterSet born = block->opens_frame ? assigner->taken : 0;
  for (const MirOperand *def = from->last->operands, *end = def + from->last->operand_count;
       def < end && mir_is_def(def); def++)
    born |= seat_of(assigner, def->vreg);
  if (born && block->first->opcode != MIR_INCOMING) settle(assigner, block->first, born);
}

static void assign_block(Assigner *assigner, MirBlockId id) {
  Allocator *allocator = assigner->allocator;
  MirBlock *block = assigner->block = mir_block(allocator->function, id);
  assigner->id = id;
  assigner->affordable = block->in_frame ? ~(RegisterSet)0 : ~allocator->costly;
  assigner->carried = block->loop == MIR_NO_BLOCK ? 0 : allocator->blocks[block->loop].carried;
  assigner->touched = 0;
  assigner->reached = NULL;
  BlockState *state = assigner->chain = &allocator->blocks[id];
  if (is_join(block))
    join_enter(assigner);
  else if (id)
    continue_from(assigner, mir_block(allocator->function, block->predecessors.items[0]));

  for (MirInst *inst = state->body; inst != state->body_end; inst = inst->next) {
    assigner->inst = inst;
    if (inst->flags & MIR_COMMUTES) commute(assigner, inst);
    bool is_plain = inst->flags & MIR_IS_PLAIN;
    while (is_plain && !assign_plainly(assigner, inst)) is_plain = spill_load_plainly(assigner);
    if (!is_plain) assign_in_full(assigner, inst);
  }

  block->needs_frame |= (assigner->touched & allocator->costly) != 0;
  allocator->untouched &= ~assigner->touched;
  state->in_use = assigner->taken;
  state->chain = assigner->chain;

  for (uint32_t edge = 0; edge < block->successors.count; edge++) {
    MirBlockId to = block->successors.items[edge];
    if (!follows_on(block, mir_block(allocator->function, to)))
      depart(assigner, mir_block(allocator->function, to), &allocator->blocks[to], state->departures[edge]);
  }
}

/* ---- Loops ---- */

static void assign_ranks(Assigner *assigner, uint32_t first, uint32_t end) {
  for (uint32_t rank = first; rank < end; rank++)
    assign_block(assigner, assigner->allocator->function->order.items[rank]);
}

static bool was_guessed_well(Assigner *assigner, uint32_t first_join) {
  const Allocator *allocator = assigner->allocator;
  for (uint32_t i = first_join; i < allocator->joins.count; i++) {
    MirBlockId id = allocator->joins.items[i];
    if (mir_block(allocator->function, id)->loop_end && join_would_change(assigner, id)) return false;
  }
  return true;
}

static void assign_loop(Assigner *assigner, const MirBlock *header) {
  Allocator *allocator = assigner->allocator;
  uint32_t gaps = allocator->gaps.count, moves = allocator->moves.count, joins = allocator->joins.count;
  RegisterSet untouched = allocator->untouched, written = assigner->written;
  assign_ranks(assigner, header->rank, header->loop_end);
  if (!allocator->function->dag->optimizes || was_guessed_well(assigner, joins)) return;

  allocator->gaps.count = gaps;
  allocator->moves.count = moves;
  allocator->joins.count = joins;
  allocator->untouched = untouched;
  assigner->written = written;

  assigner->is_rehearsed = true;
  assign_ranks(assigner, header->rank, header->loop_end);
  assigner->is_rehearsed = false;
}

void assign_function(Allocator *allocator) {
  MirFunction *function = allocator->function;
  Assigner assigner = {.allocator = allocator,
                       .values = allocator->values,
                       .webs = allocator->webs.items,
                       .wish = 1,
                       .preserved = function->target->preserved_by_c};
  for (unsigned bank = 0; bank < BANK_LIMIT; bank++) assigner.cheap |= function->target->banks[bank].cheap;
  VEC_START(allocator->arena, &allocator->gaps, function->vregs.count / 8 + 8);
  VEC_START(allocator->arena, &allocator->moves, function->vregs.count / 4 + 8);
  VEC_START(allocator->arena, &allocator->joins, function->blocks.count);
  allocator->met_end = allocator->met;
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    BlockState *state = &allocator->blocks[id];
    const MirBlock *block = mir_block(function, id);
    uint64_t row_count = block->predecessors.count + (uint64_t)is_join(block);
    state->rows = ARENA_ARRAY(allocator->arena, Residence, row_count * align_up(state->live_count, ROW_CHUNK));
  }
  for (uint32_t rank = 0; rank < function->order.count;) {
    const MirBlock *block = block_at(allocator, rank);
    if (block->loop_end)
      assign_loop(&assigner, block);
    else
      assign_ranks(&assigner, rank, rank + 1);
    rank = MAX(rank + 1, block->loop_end);
  }
  function->frame.written |= assigner.written;
}
