/* Spilling: makes an instruction's operands resident, and room for them, its results and what lives across it.
 *
 * The value that leaves is the one whose next use is furthest (Belady's rule, as in Braun and Hack 2009).
 *
 * Guarantees  The operands and the values held across the instruction fit the registers that it leaves them, though
 *             they may not yet be in the right ones.
 * Cost        O(operands + registers²) for each instruction.
 */
#include "regalloc/assign/assigner.h"

/* Dropping what needs no store is cheaper, and remaking a constant cheaper still. One that is in the way saves a move.
 */
enum { CLEAN_BONUS = HALF_LIFE, CONSTANT_BONUS = 2 * HALF_LIFE, IN_THE_WAY_BONUS = 3 * HALF_LIFE / 4 };

/* A value that is used again this soon is worth loading; one that is not used for this long is not worth moving to a
 * preserved register, if it is in its slot already. */
enum { SOON = 20, LONG_AFTER = 4 * HALF_LIFE };

static _Noreturn void refuse(const Assigner *assigner, const char *reason) {
  const Allocator *allocator = assigner->allocator;
  trap_reject(allocator->arena->trap, ir_inst(allocator->function->dag->source, assigner->inst->origin)->position, "%s",
              reason);
}

static RegisterSet fixed_registers(const Demand *demand) { return demand->inputs | demand->early | demand->outputs; }

/* Sends residents to memory. Those that the instruction reads from a register stay until it has. */
static void displace(Assigner *assigner, Demand *demand, RegisterSet registers, RegisterSet staying) {
  FOR_EACH_BIT (reg, registers) {
    Value *value = holder_of(assigner, reg);
    if (!(value->residence & CLEAN)) plan_alone(assigner, OWN_MEMORY, (MirPlace)reg, assigner->holders[reg]);
    value->residence |= CLEAN;
    Web *web = web_at(assigner, value->web);
    web->call_weight = web->held_weight; /* It will not be there for all the calls that it was expected to. */
  }
  RegisterSet kept = ~registers | staying;
  assigner->taken &= kept;
  demand->dying = (demand->dying | registers) & kept;
  demand->read &= kept;
  demand->in_fixed &= kept;
  demand->lasting &= kept;
}

static RegisterSet choose_victim(Assigner *assigner, const Demand *demand, RegisterSet candidates) {
  if (!candidates) refuse(assigner, "this needs more registers at once than the target has");
  RegisterSet in_the_way = demand->clobbers | fixed_registers(demand);
  uint64_t best = 0;
  FOR_EACH_BIT (reg, candidates) {
    const Value *value = holder_of(assigner, reg);
    uint64_t distance = next_use_of(assigner, assigner->holders[reg]) + (in_the_way >> reg & 1) * IN_THE_WAY_BONUS;
    if (value->residence & CLEAN) distance += is_constant(value) ? CONSTANT_BONUS : CLEAN_BONUS;
    best = MAX(best, distance * REGISTER_LIMIT + reg);
  }
  return BIT(best % REGISTER_LIMIT);
}

/* ---- Operands ---- */

static inline bool needs_register(const Assigner *assigner, const MirOperand *use) {
  return (use->constraint == MIR_IN_REGISTER) |
         ((use->constraint == MIR_ANYWHERE) & is_constant(&assigner->values[use->vreg]));
}

static inline void note_use(const Assigner *assigner, Demand *demand, const MirOperand *use, RegisterSet seat) {
  if (use->constraint == MIR_IN_FIXED)
    demand->in_fixed |= seat;
  else
    demand->in_register |= seat * needs_register(assigner, use);
  if (use->role == MIR_LASTING_USE) {
    demand->lasting |= seat;
    return;
  }
  demand->read |= seat;
  demand->dying |= seat * use->is_last;
}

static inline void note_result(const Assigner *assigner, Demand *demand, const MirOperand *def) {
  if (def->constraint == MIR_IN_FIXED) {
    *(def->role == MIR_DEF ? &demand->outputs : &demand->early) |= BIT(def->reg);
    return;
  }
  unsigned bank = assigner->values[def->vreg].bank;
  demand->defs[bank]++;
  demand->early_defs[bank] += def->role == MIR_EARLY_DEF;
  demand->has_tie |= def->constraint == MIR_TIED;
  demand->has_free_defs = true;
}

/* Returns whether a use that is not fixed is not resident. */
static bool survey_operands(const Assigner *assigner, Demand *demand) {
  const MirInst *inst = assigner->inst;
  bool lacks_some = false;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const MirOperand *operand = &inst->operands[i];
    if (!operand->vreg) continue;
    if (mir_is_def(operand)) {
      demand->defs_end = i + 1;
      note_result(assigner, demand, operand);
      continue;
    }
    RegisterSet seat = seat_of(assigner, operand->vreg);
    note_use(assigner, demand, operand, seat);
    if (operand->constraint == MIR_IN_FIXED) {
      demand->inputs |= BIT(operand->reg);
    } else {
      demand->has_free_uses = true;
      lacks_some |= !seat;
    }
  }
  return lacks_some;
}

