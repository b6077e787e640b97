/* Spilling: lowers register pressure to what the target has.
 *
 * Within a block, the value that leaves is the one whose next use is furthest (Belady's rule). What a loop should
 * start with depends on what it ends with, so each outermost loop is rehearsed once, and only then decided.
 *
 * A value has one slot. It is stored either once, where it is defined, or at each place where it leaves a register
 * without being in its slot, whichever runs less often. So a value that only a rare call displaces costs the
 * common path nothing.
 *
 * Requires    Liveness.
 * Guarantees  With the events applied, each instruction's operands and the values held across it fit the
 *             registers that it leaves them. The webs say where each stretch of residence would best be.
 * Cost        O(instructions × registers), plus the live sets.
 */
#include "regalloc/allocator.h"

/* Dropping what needs no store is cheaper, and remaking a constant cheaper still. */
enum { CLEAN_BONUS = HALF_LIFE, CONSTANT_BONUS = 2 * HALF_LIFE };

/* A value that is used again this soon is worth loading; one that is not used for this long is not worth a
 * preserved register, if it is in its slot already. */
enum { SOON = 20, LONG_AFTER = 7 * HALF_LIFE };

enum { NO_SEAT = REGISTER_LIMIT }; /* It can be written to, which saves a test. */

typedef struct Seat {
  Vreg vreg;
  WebId web;
  Position next_use;
} Seat;

/* Residents sit in seats, which are numbered like registers only so that they can be counted the same way. */
typedef struct Spiller {
  Allocator *allocator;
  bool is_rehearsing;
  uint32_t loop_count;
  const MirBlock *block;
  MirInst *inst;
  Position position;
  RegisterSet taken, clean;
  Seat seats[NO_SEAT + 1];
} Spiller;

/* What an instruction asks for: sets of seats, and of real registers. */
typedef struct Demand {
  RegisterSet read, in_register, in_fixed, lasting, dying; /* Seats. */
  RegisterSet fixed_before, fixed_after;                   /* Registers. */
  uint8_t early_defs[BANK_LIMIT], defs[BANK_LIMIT];
  bool has_tie;
} Demand;

static RegisterSet seat_of(const Spiller *spiller, Vreg vreg) {
  Register seat = spiller->allocator->values[vreg].reg;
  return seat == NO_REGISTER ? 0 : BIT(seat);
}

static WebId new_web(Spiller *spiller) { return spiller->is_rehearsing ? 0 : web_create(spiller->allocator); }

static inline RegisterSet seat(Spiller *spiller, Vreg vreg, WebId web, Position next_use, bool is_clean) {
  unsigned index = lowest_bit(bank_of(spiller->allocator, vreg) & ~spiller->taken);
  spiller->seats[index] = (Seat){vreg, web, next_use};
  spiller->allocator->values[vreg].reg = (Register)index;
  spiller->taken |= BIT(index);
  spiller->clean = (spiller->clean & ~BIT(index)) | (RegisterSet)is_clean << index;
  return BIT(index);
}

static inline void vacate(Spiller *spiller, RegisterSet seats) {
  Allocator *allocator = spiller->allocator;
  FOR_EACH_BIT (index, seats & spiller->taken) {
    allocator->values[spiller->seats[index].vreg].reg = NO_REGISTER;
    allocator->webs.items[spiller->seats[index].web].end = allocator->webs.count;
  }
  spiller->taken &= ~seats;
}

static void add_event(Spiller *spiller, EventKind kind, Vreg vreg, WebId web) {
  Allocator *allocator = spiller->allocator;
  if (!spiller->is_rehearsing) VEC_PUSH(allocator->arena, &allocator->events, (Event){spiller->inst, vreg, kind, web});
}

