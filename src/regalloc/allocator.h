/* What the allocator's passes share.
 *
 * One walk backwards finds what is live, how soon it is used, and which registers would suit it. One walk forwards
 * then decides which values are in registers, and in which. A value that is in one is resident. It keeps its virtual
 * register throughout, in memory or out of it, so SSA form needs no repair; where two blocks disagree about a value's
 * place, the edge between them gets moves. The forward walk only plans moves, so it can take a loop again. They are
 * inserted last, when it is known which stores are needed, and to which slots. */
#ifndef BELAY_REGALLOC_ALLOCATOR_H
#define BELAY_REGALLOC_ALLOCATOR_H

#include "mir/target.h"

/* Distances are in steps: one for each instruction, and more for a call. What a register is worth to a value halves
 * with each HALF_LIFE to its next use. */
enum { HALF_LIFE = 32, CALL_LENGTH = 24, FAR_AWAY = 40 * HALF_LIFE };

/* What one more instruction costs by its size, in the units of block frequencies. */
static const float SIZE_COST = 0.08F;

/* Instructions have rising positions, in the order of the blocks. */
typedef uint32_t Position;

/* The rank of the block that defines a value. */
typedef int32_t Home;
enum { HOME_UNKNOWN = -1, HOME_OF_CONSTANTS = INT32_MAX };

/* A register, plus CLEAN if the value's slot holds it too; or one of the others, which all count as CLEAN. */
typedef uint8_t Residence;
enum {
  CLEAN = REGISTER_LIMIT,
  DISPUTED = 253, /* The edges into a join disagree. */
  REMADE = 254,   /* A constant that is a phi's input: the edge can make it wherever it is wanted. */
  ABSENT = 255,
};

typedef uint32_t WebId; /* 0 is that of the values with no preferences. */

typedef enum ValueKind {
  VALUE_COMPUTED,
  VALUE_CONSTANT,
  VALUE_WIDE_CONSTANT, /* It takes far more code to make than to copy. */
  VALUE_KIND_COUNT,
} ValueKind;

typedef struct Value {
  /* While a block is scanned backwards: how many steps before its end the value is next used, counting from 1, or 0 if
   * it has not been met; and what a register is worth to it there. */
  uint32_t use;
  float worth;
  Home home;
  WebId web;
  Position end;  /* Of its last use. */
  uint32_t wish; /* The `wishes` below this are made after its definition. */
  union {
    uint32_t hazards;     /* While its block is scanned: how many follow its definition. */
    uint32_t stamp;       /* While webs are finished: the last block that it was seen to be live into. */
    MirBlockId remade_in; /* Of a constant: the last loop to make it on most trips, as it could not be kept. */
    uint32_t spill;       /* If `is_spilled`, its index in `spills`. */
  };
  Residence residence; /* Where it was last put. Only the register's holder says whether it is still there. */
  uint8_t bank;
  uint8_t kind;         /* ValueKind */
  bool follows_phi : 1; /* It is a loop's phi, or overwrites one that follows a phi. */

  bool is_spilled : 1;
  bool is_memory_phi : 1;      /* Its edges put it in its slot. */
  bool is_stored_at_birth : 1; /* Rather than wherever it leaves a register. */
} Value;

/* Values that would best be in one register: a phi and its inputs, and a result and the operand that it overwrites. */
typedef struct Web {
  WebId parent;
  float hint_weight;                   /* How often `hint` is asked for. */
  float call_weight, held_weight;      /* How often it is expected to be in a register across a call, and has been. */
  uint32_t calls_end, edges_end;       /* The ranks after the last blocks that call, and that pass it to a phi. */
  uint32_t settled_from, settled_span; /* The ranks of a loop that has fixed `reg`. */
  RegisterSet reg;                     /* The last that it was given, if any. */
  RegisterSet hint;                    /* The one that an instruction needs it in, if any. */
  RegisterSet avoided;                 /* Needed by instructions that it lives across. */
  uint64_t headers;                    /* The loops that it has a phi of, by their numbers modulo 64. */
} Web;

/* A web that starts somewhere, and will ask for some register there. */
typedef struct Wish {
  WebId web;
  Position position;
} Wish;

/* What some stretch of code does to the registers of the values that live across it. */
typedef struct Hazards {
  float calls, leaf_calls; /* How often they run. The second are those that are no statepoints. */
  uint32_t calls_end;
  RegisterSet fixed; /* What its other instructions need. */
} Hazards;