static bool runs_on_most_trips(const Assigner *assigner) {
  const MirBlock *block = assigner->block;
  return block->loop != MIR_NO_BLOCK &&
         2 * block->frequency > mir_block(assigner->allocator->function, block->loop)->frequency;
}

/* A value is often still in the register that it left. Otherwise it gets one that suits it, or else the result that
 * will overwrite it. One must be free. */
static RegisterSet reload(Assigner *assigner, Vreg vreg, bool is_overwritten, RegisterSet fixed) {
  Value *value = &assigner->values[vreg];
  const Value *heir = &assigner->values[is_overwritten ? assigner->inst->operands->vreg : vreg];
  if (is_overwritten) assigner->wish = heir->wish;
  Register reg = register_in(value->residence);
  if (!holds(assigner, reg, vreg)) {
    reg = choose_register(assigner, heir, prefer(bank_of(assigner->allocator, vreg) & ~assigner->taken, ~fixed), 0);
    if (!holds(assigner, reg, vreg)) plan_alone(assigner, reg, OWN_MEMORY, vreg);
  }
  if (is_constant(value) && runs_on_most_trips(assigner)) value->remade_in = assigner->block->loop;
  occupy(assigner, vreg, reg | CLEAN);
  claim(assigner, value, reg);
  return BIT(reg);
}

/* Whether the first result will take over the register that a use is loaded into. To load a value and then copy it, so
 * that the copy can be overwritten, gains nothing over loading it again. */
static bool gives_way(Assigner *assigner, const MirOperand *use) {
  const MirOperand *def = assigner->inst->operands;
  if (def->constraint < MIR_TIED || use != &def[def->partner]) return false;
  return use->is_last || (def->constraint == MIR_TIED && next_use_of(assigner, use->vreg) >= SOON);
}

static bool pays_to_load(Assigner *assigner, const MirOperand *use) {
  RegisterSet available = bank_of(assigner->allocator, use->vreg) & ~assigner->taken;
  return mir_is_target_inst(assigner->inst) && !use->is_last && available && !is_power_of_two(available) &&
         next_use_of(assigner, use->vreg) < SOON;
}

/* A fixed operand is loaded straight into its register, and does not become resident. */
static void reload_operands(Assigner *assigner, Demand *demand) {
  const MirOperand *operands = assigner->inst->operands, *end = operands + assigner->inst->operand_count;
  RegisterSet overwritten = 0;
  for (const MirOperand *use = operands; use < end; use++) {
    if (mir_is_def(use) || use->constraint == MIR_IN_FIXED || seat_of(assigner, use->vreg)) continue;
    if (!needs_register(assigner, use) && !pays_to_load(assigner, use)) continue;
    RegisterSet bank = bank_of(assigner->allocator, use->vreg), idle = bank & ~demand->read & ~demand->lasting;
    if (!(bank & ~assigner->taken))
      displace(assigner, demand, choose_victim(assigner, demand, idle ? idle : bank & ~demand->in_register), 0);
    bool is_overwritten = gives_way(assigner, use);
    RegisterSet seat = reload(assigner, use->vreg, is_overwritten, fixed_registers(demand));
    overwritten |= is_overwritten * seat;
    note_use(assigner, demand, use, seat);
  }
  for (const MirOperand *use = operands; use < end; use++)
    if (use->vreg && !mir_is_def(use)) note_use(assigner, demand, use, seat_of(assigner, use->vreg));
  overwritten &= ~demand->dying & ~demand->lasting;
  if (overwritten) displace(assigner, demand, overwritten, overwritten);
}

bool spill_load_plainly(Assigner *assigner) {
  const MirInst *inst = assigner->inst;
  bool has_loaded = false;
  for (const MirOperand *use = inst->operands, *end = use + inst->operand_count; use < end; use++) {
    if (mir_is_def(use) | (seat_of(assigner, use->vreg) != 0)) continue;
    bool has_room = bank_of(assigner->allocator, use->vreg) & ~assigner->taken;
    if (!has_room || !needs_register(assigner, use)) return false;
    bool is_overwritten = gives_way(assigner, use);
    if (is_overwritten && !use->is_last) return false;
    reload(assigner, use->vreg, is_overwritten, 0);
    has_loaded = true;
  }
  return has_loaded;
}

/* ---- What lives across ---- */

/* Displaces values from among `registers` until at most `limit` of them are held across the instruction. */
static void limit_held(Assigner *assigner, Demand *demand, RegisterSet registers, int limit) {
  for (RegisterSet held; held = registers & assigner->taken & ~demand->dying, held && (int)count_bits(held) > limit;) {
    RegisterSet candidates = held & ~(demand->lasting & demand->in_register);
    displace(assigner, demand, !limit && candidates ? candidates : choose_victim(assigner, demand, candidates),
             demand->read);
  }
}

