/* What the allocator's passes share.
 *
 * Allocation is in two steps, after Braun and Hack. Spilling decides which values are in registers at each point,
 * without saying in which: such a value is resident. Assignment then picks the registers, and can always do so
 * without more spilling. A value keeps its virtual register throughout, in memory or out of it, so neither step
 * has to repair SSA form; where two blocks disagree about a value's place, the edge between them gets moves. */
#ifndef BELAY_REGALLOC_ALLOCATOR_H
#define BELAY_REGALLOC_ALLOCATOR_H

#include "mir/target.h"

/* Positions in a block go up by one for each instruction, and by more for a call, to BLOCK_END. One past that stands
 * for a use that is further away, or less likely: each HALF_LIFE halves what a register is worth. */
typedef uint32_t Position;
#define BLOCK_END ((Position)1 << 31)
enum { HALF_LIFE = 32, CALL_LENGTH = 24, FAR_AWAY = 40 * HALF_LIFE };

typedef uint32_t WebId;

typedef struct LiveIn {
  Vreg vreg;
  Position next_use; /* Counted from the block's start. */
} LiveIn;

typedef struct Resident {
  Vreg vreg;
  WebId web;
  Register reg;  /* Set by assignment. */
  bool is_clean; /* Its slot holds it too. */
} Resident;

typedef struct Residents {
  Resident *items;
  uint32_t count;
} Residents;

typedef struct BlockState {
  LiveIn *live; /* Its phis in order, then the values that are live into it. */
  uint32_t phi_count, live_count;
  Position start;
  uint32_t next_uses_end; /* Its first instruction's are the last of its part of `next_uses`. */
  Residents entry, exit;  /* Only a join has an `entry`; other blocks start as their predecessor ends. */
} BlockState;

typedef struct ValueState {
  Register reg; /* Where the pass at hand has it, or NO_REGISTER. */
  uint8_t bank;
  bool follows_phi : 1; /* It is a loop's phi, or overwrites one that follows a phi. */
  bool is_spilled : 1;
  bool is_memory_phi : 1;      /* Its edges put it in its slot. */
  bool is_stored_at_birth : 1; /* Rather than wherever it leaves a register. */
  MirBlockId home;             /* Where it is defined. */
  uint32_t stamp;
  union { /* For the pass at hand, while `stamp` is the allocator's. */
    uint32_t note;
    float worth;
  };
  WebId web;        /* Of its definition. */
  float store_cost; /* Of storing it at each place where it leaves a register. */
} ValueState;

/* Stretches of residence that would best be in one register: those of a value that meet at joins, of a phi and its
 * inputs, and of a result and the operand that it overwrites. Two that one loop starts with are never united. */
typedef struct Web {
  WebId parent;
  Register reg;  /* The last that it was given. */
  Register hint; /* The one that an instruction needs it in. */
  float hint_weight;
  float call_weight;       /* How often it is held across a call. */
  uint32_t last_call_rank; /* Of the last block that does so, */
  uint32_t last_edge_rank; /* and of the last that passes it to a join. */
  uint32_t settled_until;  /* The end of a loop that has fixed `reg`, as a rank. */
  WebId end;               /* Webs are numbered as they start: those before this one do so while it may be resident. */
  uint64_t headers;        /* The loops that start with it resident, by their numbers modulo 64. */
  RegisterSet avoided;     /* Needed by instructions that it is held across. */
} Web;

typedef enum EventKind {
  EVENT_RELOAD,
  EVENT_EVICT,   /* It leaves its register before the instruction. */
  EVENT_RELEASE, /* It leaves as the instruction reads it. */
} EventKind;

/* Spilling's decisions, in the order of the code. */
typedef struct Event {
  const MirInst *inst;
  Vreg vreg;
  EventKind kind;
  WebId web; /* Of a reload. */
} Event;

#define FROM_RECIPE MIR_NO_PLACE /* Where a constant is moved from. */

typedef struct Move {
  MirPlace to, from;
  Vreg vreg;
  MachineType type;
} Move;

typedef struct Allocator {
  MirFunction *function;
  Arena *arena;
  RegisterSet banks[BANK_LIMIT], allocatable;
  BlockState *blocks;
  ValueState *values;
  uint32_t stamp;

  VEC(Position) next_uses; /* For each operand of each instruction but the phis, from the last instruction on. */
  VEC(Web) webs;
  VEC(Event) events;
  IndexVec spilled;

  RegisterSet untouched;         /* Registers that would have to be saved, and that nothing uses so far. */
  Vreg contents[REGISTER_LIMIT]; /* What each register last received, whether or not it is still its home. */
  VEC(Move) moves;
  struct PlaceUse *place_uses;
  Vreg spares[2];
} Allocator;

/* liveness.c */
void liveness_find(Allocator *allocator);

/* spill.c, join.c */
void spill_function(Allocator *allocator);
void join_choose_residents(Allocator *allocator, MirBlockId block);
void join_connect_edges(Allocator *allocator, MirBlockId block);

/* slots.c */
void slots_assign(Allocator *allocator);

/* assign.c, edges.c */
void assign_function(Allocator *allocator);
void edges_resolve(Allocator *allocator);

