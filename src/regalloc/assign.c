/* Assignment: picks a register for each stretch of residence, in one walk through the blocks.
 *
 * Each choice follows the preferences that spilling gathered in the webs (Braun, Mallon and Hack 2010). A bad guess
 * costs a move, never a spill: an instruction with fixed registers, or a call, shuffles whatever is in its way.
 *
 * Requires    Spilling's events, and slots.
 * Guarantees  Every operand has its place, and the stores, reloads and moves within blocks are inserted.
 * Cost        O(instructions × registers).
 */
#include "regalloc/assigner.h"

static void store(Assigner *assigner, MirInst *anchor, Register reg) {
  Vreg vreg = assigner->holders[reg];
  moves_insert(assigner->allocator, assigner->block, anchor,
               move_of(assigner, place_in_memory(assigner->allocator, vreg), reg, vreg));
}

/* Returns the registers that are released. */
static RegisterSet apply_events(Assigner *assigner, MirInst *inst) {
  Allocator *allocator = assigner->allocator;
  RegisterSet released = 0;
  for (; assigner->event->inst == inst; assigner->event++) {
    Vreg vreg = assigner->event->vreg;
    if (assigner->event->kind == EVENT_RELOAD) {
      Register reg = choose_register(assigner, assigner->event->web, bank_of(allocator, vreg) & ~assigner->taken);
      if (allocator->contents[reg] != vreg)
        moves_insert(allocator, assigner->block, inst, move_of(assigner, reg, place_in_memory(allocator, vreg), vreg));
      claim(assigner, reg, vreg, assigner->event->web, true);
      continue;
    }
    Register reg = register_of(assigner, vreg);
    if (!is_in_slot(assigner, reg)) store(assigner, inst, reg);
    assigner->clean |= BIT(reg);
    released |= BIT(reg);
    if (assigner->event->kind == EVENT_RELEASE) continue;
    released &= ~BIT(reg);
    vacate(assigner, BIT(reg));
  }
  return released;
}

/* Gives each operand a register, or a slot, that the values as they lie allow. Returns the registers of the
 * values that are read for the last time. */
static RegisterSet read_operands(Assigner *assigner, MirInst *inst) {
  RegisterSet dying = 0;
  for (MirOperand *operand = inst->operands, *end = operand + inst->operand_count; operand < end; operand++) {
    if (mir_is_def(operand)) continue;
    Register reg = register_of(assigner, operand->vreg);
    if (operand->constraint != MIR_IN_FIXED) operand->reg = reg;
    if (operand->is_last && operand->role == MIR_USE && reg != NO_REGISTER) dying |= BIT(reg);
  }
  return dying;
}

static WebId web_of(const Assigner *assigner, const MirOperand *def) {
  return assigner->allocator->values[def->vreg].web;
}

/* A tied result takes over its partner's register, or else that of a copy. */
static void place_tied(Assigner *assigner, MirInst *inst, MirOperand *def, RegisterSet claimable,
                       RegisterSet available) {
  MirOperand *use = &inst->operands[def->partner];
  const Web *web = web_find(assigner->allocator, web_of(assigner, def));
  MirOperand *other = &inst->operands[3 - def->partner];
  if (inst->flags & MIR_COMMUTES && web->reg != NO_REGISTER && other->reg == web->reg && claimable & BIT(web->reg)) {
    MirOperand first = *use;
    *use = (MirOperand){other->vreg, first.role, first.constraint, other->reg, 0, other->is_last};
    *other = (MirOperand){first.vreg, other->role, other->constraint, first.reg, 0, first.is_last};
  }
  if (!(claimable & BIT(use->reg))) {
    Register copy = choose_register(assigner, web_of(assigner, def), available);
    if (assigner->allocator->contents[copy] != use->vreg)
      moves_insert(assigner->allocator, assigner->block, inst, move_of(assigner, copy, use->reg, use->vreg));
    use->reg = copy;
  }
  def->reg = use->reg;
}

/* Early and tied results are placed first, as they have less choice. */
void assign_results(Assigner *assigner, MirInst *inst, RegisterSet before, RegisterSet after, RegisterSet claimable) {
  const MirOperand *end = inst->operands + inst->operand_count;
  for (MirOperand *def = inst->operands; def < end; def++) {
    if (!mir_is_def(def) || def->constraint == MIR_IN_FIXED) continue;
    RegisterSet available = bank_of(assigner->allocator, def->vreg) & ~before & ~after;
    if (def->constraint == MIR_TIED)
      place_tied(assigner, inst, def, claimable & ~after, available);
    else if (def->role == MIR_EARLY_DEF)
      def->reg = choose_register(assigner, web_of(assigner, def), available);
    else
      continue;
    after |= BIT(def->reg);
  }
  for (MirOperand *def = inst->operands; def < end; def++) {
    if (def->role != MIR_DEF || def->constraint == MIR_IN_FIXED || def->constraint == MIR_TIED) continue;
    def->reg = choose_register(assigner, web_of(assigner, def), bank_of(assigner->allocator, def->vreg) & ~after);
    after |= BIT(def->reg);
  }
}

/* Moves values that will be held across calls into preserved registers now, before the paths to those calls part. */
static void settle(Assigner *assigner, MirInst *anchor, RegisterSet registers) {
  FOR_EACH_BIT (reg, registers & assigner->taken & ~assigner->preserved) {
    Vreg vreg = assigner->holders[reg];
    WebId web = assigner->webs[reg];
    RegisterSet candidates = bank_of(assigner->allocator, vreg) & assigner->preserved & ~assigner->taken;
    if (!wants_preserved(assigner, web_find(assigner->allocator, web), candidates)) continue;
    Register home = choose_register(assigner, web, candidates);
    moves_insert(assigner->allocator, assigner->block, anchor, move_of(assigner, home, (MirPlace)reg, vreg));
    vacate(assigner, BIT(reg));
    claim(assigner, home, vreg, web, assigner->clean & BIT(reg));
  }
}