typedef struct Live {
  Vreg vreg;
  float worth;
} Live;

enum { ROW_CHUNK = 16 };

typedef struct BlockState {
  Live *live; /* Its phis in order, then the values that are live into it. */
  uint32_t phi_count, live_count;
  uint32_t length;                      /* In steps, plus 1. */
  float least_worths[VALUE_KIND_COUNT]; /* A value that is worth no more as it starts is not live. */
  Position end;                         /* Where its successors' phis read their inputs. */
  bool has_statepoint;
  MirInst *body, *body_end;   /* What follows its phis; and its terminator if that asks for nothing, or else NULL. */
  const uint32_t *departures; /* For each successor, which of its predecessors this is. */

  /* Where each edge brings the live values, or their inputs, in a row of whole chunks for each predecessor. One more
   * row says where a join has them as it starts. Its edges need moves for the `disputed` values alone. */
  Residence *rows;
  uint32_t *disputed, disputed_count;
  bool expects_stores;      /* Some of them are in their slots as it starts. */
  RegisterSet entered;      /* The registers of that last row. */
  RegisterSet in_use;       /* As it ends. */
  struct BlockState *chain; /* The first of the blocks that follow on from one another up to it. */
  RegisterSet reused;       /* Of that first: free registers whose contents one of them counts on. */
  RegisterSet carried;      /* Of a header: the registers of its phis, and of those of the loops around it. */
} BlockState;

/* A value that has been met in the block at hand, and how many of the block's hazards follow its last use. */
typedef struct Met {
  Vreg vreg;
  uint32_t hazards;
} Met;

#define OWN_MEMORY MIR_NO_PLACE /* The value's slot, or a constant's recipe. */

typedef struct Move {
  MirPlace to, from;
  Vreg vreg;
  MachineType type;
} Move;

/* Planned moves that act at once, before an instruction. A store has a gap of its own. */
typedef struct Gap {
  MirBlock *block;
  MirInst *anchor;
  uint32_t first, count; /* In `moves`. */
  RegisterSet busy;      /* Registers that are not free for the moves to borrow. */
} Gap;

typedef struct Spill {
  Vreg vreg;
  float cost; /* Of storing it at each place where it leaves a register. */
} Spill;

typedef struct Allocator {
  MirFunction *function;
  Arena *arena;
  RegisterSet banks[BANK_LIMIT], allocatable;
  RegisterSet costly, untouched; /* Those that would have to be saved, and those of them that nothing uses so far. */
  BlockState *blocks;
  Value *values;
  MirInst **definitions;

  Met *met, *met_end;

  VEC(Web) webs;
  Wish *wishes;        /* From the last to the first, after one that is never made. */
  IndexVec phi_blocks; /* Likewise from the last. */
  Hazards *loops;      /* By their headers. */

  VEC(Gap) gaps;
  VEC(Move) moves;
  IndexVec joins; /* Those with disputed values. */
  VEC(MirSite *) sites_with_roots;
  VEC(Spill) spills;

  struct PlaceUse *place_uses;
  Vreg spares[2];
} Allocator;

/* liveness.c, which drives scan.c */
bool liveness_find(Allocator *allocator, uint64_t budget); /* Fails if the edges' live sets add up to more. */
void liveness_meet_live_outs(Allocator *allocator, MirBlockId block); /* Each is then used at step 1. */

/* webs.c */
WebId webs_add(Allocator *allocator);
void webs_tie(Allocator *allocator, Value *result, Value *operand);
void webs_expose(Allocator *allocator, Vreg vreg, const Hazards *hazards);
void webs_finish(Allocator *allocator);

/* assign/assign.c */
void assign_function(Allocator *allocator);

/* stores.c */
void stores_choose(Allocator *allocator);
void stores_insert_moves(Allocator *allocator);

/* slots.c */
void slots_assign(Allocator *allocator);

/* edges.c */
void edges_resolve(Allocator *allocator);

/* moves.c: one move, to or from a register; and any that act at once, in an order that has the same effect. */
void moves_insert(Allocator *allocator, MirBlock *block, MirInst *anchor, const Move *move);
void moves_sequence(Allocator *allocator, const Gap *gap);

static inline bool is_constant(const Value *value) { return value->home == HOME_OF_CONSTANTS; }
static inline bool is_reference(const Allocator *allocator, Vreg vreg) {
  return mir_vreg(allocator->function, vreg)->flags & VREG_REFERENCE;
}
static inline bool is_join(const MirBlock *block) { return block->predecessors.count > 1; }
static inline RegisterSet bank_of(const Allocator *allocator, Vreg vreg) {
  return allocator->banks[allocator->values[vreg].bank];
}

