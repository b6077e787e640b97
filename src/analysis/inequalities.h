/* What follows from inequalities between integers, after Bodík, Gupta and Sarkar's ABCD (2000).
 *
 * An integer of the IR stands for two numbers, as it is read with a sign or without. Each inequality says that one such
 * number, plus a constant, is at most another. A proof is a short path through them.
 *
 * Cost  Constant for each question: only the latest inequalities are searched, and not far.
 */
#ifndef BELAY_ANALYSIS_INEQUALITIES_H
#define BELAY_ANALYSIS_INEQUALITIES_H

#include "ir/function.h"

/* A number that never wraps: a value, or 0 for none, plus an offset. */
typedef struct Quantity {
  IrValue value;
  bool is_signed;
  int64_t offset;
} Quantity;

typedef struct Inequality {
  Quantity sides[2]; /* The lesser first. */
} Inequality;

typedef struct Inequalities {
  const IrFunction *function;
  Arena *arena;
  VEC(Inequality) known; /* Its owner drops those that no longer hold from the end. */
  unsigned fuel;
} Inequalities;

/* All that follows is only for integers of these types, and for offsets of at most 32 bits. */
static inline bool inequalities_cover(const IrType *type) {
  return type->kind == IR_TYPE_INTEGER && ((type->bits >= 8 && type->bits <= 32) || type->bits == 64);
}

Quantity inequalities_read(Inequalities *facts, IrValue value, bool is_signed);

static inline Quantity quantity_plus(Quantity quantity, int64_t more) {
  quantity.offset += more;
  return quantity;
}

void inequalities_add(Inequalities *facts, Quantity lesser, Quantity greater);
bool inequalities_prove(Inequalities *facts, Quantity lesser, Quantity greater);

/* Whether adding to a value, or to `a` whatever `b` is, gives a number that their type can hold. */
bool inequalities_fit(Inequalities *facts, IrValue value, int64_t more, bool is_signed);
bool inequalities_fit_sum(Inequalities *facts, IrValue a, IrValue b, bool subtracts, bool is_signed);

/* Adds what is known if an i1 has this value. */
void inequalities_learn(Inequalities *facts, IrValue condition, bool truth);

/* Whether a comparison by an order is sure to hold. */
bool inequalities_imply(Inequalities *facts, IrPredicate predicate, IrValue left, IrValue right);

#endif