static void store_newborn(Assigner *assigner, MirInst *anchor, RegisterSet registers) {
  FOR_EACH_BIT (reg, registers)
    if (assigner->allocator->values[assigner->holders[reg]].is_stored_at_birth) store(assigner, anchor, (Register)reg);
}

static inline RegisterSet define(Assigner *assigner, const MirInst *inst, const MirOperand *def) {
  assigner->allocator->function->frame.written |= (RegisterSet)(inst->opcode != MIR_INCOMING) << def->reg;
  assigner->allocator->contents[def->reg] = 0;
  assigner->allocator->untouched &= ~BIT(def->reg);
  if (def->is_last) return 0;
  claim(assigner, def->reg, def->vreg, web_of(assigner, def), false);
  return BIT(def->reg);
}

static void note_live_out(const Assigner *assigner, MirSite *site, RegisterSet born) {
  site->live_out |= born;
  if (!site_patch_point(site->call.site)) return;
  FOR_EACH_BIT (reg, site->live_out)
    if (type_is_long(moved_type(assigner->allocator, assigner->holders[reg]))) site->long_live_out |= BIT(reg);
}

static void assign_plain(Assigner *assigner, MirInst *inst, RegisterSet dying) {
  MirOperand *def = inst->operands;
  bool has_result = inst->operand_count && def->role == MIR_DEF;
  if (has_result) {
    RegisterSet bank = bank_of(assigner->allocator, def->vreg);
    if (def->constraint == MIR_TIED)
      place_tied(assigner, inst, def, dying, bank & ~assigner->taken);
    else
      def->reg = choose_register(assigner, web_of(assigner, def), bank & (~assigner->taken | dying));
  }
  vacate(assigner, dying);
  if (has_result && define(assigner, inst, def) && inst->next) store_newborn(assigner, inst->next, BIT(def->reg));
}

static void assign_inst(Assigner *assigner, MirInst *inst) {
  RegisterSet dying = assigner->event->inst == inst ? apply_events(assigner, inst) : 0;
  dying |= read_operands(assigner, inst);
  if (inst->flags & MIR_IS_PLAIN) {
    assign_plain(assigner, inst, dying);
    return;
  }
  assign_constrained(assigner, inst, dying);
  RegisterSet born = 0;
  for (const MirOperand *def = inst->operands, *end = def + inst->operand_count; def < end; def++)
    if (mir_is_def(def)) born |= define(assigner, inst, def);
  MirInst *next = inst->next;
  if (mir_site(inst)) note_live_out(assigner, mir_site(inst), born);
  if (!next) return;
  store_newborn(assigner, next, born);
  settle(assigner, next, born);
}

static void continue_from(Assigner *assigner, MirBlockId id, MirBlockId from) {
  Allocator *allocator = assigner->allocator;
  stamp_live_ins(allocator, &allocator->blocks[id]);
  Residents exit = allocator->blocks[from].exit;
  for (const Resident *left = exit.items; left < exit.items + exit.count; left++)
    if (allocator->values[left->vreg].stamp == allocator->stamp)
      occupy(assigner, left->reg, left->vreg, left->web, left->is_clean);

  RegisterSet born = 0;
  const MirInst *last = mir_block(allocator->function, from)->last;
  for (const MirOperand *def = last->operands, *end = def + last->operand_count; def < end; def++)
    if (mir_is_def(def) && register_of(assigner, def->vreg) != NO_REGISTER) born |= BIT(def->reg);
  MirInst *first = assigner->block->first;
  store_newborn(assigner, first, born);
  if (first->opcode != MIR_INCOMING) settle(assigner, first, assigner->block->opens_frame ? assigner->taken : born);
}

static void assign_block(Assigner *assigner, MirBlockId id) {
  Allocator *allocator = assigner->allocator;
  MirBlock *block = assigner->block = mir_block(allocator->function, id);
  FOR_EACH_BIT (reg, assigner->promised)
    if (assigner->promised_until[reg] < block->rank) assigner->promised &= ~BIT(reg);
  bool follows_on = block->predecessors.count == 1 &&
                    mir_block(allocator->function, block->predecessors.items[0])->rank + 1 == block->rank;
  if (!follows_on || block->flags & BLOCK_LANDING) memset(allocator->contents, 0, sizeof allocator->contents);

  MirInst *inst = first_after_phis(block);
  if (is_join(block))
    assign_join(assigner, id);
  else if (id)
    continue_from(assigner, id, block->predecessors.items[0]);
  for (MirInst *next; inst; inst = next) {
    next = inst->next;
    assign_inst(assigner, inst);
  }

  Residents exit = allocator->blocks[id].exit;
  for (uint32_t i = 0; i < exit.count; i++) exit.items[i].reg = register_of(assigner, exit.items[i].vreg);
  vacate(assigner, assigner->taken);
}

void assign_function(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  VEC_PUSH(allocator->arena, &allocator->events, (Event){.inst = NULL}); /* Ends the list. */
  Assigner assigner = {.allocator = allocator,
                       .event = allocator->events.items,
                       .preserved = function->target->preserved_by_c,
                       .costly = mir_must_save(function)};
  for (unsigned bank = 0; bank < BANK_LIMIT; bank++) assigner.cheap |= function->target->banks[bank].cheap;
  VEC_FOR_EACH (id, &function->order) assign_block(&assigner, *id);
}
