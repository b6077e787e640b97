#include "ir/predicate.h"

enum { ANY_ORDER = IR_EQUAL | IR_GREATER | IR_LESS };

unsigned ir_relations(IrPredicate predicate) {
  static const uint8_t like_floats[] = {IR_FOEQ, IR_FONE, IR_FOGT, IR_FOGE, IR_FOLT,
                                        IR_FOLE, IR_FOGT, IR_FOGE, IR_FOLT, IR_FOLE};
  return ir_is_float_predicate(predicate) ? predicate : like_floats[predicate - IR_EQ];
}

IrPredicate ir_integer_predicate(unsigned relations, bool is_signed) {
  static const uint8_t predicates[2][8] = {{IR_FALSE, IR_EQ, IR_UGT, IR_UGE, IR_ULT, IR_ULE, IR_NE, IR_TRUE},
                                           {IR_FALSE, IR_EQ, IR_SGT, IR_SGE, IR_SLT, IR_SLE, IR_NE, IR_TRUE}};
  return predicates[is_signed][relations & ANY_ORDER];
}

static IrPredicate with_relations(IrPredicate like, unsigned relations) {
  return ir_is_float_predicate(like) ? relations : ir_integer_predicate(relations, ir_is_signed_predicate(like));
}

IrPredicate ir_negate_predicate(IrPredicate predicate) {
  return with_relations(predicate, ir_relations(predicate) ^ IR_TRUE);
}

IrPredicate ir_swap_predicate(IrPredicate predicate) {
  unsigned relations = ir_relations(predicate);
  bool is_lopsided = !(relations & IR_LESS) != !(relations & IR_GREATER);
  return is_lopsided ? with_relations(predicate, relations ^ (IR_LESS | IR_GREATER)) : predicate;
}

bool ir_step_to_neighbour(IrPredicate *predicate, unsigned bits, int64_t *constant) {
  if (ir_is_equality(*predicate)) return false;
  bool is_signed = ir_is_signed_predicate(*predicate), steps_down = ir_asks_only_if_less(*predicate);
  uint64_t least = is_signed ? BIT(bits - 1) : 0, end = steps_down ? least : least - 1;
  if (*constant == sign_extend(end, bits)) return false;
  *constant = sign_extend((uint64_t)*constant + (steps_down ? UINT64_MAX : 1), bits);
  *predicate = ir_integer_predicate(ir_relations(*predicate) ^ IR_EQUAL, is_signed);
  return true;
}

IrVerdict ir_compare_range(IrPredicate predicate, unsigned bits, uint64_t low, uint64_t high, uint64_t right) {
  right &= low_bits(bits);
  if (ir_is_signed_predicate(predicate)) {
    uint64_t sign = BIT(bits - 1);
    bool has_both_signs = (low ^ high) & sign;
    low = has_both_signs ? 0 : low ^ sign;
    high = has_both_signs ? low_bits(bits) : high ^ sign;
    right ^= sign;
  }
  unsigned possible =
      (low < right ? IR_LESS : 0) | (high > right ? IR_GREATER : 0) | (low <= right && right <= high ? IR_EQUAL : 0);
  unsigned holding = possible & ir_relations(predicate);
  return !holding ? IR_NEVER : holding == possible ? IR_ALWAYS : IR_SOMETIMES;
}

bool ir_compare(IrPredicate predicate, unsigned bits, uint64_t left, uint64_t right) {
  uint64_t bias = ir_is_signed_predicate(predicate) ? BIT(63) : 0; /* It maps the signed order to the unsigned. */
  left = left << (64 - bits) ^ bias;
  right = right << (64 - bits) ^ bias;
  return ir_relations(predicate) & (left < right ? IR_LESS : left > right ? IR_GREATER : IR_EQUAL);
}

bool ir_compare_floats(IrPredicate predicate, double left, double right) {
  return predicate & (left < right    ? IR_LESS
                      : left > right  ? IR_GREATER
                      : left == right ? IR_EQUAL
                                      : IR_UNORDERED_FLOATS);
}

const char *ir_predicate_name(IrPredicate predicate) {
  static const char *const floats[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                       "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
  static const char *const integers[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
  return ir_is_float_predicate(predicate) ? floats[predicate] : integers[predicate - IR_EQ];
}
