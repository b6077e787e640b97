/* What is known of an integer or a pointer of 1 to 64 bits: a range that holds it, and bits that it has or lacks.
 * All of it is true of any value but poison. */
#ifndef BELAY_ANALYSIS_RANGE_H
#define BELAY_ANALYSIS_RANGE_H

#include "ir/intrinsics.h"
#include "ir/predicate.h"

/* The values from `low` to `low + span`, wrapping round. So one range serves both orders, and "not zero" too. */
typedef struct Range {
  uint64_t low, span;
} Range;

typedef enum Truth { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth;

static inline Range range_full(unsigned bits) { return (Range){0, low_bits(bits)}; }
static inline Range range_between(uint64_t low, uint64_t high, unsigned bits) {
  return (Range){low & low_bits(bits), (high - low) & low_bits(bits)};
}
static inline uint64_t range_high(Range range, unsigned bits) { return (range.low + range.span) & low_bits(bits); }
static inline bool range_is_full(Range range, unsigned bits) { return range.span == low_bits(bits); }
static inline bool range_contains(Range range, uint64_t word, unsigned bits) {
  return ((word - range.low) & low_bits(bits)) <= range.span;
}
static inline Range range_shift(Range range, uint64_t by, unsigned bits) {
  return (Range){(range.low + by) & low_bits(bits), range.span};
}

/* What a range that is not full leaves out. */
static inline Range range_complement(Range range, unsigned bits) {
  return range_between(range.low + range.span + 1, range.low - 1, bits);
}

static inline bool range_wraps(Range range, unsigned bits) { return range.span > low_bits(bits) - range.low; }
static inline uint64_t range_umin(Range range, unsigned bits) {
  return range.low & -(uint64_t)!range_wraps(range, bits);
}
static inline uint64_t range_umax(Range range, unsigned bits) {
  return range.low + MIN(range.span, low_bits(bits) - range.low);
}
static inline int64_t range_smin(Range range, unsigned bits) {
  return (int64_t)(range_umin(range_shift(range, BIT(bits - 1), bits), bits) - BIT(bits - 1));
}
static inline int64_t range_smax(Range range, unsigned bits) {
  return (int64_t)(range_umax(range_shift(range, BIT(bits - 1), bits), bits) - BIT(bits - 1));
}

typedef enum Overlap { OVERLAP_NONE, OVERLAP_EXACT, OVERLAP_IN_TWO_PIECES } Overlap;

Overlap range_intersect_partial(Range *range, Range other, unsigned bits); /* The next, where neither is full. */

/* Narrows `*range` to what it shares with another, or to a range that holds both pieces of that. With nothing shared,
 * leaves it as it is. */
static inline Overlap range_intersect(Range *range, Range other, unsigned bits) {
  if (!range_is_full(*range, bits) & !range_is_full(other, bits)) return range_intersect_partial(range, other, bits);
  bool keeps = range_is_full(other, bits);
  *range = (Range){keeps ? range->low : other.low, MIN(range->span, other.span)};
  return OVERLAP_EXACT;
}

/* The smallest range that holds both. */
Range range_unite(Range a, Range b, unsigned bits);

/* Sets `*left` to the values that an integer predicate relates to some value in `right`. False if there are none. */
bool range_satisfying(IrPredicate predicate, Range right, unsigned bits, Range *left);

Truth range_compare(IrPredicate predicate, Range left, Range right, unsigned bits);

/* Whether no add, sub, mul or shl of values in these ranges wraps: IR_NO_UNSIGNED_WRAP and IR_NO_SIGNED_WRAP. */
uint32_t range_wrap_flags(IrOp op, Range left, Range right, unsigned bits);

typedef struct Known {
  Range range;
  uint64_t zeros, ones;
} Known;

/* Whether values of a type have a Known. */
static inline bool is_tracked(const IrType *type) {
  return ((type->kind == IR_TYPE_INTEGER) | (type->kind == IR_TYPE_POINTER)) & (type->bits <= 64);
}

static inline Known known_nothing(unsigned bits) { return (Known){range_full(bits), 0, 0}; }
static inline Known known_word(uint64_t word, unsigned bits) {
  return (Known){{word & low_bits(bits), 0}, ~word & low_bits(bits), word & low_bits(bits)};
}
static inline bool known_is_constant(const Known *known) { return !known->range.span; }

/* Lets the range and the bits inform each other. */
void known_settle(Known *known, Range range, uint64_t zeros, uint64_t ones, unsigned bits);

static inline Known known_from(Range range, uint64_t zeros, uint64_t ones, unsigned bits) {
  Known known;
  known_settle(&known, range, zeros, ones, bits);
  return known;
}

static inline Known known_either(const Known *a, const Known *b, unsigned bits) {
  return (Known){range_unite(a->range, b->range, bits), a->zeros & b->zeros, a->ones & b->ones};
}

Known known_binary(IrOp op, uint32_t flags, const Known *left, const Known *right, unsigned bits);
Known known_resize(IrOp op, uint32_t flags, const Known *source, unsigned from_bits, unsigned to_bits);
Truth known_compare(IrPredicate predicate, const Known *left, const Known *right, unsigned bits);

/* Of an intrinsic whose result is as wide as its first two arguments. */
Known known_intrinsic(IrIntrinsic intrinsic, const Known *left, const Known *right, unsigned bits);

#endif
