/* Assignment: picks a register for each stretch of residence, in one walk through the blocks.
 *
 * Each choice follows the preferences that spilling gathered in the webs (Braun, Mallon and Hack 2010). A bad guess
 * costs a move, never a spill: an instruction with fixed registers, or a call, shuffles whatever is in its way.
 *
 * Requires    Spilling's events, and slots.
 * Guarantees  Every operand has its place, and the stores, reloads and moves within blocks are inserted.
 * Cost        O(instructions × registers).
 */
#include "regalloc/allocator.h"

/* How often a web must cross calls, next to how often the block at hand runs, to be put in a preserved register. */
static const float CALL_SHARE = 0.2F;

typedef struct Assigner {
  Allocator *allocator;
  MirBlock *block;
  const Event *event; /* The next to apply. */
  RegisterSet preserved, costly, cheap;

  RegisterSet taken, clean;
  Vreg holders[REGISTER_LIMIT];
  WebId webs[REGISTER_LIMIT];

  /* A register is promised to a web that has had it and still has to pass it to a join. */
  RegisterSet promised;
  uint32_t promised_until[REGISTER_LIMIT];
} Assigner;

static Register register_of(const Assigner *assigner, Vreg vreg) { return assigner->allocator->values[vreg].reg; }

static RegisterSet prefer(RegisterSet candidates, RegisterSet better) {
  return candidates & better ? candidates & better : candidates;
}

static bool has_calls_ahead(const Assigner *assigner, const Web *web) {
  const MirBlock *block = assigner->block;
  return web->call_weight > 0 && block->in_frame && (web->last_call_rank >= block->rank || block->loop != MIR_NO_BLOCK);
}

static bool needs_preserved(const Assigner *assigner, const Web *web) {
  return has_calls_ahead(assigner, web) && web->call_weight > CALL_SHARE * assigner->block->frequency;
}

/* A web that crosses only rare calls is still best in a preserved register, which saves moving it there and back
 * at each. But it leaves the last to those that need it, and does not give up a hint that matters more. */
static bool wants_preserved(const Assigner *assigner, const Web *web, RegisterSet candidates) {
  unsigned available = count_bits(candidates & assigner->preserved);
  if (needs_preserved(assigner, web)) return available;
  return available > 1 && has_calls_ahead(assigner, web) && 4 * web->call_weight > web->hint_weight;
}

static Register choose(Assigner *assigner, WebId id, RegisterSet candidates) {
  if (!candidates) trap_bug(assigner->allocator->arena->trap, "spilling left no register to assign");
  const Web *web = web_find(assigner->allocator, id);
  if (!assigner->block->in_frame) candidates = prefer(candidates, ~assigner->costly);
  if (web->reg != NO_REGISTER && candidates & BIT(web->reg) &&
      (assigner->preserved & BIT(web->reg) || web->last_edge_rank >= assigner->block->rank ||
       !needs_preserved(assigner, web)))
    return web->reg;
  bool is_preserved = wants_preserved(assigner, web, candidates);
  if (is_preserved) candidates &= assigner->preserved;
  if (web->hint != NO_REGISTER && candidates & BIT(web->hint)) return web->hint;
  candidates = prefer(candidates, ~web->avoided);
  candidates = prefer(candidates, ~assigner->promised);
  candidates = prefer(candidates, ~assigner->allocator->untouched);
  if (!is_preserved) candidates = prefer(candidates, ~assigner->costly);
  return (Register)lowest_bit(prefer(candidates, assigner->cheap));
}

static inline void occupy(Assigner *assigner, Register reg, Vreg vreg, WebId web, bool is_clean) {
  assigner->allocator->values[vreg].reg = reg;
  assigner->allocator->contents[reg] = assigner->holders[reg] = vreg;
  assigner->webs[reg] = web;
  assigner->taken |= BIT(reg);
  assigner->clean = (assigner->clean & ~BIT(reg)) | (RegisterSet)is_clean << reg;
  assigner->allocator->untouched &= ~BIT(reg);
}

/* Occupies a register that the rest of the web should have too. */
static inline void claim(Assigner *assigner, Register reg, Vreg vreg, WebId id, bool is_clean) {
  occupy(assigner, reg, vreg, id, is_clean);
  Web *web = web_find(assigner->allocator, id);
  if (web->settled_until > assigner->block->rank) return;
  web->reg = reg;
  if (web->last_edge_rank < assigner->block->rank || !web->last_edge_rank) return;
  assigner->promised_until[reg] =
      assigner->promised & BIT(reg) ? MAX(assigner->promised_until[reg], web->last_edge_rank) : web->last_edge_rank;
  assigner->promised |= BIT(reg);
}