/* Sends residents to memory. Those that the instruction reads from a register stay until it has. */
static void displace(Spiller *spiller, Demand *demand, RegisterSet seats, RegisterSet staying) {
  FOR_EACH_BIT (index, seats) {
    Vreg vreg = spiller->seats[index].vreg;
    if (!spiller->is_rehearsing && !(spiller->clean & BIT(index)))
      note_store(spiller->allocator, vreg, spiller->block->frequency);
    add_event(spiller, staying & BIT(index) ? EVENT_RELEASE : EVENT_EVICT, vreg, 0);
  }
  spiller->clean |= seats;
  demand->dying |= seats & staying;
  RegisterSet gone = seats & ~staying;
  vacate(spiller, gone);
  demand->read &= ~gone;
  demand->dying &= ~gone;
  demand->lasting &= ~gone;
}

static RegisterSet choose_victim(const Spiller *spiller, RegisterSet candidates) {
  if (!candidates)
    trap_reject(spiller->allocator->arena->trap,
                ir_inst(spiller->allocator->function->dag->source, spiller->inst->origin)->position,
                "this needs more registers at once than the target has");
  uint64_t best = 0;
  FOR_EACH_BIT (index, candidates) {
    const Seat *seat = &spiller->seats[index];
    uint64_t distance = seat->next_use;
    if (spiller->clean & BIT(index))
      distance += is_constant(spiller->allocator, seat->vreg) ? CONSTANT_BONUS : CLEAN_BONUS;
    best = MAX(best, distance * REGISTER_LIMIT + index);
  }
  return BIT(best % REGISTER_LIMIT);
}

static RegisterSet reload(Spiller *spiller, Demand *demand, Vreg vreg) {
  RegisterSet bank = bank_of(spiller->allocator, vreg);
  if (!(bank & ~spiller->taken)) {
    RegisterSet idle = bank & ~demand->read & ~demand->lasting;
    displace(spiller, demand, choose_victim(spiller, idle ? idle : bank & ~demand->in_register), 0);
    demand->in_fixed &= spiller->taken;
  }
  WebId web = new_web(spiller);
  add_event(spiller, EVENT_RELOAD, vreg, web);
  return seat(spiller, vreg, web, 0, true);
}

/* The first operand is overwritten, and the second may come from memory: so put first the one that is finished
 * with and in a register. If both are, continue the value that goes round a loop. */
static void commute(const Spiller *spiller, MirInst *inst, Position *next_uses) {
  const Allocator *allocator = spiller->allocator;
  MirOperand *pair = &inst->operands[1];
  unsigned merit[2];
  for (unsigned i = 0; i < 2; i++) {
    const ValueState *value = &allocator->values[pair[i].vreg];
    bool is_resident = value->reg != NO_REGISTER;
    merit[i] = is_resident ? (pair[i].is_last ? 2 + value->follows_phi : 0) : 1;
  }
  if (merit[0] >= merit[1]) return;
  MirOperand first = pair[0];
  pair[0].vreg = pair[1].vreg;
  pair[0].is_last = pair[1].is_last;
  pair[1].vreg = first.vreg;
  pair[1].is_last = first.is_last;
  Position next_use = next_uses[1];
  next_uses[1] = next_uses[2];
  next_uses[2] = next_use;
}

static void note_use(Spiller *spiller, Demand *demand, const MirOperand *use, RegisterSet seat, Position next_use) {
  spiller->seats[lowest_bit(seat)].next_use = next_use;
  if (use->constraint == MIR_IN_REGISTER ||
      (use->constraint == MIR_ANYWHERE && is_constant(spiller->allocator, use->vreg)))
    demand->in_register |= seat;
  if (use->constraint == MIR_IN_FIXED) demand->in_fixed |= seat;
  if (use->role == MIR_LASTING_USE) {
    demand->lasting |= seat;
    return;
  }
  demand->read |= seat;
  if (use->is_last) demand->dying |= seat;
}

