/* Division by a constant, as multiplication by a scaled reciprocal (Granlund and Montgomery 1994).
 *
 * For a divisor d and a shift p, let m = ceil(2^p / d) and e = m × d - 2^p. Then x × m / 2^p exceeds x / d by
 * x × e / (d × 2^p), which cannot reach the next integer while x × e < 2^p. So for dividends below 2^w, any p
 * with e <= 2^(p - w) will do, and the smallest gives the smallest m.
 */
#include "dag/node/maker.h"

typedef struct Reciprocal {
  uint64_t multiplier; /* Its low `bits` bits. */
  bool overflows;      /* It has one more. */
  unsigned shift;      /* p - bits */
} Reciprocal;

/* The divisor is no power of two, and is below 2^width. */
static Reciprocal find_reciprocal(uint64_t divisor, unsigned bits, unsigned width) {
  uint64_t quotient = 0, remainder = 1; /* Of 2^power. */
  for (unsigned power = 1;; power++) {
    bool overflows = quotient >> (bits - 1) & 1, carries = remainder >= divisor - remainder;
    quotient = quotient << 1 | carries;
    remainder = carries ? remainder - (divisor - remainder) : 2 * remainder;
    if (power >= bits && (power - width >= 64 || divisor - remainder <= BIT(power - width)))
      return (Reciprocal){(quotient + 1) & low_bits(bits), overflows, power - bits};
  }
}

static unsigned lane_bits(const Dag *dag, DagValue value) { return type_bits(type_lane(dag_type(dag, value))); }

