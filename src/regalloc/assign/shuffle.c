/* Puts an instruction's operands in their fixed registers, and moves whatever else is live out of their way and out of
 * what it clobbers. Spilling has left room for that. */
#include "regalloc/assign/assigner.h"
#include "support/padded.h"

typedef struct Shuffle {
  RegisterSet tied, unfixed; /* Their values have a use that is a result's partner, or that is not fixed. */
  RegisterSet overwritten;   /* Before the instruction reads its operands. */
  RegisterSet relocated;     /* Those whose values have `new_seats`. */
  Register new_seats[REGISTER_LIMIT];
} Shuffle;

/* Gives each use that is not fixed the register, or the slot, where its value now lies. */
static void place_free_uses(Assigner *assigner, const Demand *demand, Shuffle *shuffle) {
  MirInst *inst = assigner->inst;
  for (MirOperand *use = inst->operands, *end = use + inst->operand_count; use < end; use++) {
    if (mir_is_def(use) || use->constraint == MIR_IN_FIXED) continue;
    RegisterSet seat = seat_of(assigner, use->vreg);
    if (use->role == MIR_LASTING_USE) seat &= ~demand->dying;
    use->reg = seat ? (Register)lowest_bit(seat) : NO_REGISTER;
    shuffle->unfixed |= seat;
    if (!seat && inst->opcode != MIR_KEEP_ALIVE) assigner->block->needs_frame = true;
  }
  for (uint32_t i = 0; demand->has_tie && i < demand->defs_end; i++)
    if (inst->operands[i].constraint == MIR_TIED) shuffle->tied |= BIT(inst->operands[inst->operands[i].partner].reg);
}

static void relocate(Shuffle *shuffle, uint64_t from, Register to) {
  shuffle->new_seats[from] = to;
  shuffle->relocated |= BIT(from);
}

/* Plans the moves into fixed registers. A dying value's other uses then read that copy, unless it is overwritten. */
static void feed_inputs(Assigner *assigner, const Demand *demand, Shuffle *shuffle) {
  RegisterSet waiting = demand->inputs, redirected = demand->dying & shuffle->unfixed & ~shuffle->tied;
  for (const MirOperand *use = assigner->inst->operands; waiting; use++) {
    if (mir_is_def(use) || use->constraint != MIR_IN_FIXED || !use->vreg || !(waiting & BIT(use->reg))) continue;
    waiting &= ~BIT(use->reg);
    RegisterSet seat = seat_of(assigner, use->vreg);
    if (seat & redirected) relocate(shuffle, lowest_bit(seat), use->reg);
    bool is_wanting = !holds(assigner, use->reg, use->vreg);
    shuffle->overwritten |= (RegisterSet)is_wanting << use->reg;
    plan_move(assigner, use->reg, either(seat, register_in(assigner->values[use->vreg].residence), OWN_MEMORY),
              use->vreg);
    assigner->allocator->moves.count -= !is_wanting; /* Taking it back is cheaper than a branch. */
  }
}

static RegisterSet move_aside(Assigner *assigner, Shuffle *shuffle, uint64_t reg, RegisterSet candidates) {
  Register seat = choose_register(assigner, holder_of(assigner, reg), candidates, 0);
  relocate(shuffle, reg, seat);
  plan_move(assigner, seat, (MirPlace)reg, assigner->holders[reg]);
  assigner->touched |= BIT(seat);
  return BIT(seat);
}

/* `needed` are the dying values that are read where they lie. Returns the registers that the instruction then uses. */
static RegisterSet clear_the_way(Assigner *assigner, const Demand *demand, Shuffle *shuffle, RegisterSet needed) {
  const Allocator *allocator = assigner->allocator;
  RegisterSet written = demand->outputs | demand->early | demand->clobbers, held = assigner->taken & ~demand->dying;
  RegisterSet lasting = held | (needed & shuffle->tied);
  RegisterSet leaving = lasting & (shuffle->overwritten | written);

  /* Those that must outlast the instruction choose first, and may push dying ones out in turn. */
  RegisterSet safe = ~(demand->inputs | written | (lasting & ~leaving));
  FOR_EACH_BIT (reg, leaving) {
    RegisterSet seat =
        move_aside(assigner, shuffle, reg, prefer(bank_of(allocator, assigner->holders[reg]) & safe, ~needed));
    safe &= ~seat;
    shuffle->overwritten |= seat;
  }
  RegisterSet used = demand->inputs | shuffle->overwritten | ((held | needed) & ~leaving);
  FOR_EACH_BIT (reg, needed & ~leaving & shuffle->overwritten)
    used |= move_aside(assigner, shuffle, reg, bank_of(allocator, assigner->holders[reg]) & ~used);
  return used;
}

/* Brings the holders up to date with the moves from `first` on. */
static void follow_moves(Assigner *assigner, const Shuffle *shuffle, RegisterSet moved, uint32_t first) {
  const Allocator *allocator = assigner->allocator;
  assigner->taken &= ~moved;
  FOR_EACH_BIT (reg, moved) {
    Value *value = holder_of(assigner, reg);
    value->residence = shuffle->new_seats[reg] | (value->residence & CLEAN);
    assigner->taken |= BIT(shuffle->new_seats[reg]);
  }
  for (const Move *move = allocator->moves.items + first, *end = allocator->moves.items + allocator->moves.count;
       move < end; move++) {
    assigner->holders[move->to] = move->vreg;
    assigner->known |= BIT(move->to);
  }
}

static RegisterSet follow_uses(Assigner *assigner, const Shuffle *shuffle, RegisterSet needed) {
  MirInst *inst = assigner->inst;
  RegisterSet dying = needed & ~shuffle->relocated;
  FOR_EACH_BIT (reg, needed & shuffle->relocated) dying |= BIT(shuffle->new_seats[reg]);
  for (MirOperand *use = inst->operands, *end = use + inst->operand_count; use < end; use++)
    if (!mir_is_def(use) && use->constraint != MIR_IN_FIXED && use->reg != NO_REGISTER &&
        shuffle->relocated & BIT(use->reg))
      use->reg = shuffle->new_seats[use->reg];
  return dying;
}

RegisterSet shuffle_for_inst(Assigner *assigner, const Demand *demand) {
  const Allocator *allocator = assigner->allocator;
  Shuffle shuffle;
  shuffle.tied = shuffle.unfixed = shuffle.relocated = 0;
  shuffle.overwritten = demand->early;
  if (demand->has_free_uses) place_free_uses(assigner, demand, &shuffle);
  uint32_t first = allocator->moves.count;
  feed_inputs(assigner, demand, &shuffle);
  RegisterSet needed = demand->dying & shuffle.unfixed & ~shuffle.relocated;
  RegisterSet used = clear_the_way(assigner, demand, &shuffle, needed);

  assigner->touched |= demand->inputs | shuffle.unfixed;
  assigner->taken &= ~demand->dying;
  if (allocator->moves.count > first) {
    plan_gap(assigner, first, used);
    if (allocator->moves.count > first + 1) assigner->known &= used; /* The others may be borrowed. */
    follow_moves(assigner, &shuffle, shuffle.relocated & ~demand->dying, first);
  }
  return shuffle.relocated & shuffle.unfixed ? follow_uses(assigner, &shuffle, needed) : needed;
}
