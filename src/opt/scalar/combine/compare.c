/* Comparisons of integers and pointers. One with a constant asks whether a value is in a range, and that question is
 * passed back to whatever the value was computed from. */
#include "opt/scalar/combine/combiner.h"

/* Whether a value is in a range. */
typedef struct RangeTest {
  IrValue value;
  Range range;
} RangeTest;

/* ---- Writing tests ---- */

/* The one comparison that tests for a range, if there is one. */
static bool as_comparison(Range range, unsigned bits, IrPredicate *predicate, uint64_t *constant) {
  uint64_t high = range_high(range, bits), sign = BIT(bits - 1), top = low_bits(bits);
  if (!range.span)
    *predicate = IR_EQ, *constant = range.low;
  else if (range.span == top - 1)
    *predicate = IR_NE, *constant = high + 1;
  else if (range.low == sign)
    *predicate = IR_SLT, *constant = high + 1;
  else if (high == sign - 1)
    *predicate = IR_SGT, *constant = range.low - 1;
  else if (!range.low)
    *predicate = IR_ULT, *constant = high + 1;
  else if (high == top)
    *predicate = IR_UGT, *constant = range.low - 1;
  else
    return false;
  *constant &= top;
  return true;
}

/* 0 if that takes an addition, and none is allowed. */
static IrValue emit_test(Combiner *c, RangeTest test, bool may_add) {
  const IrType *type = type_of(c, test.value);
  IrPredicate predicate = IR_ULT;
  uint64_t constant = test.range.span + 1;
  if (range_is_full(test.range, type->bits)) return values_integer(c, c->truth, true);
  if (!as_comparison(test.range, type->bits, &predicate, &constant)) {
    if (!may_add) return 0;
    test.value = EMIT(c, IR_ADD, type, test.value, values_integer(c, type, -test.range.low));
  }
  return emit_compare(c, predicate, test.value, values_integer(c, type, constant));
}

/* Where a value has only some values, a range may be changed in the others. Returns one that a single comparison tests,
 * an equality if that will do; or else the same. */
static Range simplest_range(Range wanted, Range possible, unsigned bits) {
  Range inside = wanted, outside = range_complement(wanted, bits);
  bool is_one_piece = range_intersect(&inside, possible, bits) == OVERLAP_EXACT;
  bool leaves_one_piece = range_intersect(&outside, possible, bits) == OVERLAP_EXACT;
  if (leaves_one_piece && !outside.span && !outside.low) return range_complement(outside, bits);
  if (is_one_piece && !inside.span) return inside;
  if (leaves_one_piece && !outside.span) return range_complement(outside, bits);
  IrPredicate predicate;
  uint64_t constant;
  if (!is_one_piece || !leaves_one_piece || as_comparison(wanted, bits, &predicate, &constant)) return wanted;
  for (uint64_t start = 0, order = 0; order < 2; order++, start = BIT(bits - 1)) {
    if (range_wraps(range_shift(possible, start, bits), bits)) continue;
    if (inside.low == possible.low) return range_between(start, range_high(inside, bits), bits);
    if (outside.low == possible.low) return range_between(inside.low, start - 1, bits);
  }
  return wanted;
}

/* ---- Reading them ---- */

static bool match_test(const Combiner *c, IrValue value, RangeTest *test) {
  const IrInst *inst = inst_of(c, value);
  uint64_t word;
  if (inst->op != IR_ICMP || !is_small_integer(type_of(c, inst->operands[0])) ||
      !match_word(c, inst->operands[1], &word))
    return false;
  test->value = inst->operands[0];
  unsigned bits = type_of(c, test->value)->bits;
  return range_satisfying(inst->detail, (Range){word, 0}, bits, &test->range) && !range_is_full(test->range, bits);
}

static bool pass_through_addition(const Combiner *c, RangeTest *test) {
  const IrInst *inst = inst_of(c, test->value);
  uint64_t word;
  if (inst->op != IR_ADD || !match_word(c, inst->operands[1], &word)) return false;
  *test = (RangeTest){inst->operands[0], range_shift(test->range, -word, inst->type->bits)};
  return true;
}

