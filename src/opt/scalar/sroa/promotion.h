/* What finding the allocas that can go, and cutting them into pieces, share. */
#ifndef BELAY_OPT_SCALAR_SROA_PROMOTION_H
#define BELAY_OPT_SCALAR_SROA_PROMOTION_H

#include "ir/function.h"

enum {
  MAX_JOINED_BYTES = 8,  /* Of an access that spans pieces. */
  MAX_VECTOR_BYTES = 64, /* Of a vector whose lanes are accessed too. */
};

typedef struct Access {
  IrValue inst;
  uint32_t offset, candidate;
} Access;
typedef VEC(Access) AccessList;

typedef struct Candidate {
  IrValue alloca;
  const IrType *type;
  const IrType *access_type; /* Of the first load or store. */
  const IrType *vector;      /* Of one that is a long vector, if any. */
  bool escapes, is_stored;   /* Its address goes where we cannot follow; into memory, among other places. */
  bool is_mixed, has_bulk_access, is_promoted;
  AccessList accesses;               /* Until they are grouped, its capacity counts them. */
  uint32_t first_piece, piece_count; /* Among the variables, if it has been cut. */
} Candidate;

/* Where in a candidate a pointer points. */
typedef struct Spot {
  uint32_t candidate; /* Its index plus 1, or 0. */
  uint32_t offset;
} Spot;

typedef struct Promotion {
  IrFunction *function;
  Arena *scratch;
  VEC(Candidate) candidates;
  uint32_t hopeful_count; /* The candidates that have not escaped. */
  bool is_lost;           /* Some address could not be followed to its start. */
  uint32_t old_count;
  Spot *spots;
  bool has_idle_step;    /* One that adds nothing to an address in a candidate. */
  IndexVec steps;        /* All that may compute one address from another. */
  IndexVec users;        /* All else that uses a candidate. */
  AccessList accesses;   /* Of all the candidates, */
  AccessList leftovers;  /* and their addresses and lifetime markers, which go with them. */
  IrValue *replacements; /* NULL until there is one. */
  IndexVec variables;
  IndexVec phis; /* Those by which candidates have escaped. */
} Promotion;

static inline const IrType *accessed_type(const IrFunction *function, const IrInst *access) {
  return access->op == IR_LOAD ? access->type : ir_type_of(function, access->operands[1]);
}

static inline bool is_long_vector(const IrType *type) {
  return type->kind == IR_TYPE_VECTOR && type->size > MAX_JOINED_BYTES && type->size <= MAX_VECTOR_BYTES &&
         type->bits == 8 * type->size && type->element->kind != IR_TYPE_POINTER && type->element->bits >= 8;
}

static inline void replace(Promotion *p, IrValue old, IrValue new) {
  if (!p->replacements) p->replacements = ARENA_ZEROED(p->scratch, IrValue, p->old_count);
  p->replacements[old] = new;
}

/* Makes a variable of each piece of a candidate whose accesses are all scalar. It is left as it was if that would lose
 * a reference or cost too much. */
void promotion_cut(Promotion *p, Candidate *candidate);

/* If a leftover starts a candidate's lifetime, makes its pieces undefined there. Otherwise those that one trip of a
 * loop leaves unwritten would be carried round from the last. */
void promotion_forget_at_start(Promotion *p, const Candidate *candidate, Access leftover);

#endif