/* Returns whether a use is not resident. */
static bool survey_operands(Spiller *spiller, Demand *demand, const Position *next_uses) {
  const MirInst *inst = spiller->inst;
  bool lacks_some = false;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const MirOperand *operand = &inst->operands[i];
    if (!operand->vreg) continue;
    RegisterSet fixed = operand->constraint == MIR_IN_FIXED ? BIT(operand->reg) : 0;
    demand->fixed_after |= fixed;
    if (operand->role != MIR_DEF) demand->fixed_before |= fixed;
    if (mir_is_def(operand)) {
      unsigned bank = spiller->allocator->values[operand->vreg].bank;
      demand->defs[bank] += !fixed;
      demand->early_defs[bank] += !fixed && operand->role == MIR_EARLY_DEF;
      demand->has_tie |= operand->constraint == MIR_TIED;
      continue;
    }
    RegisterSet seat = seat_of(spiller, operand->vreg);
    if (seat) note_use(spiller, demand, operand, seat, next_uses[i]);
    lacks_some |= !seat;
  }
  return lacks_some;
}

/* A fixed operand is loaded straight into its register, and does not become resident. */
static void reload_operands(Spiller *spiller, Demand *demand, const Position *next_uses) {
  const MirInst *inst = spiller->inst;
  RegisterSet reloaded = 0;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const MirOperand *use = &inst->operands[i];
    if (mir_is_def(use) || use->constraint == MIR_IN_FIXED || seat_of(spiller, use->vreg)) continue;
    if (use->constraint == MIR_ANYWHERE && !is_constant(spiller->allocator, use->vreg)) {
      bool pays = mir_is_target_inst(inst) && !use->is_last && next_uses[i] - spiller->position < SOON;
      if (!pays || count_bits(bank_of(spiller->allocator, use->vreg) & ~spiller->taken) < 2) continue;
    }
    RegisterSet seat = reload(spiller, demand, use->vreg);
    reloaded |= seat;
    note_use(spiller, demand, use, seat, next_uses[i]);
  }
  for (uint32_t i = 0; reloaded && i < inst->operand_count; i++) {
    const MirOperand *operand = &inst->operands[i];
    RegisterSet seat = seat_of(spiller, operand->vreg) & reloaded;
    if (seat) note_use(spiller, demand, operand, seat, next_uses[i]);
  }
  /* To load a value and then copy it, so that the copy can be overwritten, gains nothing over loading it again. */
  for (uint32_t i = 0; demand->has_tie && i < inst->operand_count; i++) {
    if (inst->operands[i].constraint != MIR_TIED) continue;
    unsigned partner = inst->operands[i].partner;
    RegisterSet seat = seat_of(spiller, inst->operands[partner].vreg) & reloaded & ~demand->dying & ~demand->lasting;
    if (seat && next_uses[partner] - spiller->position >= SOON) displace(spiller, demand, seat, seat);
  }
}

/* Displaces values from among `seats` until at most `limit` of them are held across the instruction. */
static void limit_held(Spiller *spiller, Demand *demand, RegisterSet seats, int limit) {
  for (RegisterSet held; held = seats & spiller->taken & ~demand->dying, (int)count_bits(held) > limit;) {
    RegisterSet candidates = held & ~(demand->lasting & demand->in_register);
    displace(spiller, demand, !limit && candidates ? candidates : choose_victim(spiller, candidates), demand->read);
  }
}

