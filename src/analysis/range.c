#include "analysis/range.h"

#include "ir/evaluate.h"

/* ---- Ranges ---- */

Overlap range_intersect_partial(Range *range, Range other, unsigned bits) {
  /* Seen from the start of the first, which then does not wrap. */
  Range moved = range_shift(other, -range->low, bits);
  uint64_t end = range_high(moved, bits), start = moved.low;
  if (range_wraps(moved, bits)) {
    if (start <= range->span) {
      if (other.span < range->span) *range = other;
      return OVERLAP_IN_TWO_PIECES;
    }
    start = 0;
  }
  if (start > range->span) return OVERLAP_NONE;
  *range = range_between(range->low + start, range->low + MIN(end, range->span), bits);
  return OVERLAP_EXACT;
}

/* The span of the range that starts where `first` does, and holds both. */
static inline uint64_t span_from(Range first, Range second, unsigned bits) {
  uint64_t start = (second.low - first.low) & low_bits(bits);
  return MAX(first.span, start + MIN(second.span, low_bits(bits) - start));
}

Range range_unite(Range a, Range b, unsigned bits) {
  uint64_t from_a = span_from(a, b, bits), from_b = span_from(b, a, bits), span = MIN(from_a, from_b);
  uint64_t low = from_a <= from_b ? a.low : b.low;
  return (Range){low * (span != low_bits(bits)), span};
}

bool range_satisfying(IrPredicate predicate, Range right, unsigned bits, Range *left) {
  if (ir_is_equality(predicate)) {
    *left = predicate == IR_EQ ? right : right.span ? range_full(bits) : range_complement(right, bits);
    return true;
  }
  uint64_t bias = ir_is_signed_predicate(predicate) ? BIT(bits - 1) : 0, top = low_bits(bits);
  unsigned relations = ir_relations(predicate), strict = !(relations & IR_EQUAL);
  right = range_shift(right, bias, bits);
  uint64_t bound = relations & IR_LESS ? range_umax(right, bits) : range_umin(right, bits);
  if (strict && bound == (relations & IR_LESS ? 0 : top)) return false;
  *left = relations & IR_LESS ? range_between(bias, bias + bound - strict, bits)
                              : range_between(bias + bound + strict, bias + top, bits);
  return true;
}