/* Whether a call keeps only a part of a value, even in a register that it preserves. */
static inline bool is_too_wide(const Allocator *allocator, Vreg vreg) {
  const MirTarget *target = allocator->function->target;
  return target->half_preserved & bank_of(allocator, vreg) &&
         type_size(mir_vreg(allocator->function, vreg)->type) > target->half_bytes;
}

static inline MirBlock *block_at(const Allocator *allocator, uint32_t rank) {
  return mir_block(allocator->function, allocator->function->order.items[rank]);
}

static inline MirInst *first_after_phis(const MirBlock *block) {
  MirInst *inst = block->first;
  while (inst->opcode == MIR_PHI) inst = inst->next;
  return inst;
}

/* Empty unless the place is a register. */
static inline RegisterSet register_set_of(MirPlace place) {
  return (RegisterSet)(place < REGISTER_LIMIT) << place % REGISTER_LIMIT;
}

static inline bool is_resident(Residence residence) { return residence < 2 * REGISTER_LIMIT; }
static inline Register register_in(Residence residence) { return residence % REGISTER_LIMIT; }

static inline Residence *row_of(const BlockState *state, uint32_t arrival) {
  return state->rows + arrival * align_up(state->live_count, ROW_CHUNK);
}

static inline Move move_of(const Allocator *allocator, MirPlace to, MirPlace from, Vreg vreg) {
  return (Move){to, from, vreg, mir_moved_type(allocator->function, vreg)};
}

static inline MirPlace place_in_memory(const Allocator *allocator, Vreg vreg) {
  const VregInfo *info = mir_vreg(allocator->function, vreg);
  return info->flags & VREG_CONSTANT ? OWN_MEMORY : mir_slot_place(info->slot);
}

/* Only the C convention's registers can be found, or restored, by whoever walks the stack. */
static inline RegisterSet clobbers_of(const Allocator *allocator, const MirInst *call) {
  bool is_unwound = !call->next || mir_is_statepoint(call);
  return call->call->clobbers | (is_unwound ? ~allocator->function->target->preserved_by_c : 0);
}

static inline uint32_t length_of(const MirInst *inst) { return mir_is_call(inst) ? CALL_LENGTH : 1; }

/* What a site only records is no better served from a register. */
static inline bool is_only_recorded(const MirInst *inst, const MirOperand *use) {
  return use->constraint == MIR_ANYWHERE && (inst->opcode == MIR_CALL || inst->opcode == MIR_KEEP_ALIVE);
}

/* Adds a value to those that have been met, unless it has a `use`. That is anyone's guess, so this takes no branch.
 * Returns their new end. */
static inline Met *meet(Met *end, Vreg vreg, const Value *value, uint32_t hazards) {
  *end = (Met){vreg, hazards};
  return end + !value->use;
}

static inline void forget(Value *value) {
  value->use = 0;
  value->worth = 0;
}

/* Until the webs are finished: a value's own, which it may be the first to need. */
static inline Web *web_for(Allocator *allocator, Value *value) {
  if (!value->web) value->web = webs_add(allocator);
  return &allocator->webs.items[value->web];
}

static inline void web_hint(Web *web, RegisterSet reg, float weight) {
  if (web->hint == reg) {
    web->hint_weight += weight;
  } else if (weight > web->hint_weight) {
    web->hint = reg;
    web->hint_weight = weight;
  }
}

/* A float's bits are close to its logarithm, so adding to them multiplies it, roughly. */
enum { BITS_OF_ONE = 127 << 23, BITS_PER_STEP = (1 << 23) / HALF_LIFE };

/* What a worth is some steps earlier. */
static inline float worth_before(float worth, uint32_t steps) {
  uint32_t bits;
  memcpy(&bits, &worth, sizeof bits);
  int64_t decayed = bits - (int64_t)steps * BITS_PER_STEP;
  bits = (uint32_t)MAX(decayed, BITS_OF_ONE - FAR_AWAY * BITS_PER_STEP);
  memcpy(&worth, &bits, sizeof worth);
  return worth;
}

static inline uint32_t distance_for(float worth) {
  uint32_t bits;
  memcpy(&bits, &worth, sizeof bits);
  return bits >= BITS_OF_ONE ? 0 : MIN((BITS_OF_ONE - bits) / BITS_PER_STEP, FAR_AWAY);
}

#endif