/* Displaces what may not stay in a register across a call, however many are preserved. */
static void prepare_call(Spiller *spiller, Demand *demand) {
  const Allocator *allocator = spiller->allocator;
  const MirFunction *function = allocator->function;
  const Dag *dag = function->dag;
  bool is_statepoint = mir_is_statepoint(spiller->inst);
  RegisterSet leaving = 0, references = 0, clobbers = clobbers_of(allocator, spiller->inst);
  FOR_EACH_BIT (index, spiller->taken & ~demand->dying) {
    const Seat *seat = &spiller->seats[index];
    const VregInfo *info = mir_vreg(function, seat->vreg);
    RegisterSet bank = bank_of(allocator, seat->vreg);
    if (info->flags & VREG_REFERENCE) references |= BIT(index);
    if (!(bank & clobbers)) continue;
    bool is_idle = spiller->clean & BIT(index) && seat->next_use - spiller->position > LONG_AFTER;
    bool is_too_wide = type_size(info->type) > function->target->half_bytes && bank & function->target->half_preserved;
    if (info->flags & VREG_CONSTANT || is_idle || is_too_wide) leaving |= BIT(index);
  }
  /* After a second return from setjmp, registers are as they were at the first. */
  if (dag->frame.calls_returns_twice) leaving = spiller->taken;
  /* Unless it says so, a runtime that takes no roots in registers cannot read deopt state there either. */
  Choice deopt = dag->options->deopt_in_registers;
  if (is_statepoint && (deopt == CHOICE_UNSTATED ? !dag->options->max_register_roots : deopt == CHOICE_NO))
    leaving |= deopt == CHOICE_NO ? demand->lasting & ~references : demand->lasting;
  limit_held(spiller, demand, leaving & ~(demand->lasting & demand->in_register), 0);
  if (is_statepoint)
    limit_held(spiller, demand, references, (int)MIN(dag->options->max_register_roots, REGISTER_LIMIT));
}

/* A tied result needs a register of its own from the start, unless it can take over its partner's. */
static unsigned count_copies(const Spiller *spiller, const Demand *demand, RegisterSet bank) {
  const MirInst *inst = spiller->inst;
  RegisterSet claimable = demand->dying;
  unsigned copies = 0;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (inst->operands[i].constraint != MIR_TIED) continue;
    RegisterSet seat = seat_of(spiller, inst->operands[inst->operands[i].partner].vreg) & bank;
    copies += seat && !(seat & claimable);
    claimable &= ~seat;
  }
  return copies;
}

static void make_room(Spiller *spiller, Demand *demand, RegisterSet clobbers) {
  for (unsigned index = 0; index < BANK_LIMIT; index++) {
    RegisterSet bank = spiller->allocator->banks[index];
    if (!demand->defs[index] && !(bank & (demand->fixed_after | clobbers))) continue;
    int after = (int)count_bits(bank & ~demand->fixed_after & ~clobbers) - demand->defs[index];
    limit_held(spiller, demand, bank, MAX(after, 0));
    if (!demand->has_tie && !demand->early_defs[index] && !(bank & demand->fixed_before)) continue;

    for (;;) {
      unsigned extra = demand->early_defs[index] + (demand->has_tie ? count_copies(spiller, demand, bank) : 0);
      RegisterSet present = bank & spiller->taken & ~(demand->dying & demand->in_fixed & ~demand->in_register);
      if (count_bits(present) + extra <= count_bits(bank & ~demand->fixed_before)) break;
      displace(spiller, demand, choose_victim(spiller, present & ~demand->in_register), demand->in_fixed);
    }
  }
}

static void note_preferences(Spiller *spiller, const Demand *demand, RegisterSet clobbers) {
  const Allocator *allocator = spiller->allocator;
  const MirInst *inst = spiller->inst;
  for (uint32_t i = 0; demand->in_fixed && i < inst->operand_count; i++) {
    const MirOperand *use = &inst->operands[i];
    RegisterSet seat = use->constraint == MIR_IN_FIXED && !mir_is_def(use) ? seat_of(spiller, use->vreg) : 0;
    if (seat & demand->dying || (seat && !clobbers))
      web_hint(web_find(allocator, spiller->seats[lowest_bit(seat)].web), use->reg, spiller->block->frequency);
  }
  FOR_EACH_BIT (index, spiller->taken & ~demand->dying) {
    Web *web = web_find(allocator, spiller->seats[index].web);
    if (clobbers & bank_of(allocator, spiller->seats[index].vreg)) {
      web->call_weight += spiller->block->frequency + SIZE_COST;
      web->last_call_rank = spiller->block->rank;
    } else {
      web->avoided |= demand->fixed_after;
    }
  }
}