static IrValue through_extension(Combiner *c, RangeTest test) {
  const IrInst *inst = inst_of(c, test.value);
  unsigned bits = inst->type->bits, narrow = type_of(c, inst->operands[0])->bits;
  Range all = {inst->op == IR_SEXT ? -BIT(narrow - 1) & low_bits(bits) : 0, low_bits(narrow)};
  Range inside = test.range, outside = range_complement(test.range, bits);
  if (range_intersect(&inside, all, bits) == OVERLAP_EXACT)
    return emit_test(c, (RangeTest){inst->operands[0], {inside.low & low_bits(narrow), inside.span}}, false);
  if (range_intersect(&outside, all, bits) != OVERLAP_EXACT || outside.span == all.span) return 0;
  return emit_test(
      c,
      (RangeTest){inst->operands[0], range_complement((Range){outside.low & low_bits(narrow), outside.span}, narrow)},
      false);
}

static IrValue through_three_way(Combiner *c, RangeTest test) {
  const IrInst *call = inst_of(c, test.value);
  unsigned bits = call->type->bits, relations = 0;
  if (range_contains(test.range, UINT64_MAX, bits)) relations |= IR_LESS;
  if (range_contains(test.range, 0, bits)) relations |= IR_EQUAL;
  if (range_contains(test.range, 1, bits)) relations |= IR_GREATER;
  IrPredicate predicate = ir_integer_predicate(relations, call->call->intrinsic == IR_INTRINSIC_SCMP);
  if (!ir_is_integer_predicate(predicate)) return values_integer(c, c->truth, relations != 0);
  return emit_compare(c, predicate, ir_arguments(call)[0], ir_arguments(call)[1]);
}

static IrValue simplify_test(Combiner *c, IrValue value, RangeTest test) {
  const IrInst *compare = inst_of(c, value), *inst = inst_of(c, test.value);
  unsigned bits = inst->type->bits;
  IrIntrinsic intrinsic = ir_intrinsic_of(inst);
  IrValue simpler = 0;
  RangeTest inner = test;
  if (bits == 1) return test.range.low ? test.value : emit_negation(c, test.value);
  if (inst->op == IR_ZEXT || inst->op == IR_SEXT) simpler = through_extension(c, test);
  if (intrinsic == IR_INTRINSIC_SCMP || intrinsic == IR_INTRINSIC_UCMP) simpler = through_three_way(c, test);
  /* A sum that has other uses is best tested itself: the value before it can then die sooner. */
  if (has_one_use(c, test.value) && pass_through_addition(c, &inner)) {
    Range possible = known_of(c, inner.value).range;
    range_intersect(&possible, range_shift(known_of(c, test.value).range, inner.range.low - test.range.low, bits),
                    bits);
    simpler = emit_test(c, (RangeTest){inner.value, simplest_range(inner.range, possible, bits)}, false);
  }
  if (simpler) return simpler;

  IrPredicate predicate;
  uint64_t constant;
  Range range = inst->op == IR_PHI ? test.range : simplest_range(test.range, known_of(c, test.value).range, bits);
  if (!as_comparison(range, bits, &predicate, &constant) ||
      (predicate == compare->detail && is_word(c, compare->operands[1], constant)))
    return 0;
  return emit_compare(c, predicate, test.value, values_integer(c, inst->type, constant));
}

/* ---- Pointers ---- */

static IrValue as_pointer(Combiner *c, IrValue integer, const IrType *pointer) {
  const IrInst *inst = inst_of(c, integer);
  if (is_word(c, integer, 0)) return ir_zero(c->function, pointer);
  return inst->op == IR_PTRTOINT && type_of(c, inst->operands[0]) == pointer ? inst->operands[0] : 0;
}

static IrValue compare_addresses(Combiner *c, IrPredicate predicate, IrValue left, IrValue right) {
  const IrInst *a = inst_of(c, left), *b = inst_of(c, right);
  if (!ir_is_equality(predicate)) return 0;
  Location first = alias_locate(&c->aliases, left, 1), second = alias_locate(&c->aliases, right, 1);
  if (alias_same_base(&first, &second))
    return values_integer(c, c->truth, (first.offset == second.offset) == (predicate == IR_EQ));
  if (alias_are_distinct_objects(&c->aliases, &first, &second) && (first.global || second.global))
    return values_integer(c, c->truth, predicate == IR_NE);
  if (b->op == IR_GEP && b->operands[0] == left) return compare_addresses(c, predicate, right, left);
  if (a->op != IR_GEP || a->operand_count != 2 || !(a->flags & IR_IN_BOUNDS) || !a->element_type->size) return 0;
  IrValue index = a->operands[1];
  if (a->operands[0] == right) return emit_compare(c, predicate, index, ir_zero(c->function, type_of(c, index)));
  bool is_sibling = b->op == IR_GEP && b->operand_count == 2 && b->flags & IR_IN_BOUNDS &&
                    b->operands[0] == a->operands[0] && b->element_type->size == a->element_type->size &&
                    type_of(c, b->operands[1]) == type_of(c, index);
  return is_sibling ? emit_compare(c, predicate, index, b->operands[1]) : 0;
}

