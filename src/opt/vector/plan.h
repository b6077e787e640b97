/* How a loop is to be vectorized. Each of these steps fills in more, or says why it cannot be done:
 *
 *   reductions.c    which phis can be accumulated lane by lane
 *   ranges.c        which integers are small
 *   demand.c        which values are needed as vectors, and how wide their lanes must be
 *   accesses.c      how each load and store is made
 *   dependences.c   how many trips may run at once, and what must be checked at run time
 *   loop_cost.c     how many should
 *
 * Then emit.c writes the main loops. Branches within a trip become masks: all sides are computed, and phis choose. */
#ifndef BELAY_OPT_VECTOR_PLAN_H
#define BELAY_OPT_VECTOR_PLAN_H

#include "opt/loop/hints.h"
#include "opt/loop/main_loop.h"
#include "opt/vector/lanes.h"

enum { MOST_WIDTH = 64, MOST_FIELDS = 4, MOST_OVERLAP_CHECKS = 8, MOST_STRIDES = 3 };

/* For each instruction of the body. */
typedef struct Lane {
  uint8_t demanded;   /* How many of its low bits are wanted; 0 if it is not needed as a vector. */
  uint8_t bits;       /* Of its lanes. If they are fewer, `extension` gives the rest. */
  uint8_t exact_bits; /* Of an integer: in lanes this wide, the operation loses nothing. A mask is as wide as what was
                         compared. */
  uint8_t extension;  /* IR_SEXT, or anything else for zeros. */
  uint8_t reduction;  /* Which one it is a part of, from 1; or 0. */
  bool is_uniform;    /* It is the same on every trip, once the checks have passed. */
  struct Access *access;
  IrValue vector; /* In the stage at hand. */
} Lane;

/* Or a recurrence, which only hands a value of each trip to the next. */
typedef struct Reduction {
  IrValue phi;
  const struct ReductionKind *kind; /* NULL for a recurrence. */
  IrValue mark;                     /* The invariant or counter that it is set to, if that is all that happens to it. */
  IrValue vector;                   /* Its phi in the stage at hand. */
  uint32_t flags;                   /* The fast-math flags that all its steps have. */
} Reduction;

typedef enum AccessForm {
  ACCESS_UNIFORM,     /* A load from one address. */
  ACCESS_CONTIGUOUS,  /* Upwards or downwards. */
  ACCESS_INTERLEAVED, /* One field of each of an array of structures, which are read or written whole. */
  ACCESS_STRIDED,     /* Lane by lane, */
  ACCESS_INDEXED,     /* and likewise a load from a table, at an index that is a vector. */
  ACCESS_MERGED,      /* A store that its counterpart on the other side of a branch makes for it. */
} AccessForm;

typedef struct Access {
  IrValue inst;
  const IrType *type;
  AccessForm form;
  bool is_store, is_masked;
  uint8_t
      word_bits; /* Interleaved: not 0 if each structure is one lane of such integers, and shifts move its fields. */
  Evolution address;
  uint32_t place; /* In the body, where the main loop makes it. */
  struct Access
      *partner; /* Interleaved: that of its first field. Otherwise the store that is merged into it, if any. */
  struct Access *fields[MOST_FIELDS]; /* Of a first field. */
  IrValue whole;                      /* Likewise: all that was loaded in the stage at hand. */
} Access;

/* The main loop must not run if `b` starts from `low` to `high` bytes after `a`. Each end moves by its step for each
 * trip but one. */
typedef struct OverlapCheck {
  const Access *a, *b;
  int64_t low, high, low_step, high_step;
} OverlapCheck;

typedef struct Plan {
  Nest *nest;
  IrFunction *function;
  const VectorTarget *target;
  const Loop *loop; /* The nest's, or `assuming`. */
  Loop assuming;
  Assumption strides[MOST_STRIDES];
  LoopHints hints;
  CountedExits exits;
  IrValue poll; /* Or 0. */
  const char *obstacle;

  uint32_t *places; /* For each value of the loop, its place in the body. */
  Lane *lanes;
  VEC(Reduction) reductions;
  VEC(Access) accesses; /* In the body's order. */
  bool reads_ahead;     /* Into the next trip's structure, so there must be one. */

  uint32_t safe_width, width, epilogue_width;
  uint32_t check_count;
  OverlapCheck checks[MOST_OVERLAP_CHECKS];
} Plan;

static inline bool plan_give_up(Plan *plan, const char *obstacle) {
  plan->obstacle = obstacle;
  return false;
}

/* NULL for an invariant. */
static inline Lane *plan_lane(const Plan *plan, IrValue value) {
  return loop_is_invariant(plan->loop, value) ? NULL : &plan->lanes[plan->places[value]];
}

static inline bool plan_is_uniform(const Plan *plan, IrValue value) {
  const Lane *lane = plan_lane(plan, value);
  return !lane || lane->is_uniform;
}

/* Whether a block ends in a branch that stays in the loop either way. A switch is never a way out. */
static inline bool plan_forks(const Plan *plan, IrBlockId id) {
  const IrBlock *block = ir_block(plan->function, id);
  return block->successor_count >= 2 && loop_contains(plan->loop, block->successors[0]) &&
         loop_contains(plan->loop, block->successors[1]);
}

/* The width at which an instruction takes those of its operands that have its own type, or that it compares. */
static inline unsigned plan_operand_bits(const Plan *plan, const IrInst *inst, const Lane *lane) {
  if (inst->op != IR_ICMP && inst->op != IR_FCMP) return lane->bits;
  unsigned bits = ir_type_of(plan->function, inst->operands[0])->bits;
  return inst->op == IR_ICMP ? MIN(bits, lane->exact_bits) : bits;
}

bool plan_reductions(Plan *plan);
void plan_ranges(Plan *plan);
bool plan_demand(Plan *plan);
bool plan_accesses(Plan *plan);
bool plan_dependences(Plan *plan); /* Sets `safe_width`. */
bool plan_width(Plan *plan);
bool plan_checks(Plan *plan); /* For `width`. */
void plan_emit(Plan *plan, Regions *regions);

/* The operand of a table's getelementptr that is not invariant, or 0 if it is not of that kind. */
uint32_t plan_table_index(const Plan *plan, IrValue address);

/* The vector that a reduction starts with, and the scalar that one ends in. */
IrValue reduction_begin(const Reduction *reduction, Cursor at, IrValue first, uint32_t width);
IrValue reduction_end(const Reduction *reduction, Cursor at, IrValue first, IrValue vector);

#endif
