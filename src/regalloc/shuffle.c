/* Assignment at calls and other instructions with fixed registers: moves operands into them, and whatever else
 * is live out of their way. Spilling has left room for that. */
#include "regalloc/assigner.h"

/* An instruction's fixed registers, and what it needs of the values in the others. */
typedef struct Shuffle {
  RegisterSet inputs, early, outputs; /* Fixed for uses, early results and other results. */
  RegisterSet clobbers;
  RegisterSet dying;
  RegisterSet tied, unfixed; /* Their values have a use that is a result's partner, or that is not fixed. */
  RegisterSet at_home;       /* Inputs that hold their operand already. */
} Shuffle;

static Shuffle survey_constraints(const Assigner *assigner, const MirInst *inst, RegisterSet dying) {
  Shuffle shuffle = {.clobbers = clobbers_of(assigner->allocator, inst), .dying = dying};
  for (const MirOperand *operand = inst->operands, *end = operand + inst->operand_count; operand < end; operand++) {
    if (operand->constraint == MIR_TIED) shuffle.tied |= BIT(inst->operands[operand->partner].reg);
    if (operand->reg >= REGISTER_LIMIT) continue;
    RegisterSet reg = BIT(operand->reg);
    if (operand->constraint != MIR_IN_FIXED) {
      if (!mir_is_def(operand)) shuffle.unfixed |= reg;
    } else if (mir_is_def(operand)) {
      *(operand->role == MIR_DEF ? &shuffle.outputs : &shuffle.early) |= reg;
    } else {
      shuffle.inputs |= reg;
      if (register_of(assigner, operand->vreg) == operand->reg) shuffle.at_home |= reg;
    }
  }
  return shuffle;
}

/* Starts the moves into fixed registers. A dying value's other uses then read that copy, unless it is overwritten. */
static void feed_inputs(Assigner *assigner, MirInst *inst, Shuffle *shuffle, Register *new_homes) {
  Allocator *allocator = assigner->allocator;
  RegisterSet fed = 0;
  for (const MirOperand *use = inst->operands, *end = use + inst->operand_count; use < end; use++) {
    if (mir_is_def(use) || use->constraint != MIR_IN_FIXED || use->reg >= REGISTER_LIMIT || fed & BIT(use->reg))
      continue;
    fed |= BIT(use->reg);
    Register home = register_of(assigner, use->vreg);
    if (allocator->contents[use->reg] != use->vreg)
      moves_add(allocator, move_of(assigner, use->reg,
                                   home == NO_REGISTER ? place_in_memory(allocator, use->vreg) : home, use->vreg));
    if (home != NO_REGISTER && shuffle->dying & ~shuffle->tied & BIT(home)) new_homes[home] = use->reg;
  }
}

/* Moves values out of the way of an instruction's fixed registers and clobbers. Returns the registers of those that
 * are dying, afterwards. */