IrValue combine_icmp(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  IrValue left = inst->operands[0], right = inst->operands[1];
  const IrInst *source = inst_of(c, left);
  IrPredicate predicate = inst->detail;
  if (!is_tracked(source->type)) return 0;
  Truth truth = facts_decide(c, predicate, left, right);
  if (truth != TRUTH_UNKNOWN) return values_integer(c, c->truth, truth == TRUTH_TRUE);

  if (ir_is_cast(source->op) && type_of(c, source->operands[0])->bits == source->type->bits &&
      !ir_is_reference_cast(c->function, source)) {
    IrValue inner = source->operands[0], other;
    if (source->op == IR_PTRTOINT && (other = as_pointer(c, right, type_of(c, inner))))
      return emit_compare(c, predicate, inner, other);
    if (source->op == IR_INTTOPTR && is_word(c, right, 0))
      return emit_compare(c, predicate, inner, ir_zero(c->function, type_of(c, inner)));
  }
  if (source->type->kind == IR_TYPE_POINTER)
    return is_word(c, right, 0) ? 0 : compare_addresses(c, predicate, left, right);
  RangeTest test;
  return match_test(c, value, &test) ? simplify_test(c, value, test) : 0;
}

/* ---- Two at once ---- */

static IrValue join_tests(Combiner *c, const IrValue parts[2], bool is_and) {
  RangeTest a, b;
  if (!match_test(c, parts[0], &a) || !match_test(c, parts[1], &b)) return 0;
  if (a.value != b.value) pass_through_addition(c, &a), pass_through_addition(c, &b);
  if (a.value != b.value) return 0;
  unsigned bits = type_of(c, a.value)->bits;
  if (!is_and) a.range = range_complement(a.range, bits), b.range = range_complement(b.range, bits);
  Overlap overlap = range_intersect(&a.range, b.range, bits);
  if (overlap != OVERLAP_EXACT) return overlap == OVERLAP_NONE ? values_integer(c, c->truth, !is_and) : 0;
  if (!is_and) a.range = range_complement(a.range, bits);
  return emit_test(c, a, has_one_use(c, parts[0]) || has_one_use(c, parts[1]));
}

static IrValue join_relations(Combiner *c, const IrValue parts[2], bool is_and) {
  const IrInst *a = inst_of(c, parts[0]), *b = inst_of(c, parts[1]);
  if (a->op != IR_ICMP || b->op != IR_ICMP || ir_passes_references(c->function, a)) return 0;
  bool is_swapped = a->operands[0] != b->operands[0];
  IrPredicate other = is_swapped ? ir_swap_predicate(b->detail) : b->detail;
  if (a->operands[0] != b->operands[is_swapped] || a->operands[1] != b->operands[!is_swapped] ||
      !ir_share_order(a->detail, other))
    return 0;
  unsigned relations =
      is_and ? ir_relations(a->detail) & ir_relations(other) : ir_relations(a->detail) | ir_relations(other);
  IrPredicate both =
      ir_integer_predicate(relations, ir_is_signed_predicate(a->detail) || ir_is_signed_predicate(other));
  if (!ir_is_integer_predicate(both)) return values_integer(c, c->truth, relations != 0);
  return emit_compare(c, both, a->operands[0], a->operands[1]);
}

IrValue combine_conjunction(Combiner *c, IrValue value) {
  IrValue parts[2];
  bool is_and = match_logic(c, value, true, parts);
  if (!is_and && !match_logic(c, value, false, parts)) return 0;
  IrValue joined = join_tests(c, parts, is_and);
  return joined ? joined : join_relations(c, parts, is_and);
}
