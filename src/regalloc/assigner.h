/* What the files that make up assignment share. */
#ifndef BELAY_REGALLOC_ASSIGNER_H
#define BELAY_REGALLOC_ASSIGNER_H

#include "regalloc/allocator.h"

typedef struct Assigner {
  Allocator *allocator;
  MirBlock *block;
  const Event *event; /* The next to apply. */
  RegisterSet preserved, costly, cheap;

  RegisterSet taken, clean;
  WebId now; /* The latest web to have started. */
  Vreg holders[REGISTER_LIMIT];
  WebId webs[REGISTER_LIMIT];

  /* A register is promised to a web that has had it and still has to pass it to a join. */
  RegisterSet promised;
  uint32_t promised_until[REGISTER_LIMIT];
} Assigner;

static inline Register register_of(const Assigner *assigner, Vreg vreg) {
  return assigner->allocator->values[vreg].reg;
}

static inline RegisterSet prefer(RegisterSet candidates, RegisterSet better) {
  return candidates & better ? candidates & better : candidates;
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
  assigner->now = MAX(assigner->now, id);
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

static inline Move move_of(const Assigner *assigner, MirPlace to, MirPlace from, Vreg vreg) {
  return (Move){to, from, vreg, moved_type(assigner->allocator, vreg)};
}

static inline bool is_in_slot(const Assigner *assigner, Register reg) {
  return assigner->clean & BIT(reg) || assigner->allocator->values[assigner->holders[reg]].is_stored_at_birth;
}

/* prefer.c */
bool needs_preserved(const Assigner *assigner, const Web *web);
bool wants_preserved(const Assigner *assigner, const Web *web, RegisterSet candidates);
Register choose_register(Assigner *assigner, WebId web, RegisterSet candidates);

/* assign.c. `before` are the registers that must keep their contents until the instruction reads them, `after` those
 * that no result may have, and `claimable` those of dying operands. */
void assign_results(Assigner *assigner, MirInst *inst, RegisterSet before, RegisterSet after, RegisterSet claimable);

/* shuffle.c: for an instruction that is not plain, whose uses have the places where their values now lie. */
void assign_constrained(Assigner *assigner, MirInst *inst, RegisterSet dying);

/* assign_join.c */
void assign_join(Assigner *assigner, MirBlockId block);

#endif