Truth range_compare(IrPredicate predicate, Range left, Range right, unsigned bits) {
  if (ir_is_signed_predicate(predicate)) {
    left = range_shift(left, BIT(bits - 1), bits);
    right = range_shift(right, BIT(bits - 1), bits);
  }
  unsigned possible = 0, wanted = ir_relations(predicate);
  if (range_umin(left, bits) < range_umax(right, bits)) possible |= IR_LESS;
  if (range_umax(left, bits) > range_umin(right, bits)) possible |= IR_GREATER;
  if (range_contains(left, right.low, bits) || range_contains(right, left.low, bits)) possible |= IR_EQUAL;
  return !(possible & wanted) ? TRUTH_FALSE : !(possible & ~wanted) ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

/* Each of these operations is monotonic in each operand, so its extremes are at the corners. */
static bool holds_at_corners(IrOp op, uint32_t flag, const uint64_t left[2], const uint64_t right[2], unsigned bits) {
  for (unsigned corner = 4; corner--;)
    if (ir_evaluate(op, flag, bits, left[corner / 2], right[corner % 2]).outcome != IR_GIVES_VALUE) return false;
  return true;
}

uint32_t range_wrap_flags(IrOp op, Range left, Range right, unsigned bits) {
  if (range_is_full(left, bits)) return 0;
  uint64_t unsigned_left[] = {range_umin(left, bits), range_umax(left, bits)};
  uint64_t unsigned_right[] = {range_umin(right, bits), range_umax(right, bits)};
  uint64_t signed_left[] = {(uint64_t)range_smin(left, bits), (uint64_t)range_smax(left, bits)};
  uint64_t signed_right[] = {(uint64_t)range_smin(right, bits), (uint64_t)range_smax(right, bits)};
  IrResult worst = ir_evaluate(op, IR_NO_UNSIGNED_WRAP, bits, unsigned_left[op != IR_SUB], unsigned_right[1]);
  uint32_t flags = worst.outcome == IR_GIVES_VALUE ? IR_NO_UNSIGNED_WRAP : 0;
  if (holds_at_corners(op, IR_NO_SIGNED_WRAP, signed_left, op == IR_SHL ? unsigned_right : signed_right, bits))
    flags |= IR_NO_SIGNED_WRAP;
  return flags;
}

/* ---- With bits ---- */

void known_settle(Known *known, Range range, uint64_t zeros, uint64_t ones, unsigned bits) {
  uint64_t all = low_bits(bits);
  zeros &= all;
  ones &= all & ~zeros; /* Only poison could have both. */
  if (zeros | ones) range_intersect(&range, range_between(ones, ~zeros, bits), bits);
  /* The leading bits in which the range's least and greatest values agree. */
  uint64_t least = range_umin(range, bits), differing = least ^ range_umax(range, bits);
  uint64_t shared = all & ~(UINT64_MAX >> (63 - highest_bit(differing | 1)));
  zeros |= shared & ~least;
  ones = (ones | (shared & least)) & ~zeros;
  if (UNLIKELY(!range.span || (zeros | ones) == all))
    *known = known_word(range.span ? ones : range.low, bits);
  else
    *known = (Known){range, zeros, ones};
}

static unsigned trailing_zeros(const Known *known, unsigned bits) {
  return ~known->zeros & low_bits(bits) ? lowest_bit(~known->zeros) : bits;
}

static int64_t add_saturating(int64_t a, int64_t b, bool subtracts, unsigned bits) {
  const uint64_t arguments[3] = {(uint64_t)a, (uint64_t)b};
  IrIntrinsic intrinsic = subtracts ? IR_INTRINSIC_SSUB_SAT : IR_INTRINSIC_SADD_SAT;
  return sign_extend(ir_evaluate_intrinsic(intrinsic, bits, arguments).word, bits);
}

static Known known_sum(bool subtracts, uint32_t flags, const Known *left, const Known *right, unsigned bits) {
  Range a = left->range, b = right->range, range = range_full(bits);
  uint64_t top = low_bits(bits);
  if (a.span <= top - b.span)
    range = (Range){(subtracts ? a.low - b.low - b.span : a.low + b.low) & top, a.span + b.span};
  if (flags & IR_NO_UNSIGNED_WRAP) {
    uint64_t least = range_umin(b, bits), from = range_umin(a, bits), to = range_umax(a, bits);
    if (subtracts ? least <= to : least <= top - from)
      range_intersect(&range, subtracts ? range_between(0, to - least, bits) : range_between(from + least, top, bits),
                      bits);
  }
  if (flags & IR_NO_SIGNED_WRAP && !(range_is_full(a, bits) && range_is_full(b, bits))) {
    int64_t b_min = range_smin(b, bits), b_max = range_smax(b, bits);
    int64_t low = add_saturating(range_smin(a, bits), subtracts ? b_max : b_min, subtracts, bits);
    int64_t high = add_saturating(range_smax(a, bits), subtracts ? b_min : b_max, subtracts, bits);
    range_intersect(&range, range_between((uint64_t)low, (uint64_t)high, bits), bits);
  }
  /* The low bits that are known on both sides give those of the result. */
  uint64_t both = (left->zeros | left->ones) & (right->zeros | right->ones), exact = both & ~(both + 1);
  uint64_t word = subtracts ? left->ones - right->ones : left->ones + right->ones;
  return known_from(range, ~word & exact, word & exact, bits);
}

/* Of a mul or a shl. */
static Range scaled_range(IrOp op, uint32_t flags, Range a, Range b, unsigned bits) {
  uint32_t proven = range_wrap_flags(op, a, b, bits);
  bool keeps_sign = flags & IR_NO_SIGNED_WRAP && range_smin(a, bits) >= 0 && (op == IR_SHL || range_smin(b, bits) >= 0);
  if (proven & IR_NO_UNSIGNED_WRAP) {
    uint64_t least = ir_evaluate(op, 0, bits, range_umin(a, bits), range_umin(b, bits)).word;
    uint64_t most = ir_evaluate(op, 0, bits, range_umax(a, bits), range_umax(b, bits)).word;
    return range_between(least, MAX(least, MIN(most, low_bits(bits - keeps_sign))), bits);
  }
  if (proven & IR_NO_SIGNED_WRAP && !b.span && sign_extend(b.low, bits) >= 0)
    return range_between(ir_evaluate(op, 0, bits, (uint64_t)range_smin(a, bits), b.low).word,
                         ir_evaluate(op, 0, bits, (uint64_t)range_smax(a, bits), b.low).word, bits);
  if (keeps_sign) return range_between(0, low_bits(bits - 1), bits);
  bool keeps_nonzero = flags & (IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP) && !range_contains(a, 0, bits) &&
                       (op == IR_SHL || !range_contains(b, 0, bits));
  return range_between(keeps_nonzero, UINT64_MAX, bits);
}

static Known known_shift(IrOp op, uint32_t flags, const Known *left, const Known *right, unsigned bits) {
  unsigned least = (unsigned)MIN(range_umin(right->range, bits), bits - 1);
  unsigned most = (unsigned)MIN(range_umax(right->range, bits), bits - 1);
  bool is_exact = least == most;
  Range a = left->range;
  if (op == IR_SHL)
    return known_from(scaled_range(op, flags, a, range_between(least, most, bits), bits),
                      is_exact ? left->zeros << least | low_bits(least) : low_bits(trailing_zeros(left, bits) + least),
                      is_exact ? left->ones << least : 0, bits);
  if (op == IR_LSHR)
    return known_from(range_between(range_umin(a, bits) >> most, range_umax(a, bits) >> least, bits),
                      is_exact ? left->zeros >> least : 0, is_exact ? left->ones >> least : 0, bits);
  int64_t low = range_smin(a, bits), high = range_smax(a, bits);
  return known_from(
      range_between((uint64_t)(low >> (low < 0 ? least : most)), (uint64_t)(high >> (high < 0 ? most : least)), bits),
      is_exact ? left->zeros >> least : 0, is_exact ? left->ones >> least : 0, bits);
}

static Range quotient_range(IrOp op, Range a, Range b, unsigned bits) {
  if (op == IR_UDIV)
    return range_between(range_umin(a, bits) / MAX(range_umax(b, bits), 1),
                         range_umax(a, bits) / MAX(range_umin(b, bits), 1), bits);
  if (op == IR_UREM) return range_between(0, MIN(range_umax(a, bits), MAX(range_umax(b, bits), 1) - 1), bits);
  int64_t low = range_smin(a, bits), high = range_smax(a, bits), least = range_smin(b, bits),
          most = range_smax(b, bits);
  if (least <= 0) return range_full(bits);
  if (op == IR_SDIV)
    return range_between((uint64_t)(low / (low < 0 ? least : most)), (uint64_t)(high / (high < 0 ? most : least)),
                         bits);
  return range_between((uint64_t)MIN(MAX(low, 1 - most), 0), (uint64_t)MAX(MIN(high, most - 1), 0), bits);
}

Known known_binary(IrOp op, uint32_t flags, const Known *left, const Known *right, unsigned bits) {
  Range a = left->range, b = right->range;
  if (!a.span && !b.span) return known_word(ir_evaluate(op, 0, bits, a.low, b.low).word, bits);
  switch (op) {
  case IR_ADD:
  case IR_SUB: return known_sum(op == IR_SUB, flags, left, right, bits);
  case IR_MUL:
    return known_from(scaled_range(op, flags, a, b, bits),
                      low_bits(trailing_zeros(left, bits) + trailing_zeros(right, bits)), 0, bits);
  case IR_AND:
    return known_from(range_between(0, MIN(range_umax(a, bits), range_umax(b, bits)), bits), left->zeros | right->zeros,
                      left->ones & right->ones, bits);
  case IR_OR:
    return known_from(range_between(MAX(range_umin(a, bits), range_umin(b, bits)), UINT64_MAX, bits),
                      left->zeros & right->zeros, left->ones | right->ones, bits);
  case IR_XOR:
    return known_from(right->ones == low_bits(bits) ? range_between(~range_high(a, bits), ~a.low, bits)
                                                    : range_full(bits),
                      (left->zeros & right->zeros) | (left->ones & right->ones),
                      (left->zeros & right->ones) | (left->ones & right->zeros), bits);
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR: return known_shift(op, flags, left, right, bits);
  default: return known_from(quotient_range(op, a, b, bits), 0, 0, bits);
  }
}

Known known_resize(IrOp op, uint32_t flags, const Known *source, unsigned from_bits, unsigned to_bits) {
  Range range = source->range;
  if (flags & IR_NON_NEGATIVE) range_intersect(&range, range_between(0, low_bits(from_bits - 1), from_bits), from_bits);
  if (op == IR_ZEXT)
    range = range_between(range_umin(range, from_bits), range_umax(range, from_bits), to_bits);
  else if (op == IR_SEXT)
    range = range_between((uint64_t)range_smin(range, from_bits), (uint64_t)range_smax(range, from_bits), to_bits);
  else
    range = range.span < low_bits(to_bits) ? (Range){range.low & low_bits(to_bits), range.span} : range_full(to_bits);
  return known_from(range, source->zeros, source->ones, to_bits);
}

Truth known_compare(IrPredicate predicate, const Known *left, const Known *right, unsigned bits) {
  if (ir_is_equality(predicate) && ((left->zeros & right->ones) | (left->ones & right->zeros)))
    return predicate == IR_NE ? TRUTH_TRUE : TRUTH_FALSE;
  return range_compare(predicate, left->range, right->range, bits);
}

Known known_intrinsic(IrIntrinsic intrinsic, const Known *left, const Known *right, unsigned bits) {
  Range a = left->range, b = right->range;
  uint64_t lows[3] = {range_umin(a, bits), range_umin(b, bits)}, highs[3] = {range_umax(a, bits), range_umax(b, bits)};
  if (!a.span && !b.span) {
    IrResult result = ir_evaluate_intrinsic(intrinsic, bits, lows);
    if (result.outcome == IR_GIVES_VALUE && intrinsic != IR_INTRINSIC_FSHL && intrinsic != IR_INTRINSIC_FSHR)
      return known_word(result.word, bits);
  }
  switch (intrinsic) {
  case IR_INTRINSIC_SMAX:
  case IR_INTRINSIC_SMIN:
  case IR_INTRINSIC_SADD_SAT:
    lows[0] = (uint64_t)range_smin(a, bits), lows[1] = (uint64_t)range_smin(b, bits);
    highs[0] = (uint64_t)range_smax(a, bits), highs[1] = (uint64_t)range_smax(b, bits);
    break;
  case IR_INTRINSIC_USUB_SAT: lows[1] = range_umax(b, bits), highs[1] = range_umin(b, bits); break;
  case IR_INTRINSIC_UMAX:
  case IR_INTRINSIC_UMIN:
  case IR_INTRINSIC_UADD_SAT: break;
  case IR_INTRINSIC_ABS: {
    uint64_t most = MAX(-(uint64_t)MIN(range_smin(a, bits), 0), (uint64_t)MAX(range_smax(a, bits), 0));
    return known_from(range_between(0, MIN(most, BIT(bits - 1) - (right->ones & 1)), bits), 0, 0, bits);
  }
  case IR_INTRINSIC_CTPOP:
    return known_from(range_between(0, count_bits(~left->zeros & low_bits(bits)), bits), 0, 0, bits);
  case IR_INTRINSIC_CTLZ:
  case IR_INTRINSIC_CTTZ:
    return known_from(range_between(0, bits - (right->ones & 1 || !range_contains(a, 0, bits)), bits), 0, 0, bits);
  default: return known_nothing(bits);
  }
  return known_from(range_between(ir_evaluate_intrinsic(intrinsic, bits, lows).word,
                                  ir_evaluate_intrinsic(intrinsic, bits, highs).word, bits),
                    0, 0, bits);
}