/* The high half of a product, shifted right. */
static DagValue multiply_high(Dag *dag, bool is_signed, DagValue value, uint64_t multiplier, unsigned shift) {
  MachineType type = dag_type(dag, value);
  DagOp right = is_signed ? DAG_ASHR : DAG_LSHR;
  if (type == TYPE_I32 && dag_has_type(dag, TYPE_I64)) {
    DagValue wide = dag_resize(dag, value, TYPE_I64, is_signed ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
    wide = dag_binary_constant(dag, DAG_MUL, wide, is_signed ? (int32_t)multiplier : (int64_t)multiplier);
    return dag_unary(dag, DAG_TRUNCATE, type, dag_binary_constant(dag, right, wide, 32 + shift));
  }
  DagValue high = dag_binary_constant(dag, is_signed ? DAG_SMULH : DAG_UMULH, value, (int64_t)multiplier);
  return dag_binary_constant(dag, right, high, shift);
}

static DagValue divide_unsigned(Dag *dag, DagValue dividend, uint64_t divisor) {
  unsigned bits = lane_bits(dag, dividend);
  uint64_t largest = ~dag_known_zeros(dag, dividend) & low_bits(bits);
  if (is_power_of_two(divisor)) return dag_binary_constant(dag, DAG_LSHR, dividend, lowest_bit(divisor));
  if (divisor > largest) return dag_constant(dag, dag_type(dag, dividend), 0);
  unsigned width = highest_bit(largest) + 1;
  Reciprocal reciprocal = find_reciprocal(divisor, bits, width);
  if (reciprocal.overflows && divisor % 2 == 0) {
    unsigned twos = lowest_bit(divisor);
    dividend = dag_binary_constant(dag, DAG_LSHR, dividend, twos);
    reciprocal = find_reciprocal(divisor >> twos, bits, width - twos);
  }
  if (!reciprocal.overflows) return multiply_high(dag, false, dividend, reciprocal.multiplier, reciprocal.shift);

  /* The multiplier's top bit adds the dividend itself. Halving first keeps the sum in range. */
  DagValue high = multiply_high(dag, false, dividend, reciprocal.multiplier, 0);
  DagValue half = dag_binary_constant(dag, DAG_LSHR, dag_binary(dag, DAG_SUB, dividend, high), 1);
  return dag_binary_constant(dag, DAG_LSHR, dag_binary(dag, DAG_ADD, half, high), reciprocal.shift - 1);
}

/* Adds what makes a shift right by `count` round towards zero. */
static DagValue bias_negative(Dag *dag, DagValue dividend, unsigned count) {
  unsigned bits = lane_bits(dag, dividend);
  DagValue sign = count == 1 ? dividend : dag_binary_constant(dag, DAG_ASHR, dividend, bits - 1);
  return dag_binary(dag, DAG_ADD, dividend, dag_binary_constant(dag, DAG_LSHR, sign, bits - count));
}

static DagValue divide_signed(Dag *dag, DagValue dividend, uint64_t magnitude) {
  unsigned bits = lane_bits(dag, dividend);
  if (magnitude == 1) return dividend;
  if (is_power_of_two(magnitude))
    return dag_binary_constant(dag, DAG_ASHR, bias_negative(dag, dividend, lowest_bit(magnitude)),
                               lowest_bit(magnitude));
  Reciprocal reciprocal = find_reciprocal(magnitude, bits, bits - 1);
  bool looks_negative = reciprocal.multiplier >> (bits - 1);
  DagValue floor = multiply_high(dag, true, dividend, reciprocal.multiplier, looks_negative ? 0 : reciprocal.shift);
  if (looks_negative)
    floor = dag_binary_constant(dag, DAG_ASHR, dag_binary(dag, DAG_ADD, floor, dividend), reciprocal.shift);
  return dag_binary(dag, DAG_ADD, floor, dag_binary_constant(dag, DAG_LSHR, dividend, bits - 1));
}

DagValue dag_divide_by_constant(Dag *dag, DagOp op, DagValue dividend, int64_t divisor) {
  MachineType type = dag_type(dag, dividend);
  unsigned bits = lane_bits(dag, dividend);
  bool is_signed = op == DAG_SDIV || op == DAG_SREM, wants_remainder = op == DAG_UREM || op == DAG_SREM;
  if (!divisor) return dag_constant(dag, type, 0);
  if (is_signed && divisor > 0 && dag_known_zeros(dag, dividend) >> (bits - 1)) is_signed = false;
  uint64_t magnitude = (is_signed && divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor) & low_bits(bits);

  if (wants_remainder && is_power_of_two(magnitude)) {
    if (!is_signed || magnitude == 1) return dag_binary_constant(dag, DAG_AND, dividend, (int64_t)(magnitude - 1));
    DagValue biased = bias_negative(dag, dividend, lowest_bit(magnitude));
    return dag_binary(dag, DAG_SUB, dividend, dag_binary_constant(dag, DAG_AND, biased, (int64_t)-magnitude));
  }
  if (type_is_narrow(type) && !is_power_of_two(magnitude)) {
    DagValue wide = dag_resize(dag, dividend, TYPE_I32, is_signed ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
    wide = dag_binary_constant(dag, op, wide, is_signed ? divisor : (int64_t)magnitude);
    return dag_unary(dag, DAG_TRUNCATE, type, wide);
  }
  DagValue quotient = (is_signed ? divide_signed : divide_unsigned)(dag, dividend, magnitude);
  if (wants_remainder)
    return dag_binary(dag, DAG_SUB, dividend, dag_binary_constant(dag, DAG_MUL, quotient, (int64_t)magnitude));
  return is_signed && divisor < 0 ? dag_binary(dag, DAG_SUB, dag_constant(dag, type, 0), quotient) : quotient;
}

uint64_t dag_inverse(uint64_t odd) {
  uint64_t inverse = odd; /* Right in 3 bits, and each of Newton's steps doubles that. */
  for (unsigned i = 0; i < 5; i++) inverse *= 2 - odd * inverse;
  return inverse;
}

/* With no remainder, dividing by an odd number is multiplying by its inverse. */
DagValue dag_divide_exactly(Dag *dag, DagOp op, DagValue dividend, int64_t divisor) {
  uint64_t odd = op == DAG_SDIV ? (uint64_t)divisor : (uint64_t)divisor & low_bits(lane_bits(dag, dividend));
  unsigned twos = lowest_bit(odd);
  odd = op == DAG_SDIV ? (uint64_t)(divisor >> twos) : odd >> twos;
  DagValue shifted = dag_binary_constant(dag, op == DAG_SDIV ? DAG_ASHR : DAG_LSHR, dividend, twos);
  return dag_binary_constant(dag, DAG_MUL, shifted, (int64_t)dag_inverse(odd));
}