/* Displaces what may not stay in a register across a call, however many are preserved. */
static void prepare_call(Assigner *assigner, Demand *demand) {
  const Allocator *allocator = assigner->allocator;
  const MirFunction *function = allocator->function;
  const Dag *dag = function->dag;
  RegisterSet leaving = 0, references = 0, clean = 0;
  FOR_EACH_BIT (reg, assigner->taken & ~demand->dying) {
    const VregInfo *info = mir_vreg(function, assigner->holders[reg]);
    const Value *value = holder_of(assigner, reg);
    references |= (RegisterSet)((info->flags & VREG_REFERENCE) != 0) << reg;
    if (!(allocator->banks[value->bank] & demand->clobbers)) continue;
    leaving |= (RegisterSet)(is_constant(value) | is_too_wide(allocator, assigner->holders[reg])) << reg;
    clean |= (RegisterSet)((value->residence & CLEAN) != 0) << reg;
  }
  /* After a second return from setjmp, registers are as they were at the first. */
  if (dag->frame.calls_returns_twice) leaving = assigner->taken;
  bool is_statepoint = mir_is_statepoint(assigner->inst);
  if (is_statepoint) {
    /* Unless it says so, a runtime that takes no roots in registers cannot read deopt state there either. */
    Choice deopt = dag->options->deopt_in_registers;
    if (deopt == CHOICE_UNSTATED ? !dag->options->max_register_roots : deopt == CHOICE_NO)
      leaving |= deopt == CHOICE_NO ? demand->lasting & ~references : demand->lasting;
    if (!dag->options->max_register_roots) leaving |= references;
  }
  FOR_EACH_BIT (reg, clean & demand->clobbers & ~leaving)
    if (next_use_of(assigner, assigner->holders[reg]) > LONG_AFTER) leaving |= BIT(reg);
  if (leaving) limit_held(assigner, demand, leaving & ~(demand->lasting & demand->in_register), 0);
  if (is_statepoint)
    limit_held(assigner, demand, references, (int)MIN(dag->options->max_register_roots, REGISTER_LIMIT));
}

/* A tied result needs a register of its own from the start, unless it can take over its partner's. */
static unsigned count_copies(const Assigner *assigner, const Demand *demand, RegisterSet bank) {
  const MirOperand *operands = assigner->inst->operands;
  RegisterSet claimable = demand->dying;
  unsigned copies = 0;
  for (uint32_t i = 0; i < demand->defs_end; i++) {
    if (operands[i].constraint != MIR_TIED) continue;
    RegisterSet seat = seat_of(assigner, operands[operands[i].partner].vreg) & bank;
    copies += seat && !(seat & claimable);
    claimable &= ~seat;
  }
  return copies;
}

static void make_room(Assigner *assigner, Demand *demand, unsigned index) {
  RegisterSet bank = assigner->allocator->banks[index];
  RegisterSet lost = fixed_registers(demand) | demand->clobbers, fixed_before = demand->inputs | demand->early;

  int after = (int)count_bits(bank & ~lost) - demand->defs[index];
  limit_held(assigner, demand, bank, MAX(after, 0));
  if (!demand->has_tie && !demand->early_defs[index] && !(bank & fixed_before && demand->has_free_uses)) return;

  for (;;) {
    unsigned extra = demand->early_defs[index] + (demand->has_tie ? count_copies(assigner, demand, bank) : 0);
    RegisterSet present = bank & assigner->taken & ~(demand->dying & demand->in_fixed & ~demand->in_register);
    if (count_bits(present) + extra <= count_bits(bank & ~fixed_before)) break;
    displace(assigner, demand, choose_victim(assigner, demand, present & ~demand->in_register), demand->in_fixed);
  }
}

void spill_for_inst(Assigner *assigner, Demand *demand) {
  const Allocator *allocator = assigner->allocator;
  bool is_call = mir_is_call(assigner->inst);
  demand->read = demand->in_register = demand->in_fixed = demand->lasting = demand->dying = 0;
  demand->inputs = demand->early = demand->outputs = 0;
  demand->clobbers = is_call ? clobbers_of(allocator, assigner->inst) : 0;
  demand->defs_end = 0;
  memset(demand->defs, 0, sizeof demand->defs);
  memset(demand->early_defs, 0, sizeof demand->early_defs);
  demand->has_free_uses = demand->has_free_defs = demand->has_tie = false;
  if (survey_operands(assigner, demand)) reload_operands(assigner, demand);
  RegisterSet fixed = fixed_registers(demand);
  if (fixed & allocator->function->frame.reserved)
    refuse(assigner, "this needs the register that the function's frame is addressed from");
  if (is_call) prepare_call(assigner, demand);
  bool is_in_the_way = assigner->taken & ~demand->dying & (fixed | demand->clobbers);
  if (!(is_in_the_way | demand->has_free_uses | demand->has_free_defs)) return;
  unsigned crowded = 0;
  for (unsigned i = 0; i < BANK_LIMIT; i++) {
    RegisterSet bank = allocator->banks[i];
    bool is_wanted = demand->defs[i] | ((bank & (fixed | demand->clobbers)) != 0);
    crowded |= (unsigned)(is_wanted & ((bank & assigner->taken) != 0)) << i;
  }
  FOR_EACH_BIT (bank, crowded) make_room(assigner, demand, (unsigned)bank);
}