static inline void vacate(Assigner *assigner, RegisterSet registers) {
  FOR_EACH_BIT (reg, registers & assigner->taken) assigner->allocator->values[assigner->holders[reg]].reg = NO_REGISTER;
  assigner->taken &= ~registers;
}

static Move move_of(const Assigner *assigner, Place to, Place from, Vreg vreg) {
  return (Move){to, from, vreg, moved_type(assigner->allocator, vreg)};
}

static void store(Assigner *assigner, MirInst *anchor, Register reg) {
  Vreg vreg = assigner->holders[reg];
  moves_insert(assigner->allocator, assigner->block, anchor,
               move_of(assigner, place_in_memory(assigner->allocator, vreg), reg, vreg));
}

static bool is_in_slot(const Assigner *assigner, Register reg) {
  return assigner->clean & BIT(reg) || assigner->allocator->values[assigner->holders[reg]].is_stored_at_birth;
}

/* Returns the registers that are released. */
static RegisterSet apply_events(Assigner *assigner, MirInst *inst) {
  Allocator *allocator = assigner->allocator;
  RegisterSet released = 0;
  for (; assigner->event->inst == inst; assigner->event++) {
    Vreg vreg = assigner->event->vreg;
    if (assigner->event->kind == EVENT_RELOAD) {
      Register reg = choose(assigner, assigner->event->web, bank_of(allocator, vreg) & ~assigner->taken);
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
    Register copy = choose(assigner, web_of(assigner, def), available);
    if (assigner->allocator->contents[copy] != use->vreg)
      moves_insert(assigner->allocator, assigner->block, inst, move_of(assigner, copy, use->reg, use->vreg));
    use->reg = copy;
  }
  def->reg = use->reg;
}

/* `before` are the registers that must keep their contents until the instruction reads them, and `after` those
 * that no result may have. Early and tied results are placed first, as they have less choice. */
static void place_results(Assigner *assigner, MirInst *inst, RegisterSet before, RegisterSet after,
                          RegisterSet claimable) {
  const MirOperand *end = inst->operands + inst->operand_count;
  for (MirOperand *def = inst->operands; def < end; def++) {
    if (!mir_is_def(def) || def->constraint == MIR_IN_FIXED) continue;
    RegisterSet available = bank_of(assigner->allocator, def->vreg) & ~before & ~after;
    if (def->constraint == MIR_TIED)
      place_tied(assigner, inst, def, claimable & ~after, available);
    else if (def->role == MIR_EARLY_DEF)
      def->reg = choose(assigner, web_of(assigner, def), available);
    else
      continue;
    after |= BIT(def->reg);
  }
  for (MirOperand *def = inst->operands; def < end; def++) {
    if (def->role != MIR_DEF || def->constraint == MIR_IN_FIXED || def->constraint == MIR_TIED) continue;
    def->reg = choose(assigner, web_of(assigner, def), bank_of(assigner->allocator, def->vreg) & ~after);
    after |= BIT(def->reg);
  }
}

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
    new_homes[reg] = choose(assigner, assigner->webs[reg], candidates);
    safe &= ~BIT(new_homes[reg]);
    overwritten |= BIT(new_homes[reg]);
    moves_add(allocator, move_of(assigner, new_homes[reg], (Place)reg, assigner->holders[reg]));
  }
  RegisterSet pushed = needed & ~leaving & overwritten;
  RegisterSet used = shuffle->inputs | overwritten | staying | (needed & ~leaving & ~pushed);
  FOR_EACH_BIT (reg, pushed) {
    new_homes[reg] = choose(assigner, assigner->webs[reg], bank_of(allocator, assigner->holders[reg]) & ~used);
    used |= BIT(new_homes[reg]);
    moves_add(allocator, move_of(assigner, new_homes[reg], (Place)reg, assigner->holders[reg]));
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

static void assign_constrained(Assigner *assigner, MirInst *inst, RegisterSet dying) {
  Allocator *allocator = assigner->allocator;
  Shuffle shuffle = survey_constraints(assigner, inst, dying);
  dying = shuffle_values(assigner, inst, &shuffle);
  RegisterSet after = assigner->taken | shuffle.outputs | shuffle.early;
  place_results(assigner, inst, assigner->taken | dying | shuffle.inputs, after, dying);
  allocator->untouched &= ~(shuffle.inputs | shuffle.clobbers);
  if (mir_site(inst)) describe_site(assigner, inst);
  if (mir_is_call(inst))
    FOR_EACH_BIT (reg, allocator->allocatable & ~assigner->taken) allocator->contents[reg] = 0;
  for (const MirOperand *use = inst->operands, *end = use + inst->operand_count; use < end; use++)
    if (use->role == MIR_LASTING_USE && use->is_last && register_of(assigner, use->vreg) != NO_REGISTER)
      vacate(assigner, BIT(register_of(assigner, use->vreg)));
}

/* Moves values that will be held across calls into preserved registers now, before the paths to those calls part. */
static void settle(Assigner *assigner, MirInst *anchor, RegisterSet registers) {
  FOR_EACH_BIT (reg, registers & assigner->taken & ~assigner->preserved) {
    Vreg vreg = assigner->holders[reg];
    WebId web = assigner->webs[reg];
    RegisterSet candidates = bank_of(assigner->allocator, vreg) & assigner->preserved & ~assigner->taken;
    if (!wants_preserved(assigner, web_find(assigner->allocator, web), candidates)) continue;
    Register home = choose(assigner, web, candidates);
    moves_insert(assigner->allocator, assigner->block, anchor, move_of(assigner, home, (Place)reg, vreg));
    vacate(assigner, BIT(reg));
    claim(assigner, home, vreg, web, assigner->clean & BIT(reg));
  }
}

static void store_newborn(Assigner *assigner, MirInst *anchor, RegisterSet registers) {
  FOR_EACH_BIT (reg, registers)
    if (assigner->allocator->values[assigner->holders[reg]].is_stored_at_birth) store(assigner, anchor, (Register)reg);
}

static inline RegisterSet define(Assigner *assigner, const MirOperand *def) {
  assigner->allocator->contents[def->reg] = 0;
  assigner->allocator->untouched &= ~BIT(def->reg);
  if (def->is_last) return 0;
  claim(assigner, def->reg, def->vreg, web_of(assigner, def), false);
  return BIT(def->reg);
}

static void assign_plain(Assigner *assigner, MirInst *inst, RegisterSet dying) {
  MirOperand *def = inst->operands;
  bool has_result = inst->operand_count && def->role == MIR_DEF;
  if (has_result) {
    RegisterSet bank = bank_of(assigner->allocator, def->vreg);
    if (def->constraint == MIR_TIED)
      place_tied(assigner, inst, def, dying, bank & ~assigner->taken);
    else
      def->reg = choose(assigner, web_of(assigner, def), bank & (~assigner->taken | dying));
  }
  vacate(assigner, dying);
  if (has_result && define(assigner, def) && inst->next) store_newborn(assigner, inst->next, BIT(def->reg));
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
    if (mir_is_def(def)) born |= define(assigner, def);
  MirInst *next = inst->next;
  if (mir_site(inst)) mir_site(inst)->live_out |= born;
  if (!next) return;
  store_newborn(assigner, next, born);
  settle(assigner, next, born);
}

static void recall(Allocator *allocator, Residents residents, bool is_set) {
  for (const Resident *resident = residents.items; resident < residents.items + residents.count; resident++)
    allocator->values[resident->vreg].reg = is_set ? resident->reg : NO_REGISTER;
}

/* Sets each entering value's `reg` to where the earlier predecessors mostly have it, by a running majority. */
static void take_votes(Assigner *assigner, Residents entry, MirInst *const *phis) {
  Allocator *allocator = assigner->allocator;
  const MirBlock *block = assigner->block;
  float leads[REGISTER_LIMIT];
  memset(leads, 0, entry.count * sizeof *leads);
  for (uint32_t arrival = 0; arrival < block->predecessors.count; arrival++) {
    MirBlockId from = block->predecessors.items[arrival];
    if (mir_block(allocator->function, from)->rank >= block->rank) continue;
    float weight = mir_edge_frequency(allocator->function, block, arrival);
    recall(allocator, allocator->blocks[from].exit, true);
    for (uint32_t i = 0; i < entry.count; i++) {
      Register vote = register_of(assigner, phis[i] ? phis[i]->operands[1 + arrival].vreg : entry.items[i].vreg);
      if (vote == NO_REGISTER) continue;
      leads[i] += vote == entry.items[i].reg ? weight : -weight;
      if (leads[i] >= 0) continue;
      entry.items[i].reg = vote;
      leads[i] = -leads[i];
    }
    recall(allocator, allocator->blocks[from].exit, false);
  }
}

/* A loop is entered less often than it runs, so it does not take its registers from outside if they suit it badly. */
static bool suits(const Assigner *assigner, const Resident *resident) {
  const MirBlock *block = assigner->block;
  if (resident->reg == NO_REGISTER || assigner->taken & BIT(resident->reg)) return false;
  if (!block->in_frame) return !(assigner->costly & BIT(resident->reg));
  if (!block->loop_end) return true;
  const Web *web = web_find(assigner->allocator, resident->web);
  if (needs_preserved(assigner, web)) return assigner->preserved & BIT(resident->reg);
  return !(web->avoided & BIT(resident->reg));
}

static void enter(Assigner *assigner, Resident *resident, Register reg) {
  resident->reg = reg;
  claim(assigner, reg, resident->vreg, resident->web, resident->is_clean);
  Web *web = web_find(assigner->allocator, resident->web);
  if (!assigner->block->loop_end || web->settled_until > assigner->block->rank) return;
  web->settled_until = assigner->block->loop_end;
}

static void enter_join(Assigner *assigner, MirBlockId id) {
  Allocator *allocator = assigner->allocator;
  Residents entry = allocator->blocks[id].entry;
  MirInst *phis[REGISTER_LIMIT], *body = first_after_phis(assigner->block);
  for (uint32_t i = 0; i < entry.count; i++) {
    allocator->values[entry.items[i].vreg].reg = (Register)i;
    phis[i] = NULL;
  }
  for (MirInst *phi = assigner->block->first; phi != body; phi = phi->next)
    if (register_of(assigner, phi->operands[0].vreg) != NO_REGISTER)
      phis[register_of(assigner, phi->operands[0].vreg)] = phi;
  recall(allocator, entry, false);
  take_votes(assigner, entry, phis);

  /* A loop's calls get first pick of the preserved registers. Then come other values before phis, so that a phi
   * of a value that lives on is the one to move. */
  uint64_t waiting = low_bits(entry.count), urgent = 0, of_phis = 0;
  RegisterSet voted = 0;
  for (uint32_t i = 0; i < entry.count; i++) {
    if (assigner->block->loop_end && needs_preserved(assigner, web_find(allocator, entry.items[i].web)))
      urgent |= BIT(i);
    if (phis[i]) of_phis |= BIT(i);
    if (entry.items[i].reg != NO_REGISTER) voted |= BIT(entry.items[i].reg);
  }
  const uint64_t groups[] = {urgent, waiting & ~urgent};
  for (unsigned group = 0; group < COUNT_OF(groups); group++) {
    for (unsigned is_phi = 0; is_phi < 2; is_phi++)
      FOR_EACH_BIT (i, groups[group] & (is_phi ? of_phis : ~of_phis)) {
        if (!suits(assigner, &entry.items[i])) continue;
        enter(assigner, &entry.items[i], entry.items[i].reg);
        waiting &= ~BIT(i);
      }
    FOR_EACH_BIT (i, groups[group] & waiting) {
      RegisterSet candidates = bank_of(allocator, entry.items[i].vreg) & ~assigner->taken;
      if (urgent & BIT(i)) candidates = prefer(prefer(candidates, assigner->preserved), ~voted);
      enter(assigner, &entry.items[i], choose(assigner, entry.items[i].web, candidates));
    }
  }
  FOR_EACH_BIT (i, of_phis) phis[i]->operands[0].reg = entry.items[i].reg;
}

static void continue_from(Assigner *assigner, MirBlockId id, MirBlockId from) {
  Allocator *allocator = assigner->allocator;
  const BlockState *state = &allocator->blocks[id];
  allocator->stamp++;
  for (uint32_t i = 0; i < state->live_count; i++) allocator->values[state->live[i].vreg].stamp = allocator->stamp;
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
    enter_join(assigner, id);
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
                       .costly = frame_must_save(function)};
  for (unsigned bank = 0; bank < BANK_LIMIT; bank++) assigner.cheap |= function->target->banks[bank].cheap;
  VEC_FOR_EACH (id, &function->order) assign_block(&assigner, *id);
}