static RegisterSet shuffle_values(Assigner *assigner, MirInst *inst, Shuffle *shuffle) {
  Allocator *allocator = assigner->allocator;
  Register new_homes[REGISTER_LIMIT];
  memset(new_homes, NO_REGISTER, sizeof new_homes);
  feed_inputs(assigner, inst, shuffle, new_homes);

  RegisterSet overwritten = (shuffle->inputs & ~shuffle->at_home) | shuffle->early;
  RegisterSet written = shuffle->outputs | shuffle->early | shuffle->clobbers;
  RegisterSet held = assigner->taken & ~shuffle->dying, needed = 0;
  FOR_EACH_BIT (reg, shuffle->dying & shuffle->unfixed)
    if (new_homes[reg] == NO_REGISTER) needed |= BIT(reg);
  RegisterSet leaving = (held | (needed & shuffle->tied)) & (overwritten | written), staying = held & ~leaving;

  /* Those that must outlast the instruction choose first, and may push dying ones out in turn. */
  RegisterSet safe = ~(shuffle->inputs | written | staying | (needed & shuffle->tied & ~leaving));
  FOR_EACH_BIT (reg, leaving) {
    RegisterSet candidates = prefer(bank_of(allocator, assigner->holders[reg]) & safe, ~needed);
    new_homes[reg] = choose_register(assigner, assigner->webs[reg], candidates);
    safe &= ~BIT(new_homes[reg]);
    overwritten |= BIT(new_homes[reg]);
    moves_add(allocator, move_of(assigner, new_homes[reg], (MirPlace)reg, assigner->holders[reg]));
  }
  RegisterSet pushed = needed & ~leaving & overwritten;
  RegisterSet used = shuffle->inputs | overwritten | staying | (needed & ~leaving & ~pushed);
  FOR_EACH_BIT (reg, pushed) {
    new_homes[reg] = choose_register(assigner, assigner->webs[reg], bank_of(allocator, assigner->holders[reg]) & ~used);
    used |= BIT(new_homes[reg]);
    moves_add(allocator, move_of(assigner, new_homes[reg], (MirPlace)reg, assigner->holders[reg]));
  }
  moves_flush(allocator, assigner->block, inst, used);

  Resident moved[REGISTER_LIMIT];
  unsigned count = 0;
  FOR_EACH_BIT (reg, leaving & held)
    moved[count++] =
        (Resident){assigner->holders[reg], assigner->webs[reg], new_homes[reg], assigner->clean & BIT(reg)};
  RegisterSet dying = 0;
  FOR_EACH_BIT (reg, needed) dying |= BIT(new_homes[reg] == NO_REGISTER ? reg : new_homes[reg]);
  for (MirOperand *use = inst->operands, *end = use + inst->operand_count; use < end; use++) {
    if (mir_is_def(use) || use->constraint == MIR_IN_FIXED || use->reg == NO_REGISTER) continue;
    if (use->role == MIR_LASTING_USE && shuffle->dying & BIT(use->reg))
      use->reg = NO_REGISTER;
    else if (new_homes[use->reg] != NO_REGISTER)
      use->reg = new_homes[use->reg];
  }
  vacate(assigner, shuffle->dying | leaving);
  while (count--) occupy(assigner, moved[count].reg, moved[count].vreg, moved[count].web, moved[count].is_clean);
  return dying;
}

static void describe_site(Assigner *assigner, const MirInst *inst) {
  MirSite *site = mir_site(inst);
  site->live_out = assigner->taken;
  if (!mir_is_statepoint(inst)) return;
  FOR_EACH_BIT (reg, assigner->taken)
    if (is_reference(assigner->allocator, assigner->holders[reg]))
      VEC_PUSH(assigner->allocator->function->arena, &site->register_roots,
               (RegisterRoot){assigner->holders[reg], (Register)reg, is_in_slot(assigner, (Register)reg)});
}

void assign_constrained(Assigner *assigner, MirInst *inst, RegisterSet dying) {
  Allocator *allocator = assigner->allocator;
  Shuffle shuffle = survey_constraints(assigner, inst, dying);
  dying = shuffle_values(assigner, inst, &shuffle);
  RegisterSet after = assigner->taken | shuffle.outputs | shuffle.early;
  assign_results(assigner, inst, assigner->taken | dying | shuffle.inputs, after, dying);
  allocator->untouched &= ~(shuffle.inputs | shuffle.clobbers);
  if (mir_site(inst)) describe_site(assigner, inst);
  if (mir_is_call(inst))
    FOR_EACH_BIT (reg, allocator->allocatable & ~assigner->taken) allocator->contents[reg] = 0;
  for (const MirOperand *use = inst->operands, *end = use + inst->operand_count; use < end; use++)
    if (use->role == MIR_LASTING_USE && use->is_last && register_of(assigner, use->vreg) != NO_REGISTER)
      vacate(assigner, BIT(register_of(assigner, use->vreg)));
}
