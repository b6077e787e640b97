/* What the files of the forward walk share. */
#ifndef BELAY_REGALLOC_ASSIGN_ASSIGNER_H
#define BELAY_REGALLOC_ASSIGN_ASSIGNER_H

#include "regalloc/allocator.h"

/* A use further on in the block at hand, and the one of the same value that comes after it. */
typedef struct NextUse {
  uint32_t step, next;
} NextUse;

typedef struct Assigner {
  Allocator *allocator;
  Value *values;
  Web *webs;
  RegisterSet preserved, cheap;
  bool is_rehearsed; /* The loop at hand has been walked before. */

  MirBlockId id;
  MirBlock *block;
  MirInst *inst;
  BlockState *chain;
  RegisterSet affordable;       /* Outside the frame, the registers that need no saving. */
  RegisterSet carried;          /* The back edges will want these for the loops' phis. */
  RegisterSet touched, written; /* By the block's operands so far, and by the function's results. */
  uint32_t wish;                /* Those below this are yet to be made. */

  const MirInst *reached; /* The instruction that is `step` steps from the block's end, or NULL if none has asked. */
  uint32_t step;
  VEC(NextUse) next_uses;

  /* A taken register is the seat of its holder. One that is only known has a copy, or a value that has left it. Past
   * the registers there are places to write the holders that are not resident, which saves a test. */
  RegisterSet taken, known;
  Vreg holders[ABSENT + 1 - CLEAN];
} Assigner;

/* What an instruction asks for. */
typedef struct Demand {
  RegisterSet read, in_register, in_fixed, lasting, dying; /* The seats of its uses' values. */
  RegisterSet inputs, early, outputs;                      /* Fixed for uses, early results and other results. */
  RegisterSet clobbers;
  uint32_t defs_end;                                /* The index after that of its last result. */
  uint8_t early_defs[BANK_LIMIT], defs[BANK_LIMIT]; /* Those that are not fixed. */
  bool has_free_uses, has_free_defs, has_tie;
} Demand;

/* A value's seat is the register that it is resident in. As a set, which is empty if it has none. */
static inline RegisterSet seat_of(const Assigner *assigner, Vreg vreg) {
  Register reg = register_in(assigner->values[vreg].residence);
  return assigner->taken & (RegisterSet)(assigner->holders[reg] == vreg) << reg;
}

/* Whether a register has a value already. If so, the caller is taken to count on that. */
static inline bool holds(const Assigner *assigner, Register reg, Vreg vreg) {
  RegisterSet found = assigner->known & (RegisterSet)(assigner->holders[reg] == vreg) << reg;
  assigner->chain->reused |= found & ~assigner->taken;
  return found;
}

static inline Value *holder_of(const Assigner *assigner, uint64_t reg) {
  return &assigner->values[assigner->holders[reg]];
}

static inline Web *web_at(const Assigner *assigner, WebId id) { return &assigner->webs[assigner->webs[id].parent]; }

static inline RegisterSet prefer(RegisterSet candidates, RegisterSet better) {
  return candidates & better ? candidates & better : candidates;
}

static inline void occupy(Assigner *assigner, Vreg vreg, Residence residence) {
  Register reg = register_in(residence);
  assigner->holders[reg] = vreg;
  assigner->taken |= BIT(reg);
  assigner->known |= BIT(reg);
  assigner->values[vreg].residence = residence;
}

static inline bool is_settled(const Assigner *assigner, const Web *web) {
  return assigner->block->rank - web->settled_from < web->settled_span;
}

static inline bool has_calls_ahead(const Assigner *assigner, const Web *web) {
  const MirBlock *block = assigner->block;
  return block->in_frame & (web->calls_end > (block->loop == MIR_NO_BLOCK ? block->rank : 0)) & (web->call_weight > 0);
}

/* A constant has no web, and may be kept round all of the loop at hand. */
static inline RegisterSet avoided_in_loop(const Assigner *assigner, const Value *value) {
  bool may_stay = is_constant(value) && assigner->block->loop != MIR_NO_BLOCK;
  return may_stay ? assigner->allocator->loops[assigner->block->loop].fixed : web_at(assigner, value->web)->avoided;
}

/* Notes a register that the rest of a value's web should have too, unless a loop has fixed another. Indexing
 * keeps a compiler from making a branch of that choice. */
static inline void claim(Assigner *assigner, const Value *value, Register reg) {
  Web *web = web_at(assigner, value->web);
  web->reg = (RegisterSet[]){BIT(reg), web->reg}[is_settled(assigner, web)];
}

/* Plans a move that acts at once with the others of its gap, which plan_gap closes. */
static inline void plan_move(Assigner *assigner, MirPlace to, MirPlace from, Vreg vreg) {
  VEC_PUSH(assigner->allocator->arena, &assigner->allocator->moves, move_of(assigner->allocator, to, from, vreg));
}

/* assign.c */
void plan_gap(Assigner *assigner, uint32_t first_move, RegisterSet busy);
void plan_alone(Assigner *assigner, MirPlace to, MirPlace from, Vreg vreg);
void assign_live_ins(Assigner *assigner, const BlockState *state, const Residence *row);

/* prefer.c */
bool needs_preserved(const Assigner *assigner, const Web *web);
bool wants_preserved(const Assigner *assigner, const Web *web, RegisterSet candidates);
Register choose_register(const Assigner *assigner, const Value *value, RegisterSet candidates, RegisterSet liked);

/* next_use.c: how many steps after the instruction at hand starts. */
uint32_t next_use_of(Assigner *assigner, Vreg vreg);

/* spill.c: the first loads what a plain instruction lacks, and returns whether that was all there was to do. */
bool spill_load_plainly(Assigner *assigner);
void spill_for_inst(Assigner *assigner, Demand *demand);

/* shuffle.c: returns the registers of the dying operands, afterwards. */
RegisterSet shuffle_for_inst(Assigner *assigner, const Demand *demand);

/* join.c */
void join_enter(Assigner *assigner);
bool join_would_change(Assigner *assigner, MirBlockId header);

#endif