/* A result continues the web of the dying operand that it would overwrite. Returns that operand's seat, if any. */
static inline RegisterSet choose_web(Spiller *spiller, const MirInst *inst, const MirOperand *def, RegisterSet dying) {
  ValueState *values = spiller->allocator->values, *value = &values[def->vreg];
  bool has_partner = def->constraint == MIR_TIED || def->constraint == MIR_HINTED;
  Vreg partner = has_partner ? inst->operands[def->partner].vreg : 0;
  RegisterSet seat = seat_of(spiller, partner) & dying & bank_of(spiller->allocator, def->vreg);
  value->web = seat ? spiller->seats[lowest_bit(seat)].web : new_web(spiller);
  value->follows_phi = seat && values[partner].follows_phi;
  return seat;
}

static void define_results(Spiller *spiller, const Demand *demand, const Position *next_uses) {
  Allocator *allocator = spiller->allocator;
  const MirInst *inst = spiller->inst;
  RegisterSet finished = demand->dying, claimable = demand->dying;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const MirOperand *operand = &inst->operands[i];
    if (operand->role == MIR_LASTING_USE && operand->is_last) finished |= seat_of(spiller, operand->vreg);
    if (!mir_is_def(operand)) continue;
    claimable &= ~choose_web(spiller, inst, operand, claimable);
    Web *web = web_find(allocator, allocator->values[operand->vreg].web);
    if (operand->constraint == MIR_IN_FIXED) web_hint(web, operand->reg, spiller->block->frequency);
    if (operand->constraint == MIR_TIED) web->avoided |= demand->fixed_after;
  }
  vacate(spiller, finished);
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const MirOperand *def = &inst->operands[i];
    if (mir_is_def(def) && !def->is_last)
      seat(spiller, def->vreg, allocator->values[def->vreg].web, next_uses[i], false);
  }
}

/* Most instructions find their operands resident and a seat free, and leave nothing to decide. */
static bool pass_plainly(Spiller *spiller, const MirInst *inst, const Position *next_uses) {
  ValueState *values = spiller->allocator->values;
  const MirOperand *operands = inst->operands;
  bool has_result = inst->operand_count && operands->role == MIR_DEF;
  if (has_result && !(bank_of(spiller->allocator, operands->vreg) & ~spiller->taken)) return false;
  RegisterSet dying = 0;
  for (uint32_t i = has_result; i < inst->operand_count; i++) {
    Register index = values[operands[i].vreg].reg;
    if (index == NO_REGISTER) return false;
    spiller->seats[index].next_use = next_uses[i];
    dying |= (RegisterSet)operands[i].is_last << index;
  }
  if (has_result) choose_web(spiller, inst, operands, dying);
  vacate(spiller, dying);
  if (has_result && !operands->is_last) seat(spiller, operands->vreg, values[operands->vreg].web, next_uses[0], false);
  return true;
}

static void spill_inst(Spiller *spiller, MirInst *inst, Position *next_uses) {
  spiller->inst = inst;
  if (inst->flags & MIR_COMMUTES) commute(spiller, inst, next_uses);
  if (inst->flags & MIR_IS_PLAIN && pass_plainly(spiller, inst, next_uses)) return;
  Demand demand = {0};
  if (survey_operands(spiller, &demand, next_uses)) reload_operands(spiller, &demand, next_uses);
  if (demand.fixed_after & spiller->allocator->function->frame.reserved)
    trap_reject(spiller->allocator->arena->trap,
                ir_inst(spiller->allocator->function->dag->source, inst->origin)->position,
                "this needs the register that the function's frame is addressed from");
  RegisterSet clobbers = clobbers_of(spiller->allocator, inst);
  if (mir_is_call(inst)) prepare_call(spiller, &demand);
  make_room(spiller, &demand, clobbers);
  if ((demand.fixed_after | clobbers) && !spiller->is_rehearsing) note_preferences(spiller, &demand, clobbers);
  define_results(spiller, &demand, next_uses);
}