/* moves.c: moves that act at once are gathered, then put in an order that has the same effect. */
void moves_add(Allocator *allocator, Move move);
void moves_flush(Allocator *allocator, MirBlock *block, MirInst *anchor, RegisterSet busy);
void moves_insert(Allocator *allocator, MirBlock *block, MirInst *anchor,
                  Move move); /* Just one, to or from a register. */

static inline bool is_constant(const Allocator *allocator, Vreg vreg) {
  return mir_vreg(allocator->function, vreg)->flags & VREG_CONSTANT;
}
static inline bool is_reference(const Allocator *allocator, Vreg vreg) {
  return mir_vreg(allocator->function, vreg)->flags & VREG_REFERENCE;
}
static inline bool is_join(const MirBlock *block) { return block->predecessors.count > 1; }
static inline RegisterSet bank_of(const Allocator *allocator, Vreg vreg) {
  return allocator->banks[allocator->values[vreg].bank];
}

static inline MachineType moved_type(const Allocator *allocator, Vreg vreg) {
  return mir_moved_type(allocator->function, vreg);
}

/* Where a value is when it is in no register. */
static inline MirPlace place_in_memory(const Allocator *allocator, Vreg vreg) {
  return is_constant(allocator, vreg) ? FROM_RECIPE : mir_slot_place(mir_vreg(allocator->function, vreg)->slot);
}

static inline MirInst *first_after_phis(const MirBlock *block) {
  MirInst *inst = block->first;
  while (inst->opcode == MIR_PHI) inst = inst->next;
  return inst;
}

/* Only the C convention's registers can be found, or restored, by whoever walks the stack. */
static inline RegisterSet clobbers_of(const Allocator *allocator, const MirInst *inst) {
  if (!mir_is_call(inst)) return 0;
  bool is_unwound = !inst->next || mir_is_statepoint(inst);
  return inst->call->clobbers | (is_unwound ? ~allocator->function->target->preserved_by_c : 0);
}

static inline Position length_of(const MirInst *inst) { return mir_is_call(inst) ? CALL_LENGTH : 1; }

/* What one more instruction costs by its size, in the units of block frequencies. */
static const float SIZE_COST = 0.08F;

/* Notes a place where a value must be stored, unless it is stored at birth. */
static inline void note_store(Allocator *allocator, Vreg vreg, float frequency) {
  ValueState *value = &allocator->values[vreg];
  if (!value->is_spilled) VEC_PUSH(allocator->arena, &allocator->spilled, vreg);
  value->is_spilled = true;
  value->store_cost += frequency + SIZE_COST;
}

static inline void web_hint(Web *web, Register reg, float weight) {
  if (web->hint == reg) {
    web->hint_weight += weight;
  } else if (weight > web->hint_weight) {
    web->hint = reg;
    web->hint_weight = weight;
  }
}

/* Sets each resident's `reg` and, in `note`, whether it is clean; or undoes that. */
static inline void residents_recall(Allocator *allocator, Residents residents) {
  for (const Resident *resident = residents.items; resident < residents.items + residents.count; resident++) {
    allocator->values[resident->vreg].reg = resident->reg;
    allocator->values[resident->vreg].note = resident->is_clean;
  }
}

static inline void residents_forget(Allocator *allocator, Residents residents) {
  for (uint32_t i = 0; i < residents.count; i++) allocator->values[residents.items[i].vreg].reg = NO_REGISTER;
}

/* Gives a new stamp to the values that are live into a block, its phis aside, with their index in `note`. */
static inline void stamp_live_ins(Allocator *allocator, const BlockState *state) {
  allocator->stamp++;
  for (uint32_t i = state->phi_count; i < state->live_count; i++) {
    allocator->values[state->live[i].vreg].stamp = allocator->stamp;
    allocator->values[state->live[i].vreg].note = i;
  }
}

static inline WebId web_create(Allocator *allocator) {
  WebId id = allocator->webs.count;
  VEC_PUSH(allocator->arena, &allocator->webs, (Web){.parent = id, .reg = NO_REGISTER, .hint = NO_REGISTER});
  return id;
}

static inline Web *web_find(const Allocator *allocator, WebId id) {
  Web *webs = allocator->webs.items;
  while (webs[id].parent != id) id = webs[id].parent = webs[webs[id].parent].parent;
  return &webs[id];
}

/* 2 to the power -distance / HALF_LIFE and its inverse, roughly: a float's bits are close to its logarithm. */
enum { BITS_OF_ONE = 127 << 23, BITS_PER_STEP = (1 << 23) / HALF_LIFE };

static inline float worth_at(Position distance) {
  uint32_t bits = BITS_OF_ONE - MIN(distance, FAR_AWAY) * BITS_PER_STEP;
  float worth;
  memcpy(&worth, &bits, sizeof worth);
  return worth;
}

static inline Position distance_for(float worth) {
  uint32_t bits;
  memcpy(&bits, &worth, sizeof bits);
  return bits >= BITS_OF_ONE ? 0 : MIN((BITS_OF_ONE - bits) / BITS_PER_STEP, FAR_AWAY);
}

#endif
