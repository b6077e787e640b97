/* Assignment at joins: each value that a block starts with goes where its predecessors mostly have it. */
#include "regalloc/assigner.h"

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
    residents_recall(allocator, allocator->blocks[from].exit);
    for (uint32_t i = 0; i < entry.count; i++) {
      Register vote = register_of(assigner, phis[i] ? phis[i]->operands[1 + arrival].vreg : entry.items[i].vreg);
      if (vote == NO_REGISTER) continue;
      leads[i] += vote == entry.items[i].reg ? weight : -weight;
      if (leads[i] >= 0) continue;
      entry.items[i].reg = vote;
      leads[i] = -leads[i];
    }
    residents_forget(allocator, allocator->blocks[from].exit);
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

void assign_join(Assigner *assigner, MirBlockId id) {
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
  residents_forget(allocator, entry);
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
      if (assigner->block->loop_end) candidates = prefer(candidates, ~web_find(allocator, entry.items[i].web)->avoided);
      enter(assigner, &entry.items[i], choose_register(assigner, entry.items[i].web, candidates));
    }
  }
  FOR_EACH_BIT (i, of_phis) phis[i]->operands[0].reg = entry.items[i].reg;
}