static void seat_all(Spiller *spiller, Residents residents) {
  vacate(spiller, spiller->taken);
  for (const Resident *resident = residents.items; resident < residents.items + residents.count; resident++)
    seat(spiller, resident->vreg, resident->web, 0, resident->is_clean);
}

/* Keeps the residents that are live into the block, and tells each its next use. */
static void keep_live(Spiller *spiller, const BlockState *state) {
  RegisterSet kept = 0;
  for (const LiveIn *live = state->live, *end = live + state->live_count; live < end; live++) {
    unsigned index = MIN(spiller->allocator->values[live->vreg].reg, NO_SEAT);
    spiller->seats[index].next_use = state->start + live->next_use;
    kept |= (RegisterSet)(index != NO_SEAT) << index % REGISTER_LIMIT;
  }
  vacate(spiller, ~kept);
}

static void spill_block(Spiller *spiller, MirBlockId id) {
  Allocator *allocator = spiller->allocator;
  const MirBlock *block = mir_block(allocator->function, id);
  BlockState *state = &allocator->blocks[id];
  if (is_join(block)) {
    vacate(spiller, spiller->taken);
    join_choose_residents(allocator, id);
    uint64_t header = block->loop_end && !spiller->is_rehearsing ? BIT(spiller->loop_count++ % 64) : 0;
    for (uint32_t i = 0; i < state->entry.count; i++) {
      WebId web = state->entry.items[i].web = new_web(spiller);
      allocator->webs.items[web].headers = header;
    }
    seat_all(spiller, state->entry);
  } else if (id && mir_block(allocator->function, block->predecessors.items[0]) != spiller->block) {
    seat_all(spiller, allocator->blocks[block->predecessors.items[0]].exit);
  }
  spiller->block = block;
  keep_live(spiller, state);

  Position *next_uses = allocator->next_uses.items + state->next_uses_end;
  spiller->position = state->start;
  for (MirInst *inst = first_after_phis(block); inst; inst = inst->next) {
    spill_inst(spiller, inst, next_uses -= inst->operand_count);
    spiller->position += length_of(inst);
  }

  state->exit = (Residents){ARENA_ARRAY(allocator->arena, Resident, count_bits(spiller->taken)), 0};
  FOR_EACH_BIT (index, spiller->taken) {
    const Seat *seat = &spiller->seats[index];
    state->exit.items[state->exit.count++] =
        (Resident){seat->vreg, seat->web, NO_REGISTER, spiller->clean & BIT(index)};
  }
}

void spill_function(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  Spiller spiller = {.allocator = allocator};
  VEC_RESERVE(allocator->arena, &allocator->webs, function->vregs.count);
  web_create(allocator); /* Stands for all those of a rehearsal. */
  VEC_FOR_EACH (id, &function->order) {
    const MirBlock *block = mir_block(function, *id);
    if (block->loop_end && block->loop_depth == 1 && function->dag->optimizes) {
      spiller.is_rehearsing = true;
      for (uint32_t rank = block->rank; rank < block->loop_end; rank++)
        spill_block(&spiller, function->order.items[rank]);
      spiller.is_rehearsing = false;
    }
    spill_block(&spiller, *id);
  }
  vacate(&spiller, spiller.taken);
  VEC_FOR_EACH (id, &function->order)
    if (is_join(mir_block(function, *id))) join_connect_edges(allocator, *id);

  VEC_FOR_EACH (vreg, &allocator->spilled) {
    ValueState *value = &allocator->values[*vreg];
    const MirBlock *home = mir_block(function, value->home);
    value->is_stored_at_birth =
        !value->is_memory_phi && home->in_frame && home->frequency + SIZE_COST <= 1.05F * value->store_cost;
  }
}
