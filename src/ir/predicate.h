/* The logic of comparisons, for every stage and target. */
#ifndef BELAY_IR_PREDICATE_H
#define BELAY_IR_PREDICATE_H

#include "support/base.h"

/* How two values can be related. A predicate is a set of these, in an order: that of floats, or of signed or unsigned
 * integers. */
typedef enum IrRelation { IR_EQUAL = 1, IR_GREATER = 2, IR_LESS = 4, IR_UNORDERED_FLOATS = 8 } IrRelation;

/* LLVM's numbers. That of a float predicate is its set of relations. */
// clang-format off
typedef enum IrPredicate {
  IR_FALSE, IR_FOEQ, IR_FOGT, IR_FOGE, IR_FOLT, IR_FOLE, IR_FONE, IR_FORD,
  IR_FUNO, IR_FUEQ, IR_FUGT, IR_FUGE, IR_FULT, IR_FULE, IR_FUNE, IR_TRUE,
  IR_EQ = 32, IR_NE, IR_UGT, IR_UGE, IR_ULT, IR_ULE, IR_SGT, IR_SGE, IR_SLT, IR_SLE,
} IrPredicate;
// clang-format on

static inline bool ir_is_float_predicate(unsigned number) { return number <= IR_TRUE; }
static inline bool ir_is_integer_predicate(unsigned number) { return number >= IR_EQ && number <= IR_SLE; }
static inline bool ir_is_signed_predicate(IrPredicate predicate) {
  return BIT(predicate) & (BIT(IR_SGT) | BIT(IR_SGE) | BIT(IR_SLT) | BIT(IR_SLE));
}
static inline bool ir_is_equality(IrPredicate predicate) { return predicate == IR_EQ || predicate == IR_NE; }

/* The IrRelations for which it is true. */
unsigned ir_relations(IrPredicate predicate);

/* The integer predicate with these relations; IR_FALSE for none, and IR_TRUE for all. */
IrPredicate ir_integer_predicate(unsigned relations, bool is_signed);

IrPredicate ir_negate_predicate(IrPredicate predicate);
IrPredicate ir_swap_predicate(IrPredicate predicate); /* The same test with its operands exchanged. */

/* The same relations in the signed order, or in the unsigned one. */
static inline IrPredicate ir_with_sign(IrPredicate predicate, bool is_signed) {
  return ir_integer_predicate(ir_relations(predicate), is_signed);
}

/* Whether two predicates of the same operands speak of one order, so that their relations can be combined. */
static inline bool ir_share_order(IrPredicate a, IrPredicate b) {
  return ir_is_equality(a) || ir_is_equality(b) || ir_is_signed_predicate(a) == ir_is_signed_predicate(b);
}

/* Whether an integer predicate is "less" or its opposite, which the borrow of a subtraction decides alone. Any other
 * ordering is so once swapped. */
static inline bool ir_asks_only_if_less(IrPredicate predicate) {
  return predicate == IR_ULT || predicate == IR_UGE || predicate == IR_SLT || predicate == IR_SGE;
}

/* Whether it is x < 0 or x > -1, the two ways in which optimized IR asks for a sign. */
static inline bool ir_tests_sign(IrPredicate predicate, int64_t constant) {
  return (predicate == IR_SLT && constant == 0) || (predicate == IR_SGT && constant == -1);
}

/* For a float predicate that takes two tests: what must be added to `first`, by an or. */
static inline IrPredicate ir_rest_of_predicate(IrPredicate predicate, IrPredicate first) { return predicate & ~first; }

/* Turns x < c into x <= c - 1, and so on. The constant is sign-extended. Returns false, and changes nothing, for an
 * equality and where the constant would wrap round. */
bool ir_step_to_neighbour(IrPredicate *predicate, unsigned bits, int64_t *constant);

/* Compares every integer from `low` to `high`, as unsigned numbers of that width, with `right`. */
typedef enum IrVerdict { IR_NEVER, IR_ALWAYS, IR_SOMETIMES } IrVerdict;
IrVerdict ir_compare_range(IrPredicate predicate, unsigned bits, uint64_t low, uint64_t high, uint64_t right);

/* Compares integers of 1 to 64 bits, whatever the words hold above them. */
bool ir_compare(IrPredicate predicate, unsigned bits, uint64_t left, uint64_t right);
bool ir_compare_floats(IrPredicate predicate, double left, double right);

const char *ir_predicate_name(IrPredicate predicate);

#endif
