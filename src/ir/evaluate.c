#include "ir/evaluate.h"

static IrResult give(uint64_t word, unsigned bits, bool is_poison) {
  return (IrResult){word & low_bits(bits), is_poison ? IR_GIVES_POISON : IR_GIVES_VALUE, false};
}

/* Whether an add, sub, mul or shl of zero-extended words loses something. */
static bool wraps(IrOp op, bool is_signed, unsigned bits, uint64_t left, uint64_t right) {
  int64_t a = sign_extend(left, bits), b = sign_extend(right, bits), exact;
  uint64_t word;
  switch (op) {
  case IR_ADD:
    if (is_signed) return __builtin_add_overflow(a, b, &exact) || !fits_signed(exact, bits);
    return __builtin_add_overflow(left, right, &word) || !fits_unsigned(word, bits);
  case IR_SUB: return is_signed ? __builtin_sub_overflow(a, b, &exact) || !fits_signed(exact, bits) : left < right;
  case IR_MUL:
    if (is_signed) return __builtin_mul_overflow(a, b, &exact) || !fits_signed(exact, bits);
    return __builtin_mul_overflow(left, right, &word) || !fits_unsigned(word, bits);
  default:
    word = left << right & low_bits(bits);
    return is_signed ? sign_extend(word, bits) >> right != a : word >> right != left;
  }
}

static bool breaks_wrap_flags(IrOp op, uint32_t flags, unsigned bits, uint64_t left, uint64_t right) {
  return (flags & IR_NO_UNSIGNED_WRAP && wraps(op, false, bits, left, right)) ||
         (flags & IR_NO_SIGNED_WRAP && wraps(op, true, bits, left, right));
}

static IrResult shift(IrOp op, uint32_t flags, unsigned bits, uint64_t word, uint64_t count) {
  bool is_poison = count >= bits;
  if (is_poison) count %= bits;
  if (op == IR_SHL) return give(word << count, bits, is_poison || breaks_wrap_flags(op, flags, bits, word, count));
  is_poison |= flags & IR_EXACT && word & low_bits((unsigned)count);
  return give(op == IR_LSHR ? word >> count : (uint64_t)(sign_extend(word, bits) >> count), bits, is_poison);
}

static IrResult divide(IrOp op, uint32_t flags, unsigned bits, uint64_t left, uint64_t right) {
  bool is_signed = op == IR_SDIV || op == IR_SREM, wants_quotient = op == IR_SDIV || op == IR_UDIV;
  if (!right) return (IrResult){0, IR_IS_UNDEFINED, false};
  if (is_signed && left == BIT(bits - 1) && right == low_bits(bits))
    return (IrResult){wants_quotient ? left : 0, IR_IS_UNDEFINED, false};
  uint64_t quotient = is_signed ? (uint64_t)(sign_extend(left, bits) / sign_extend(right, bits)) : left / right;
  uint64_t remainder = (left - quotient * right) & low_bits(bits);
  return wants_quotient ? give(quotient, bits, flags & IR_EXACT && remainder) : give(remainder, bits, false);
}

IrResult ir_evaluate(IrOp op, uint32_t flags, unsigned bits, uint64_t left, uint64_t right) {
  left &= low_bits(bits);
  right &= low_bits(bits);
  switch (op) {
  case IR_ADD: return give(left + right, bits, breaks_wrap_flags(op, flags, bits, left, right));
  case IR_SUB: return give(left - right, bits, breaks_wrap_flags(op, flags, bits, left, right));
  case IR_MUL: return give(left * right, bits, breaks_wrap_flags(op, flags, bits, left, right));
  case IR_AND: return give(left & right, bits, false);
  case IR_OR: return give(left | right, bits, flags & IR_DISJOINT && left & right);
  case IR_XOR: return give(left ^ right, bits, false);
  case IR_SHL:
  case IR_LSHR:
  case IR_ASHR: return shift(op, flags, bits, left, right);
  case IR_UDIV:
  case IR_SDIV:
  case IR_UREM:
  case IR_SREM: return divide(op, flags, bits, left, right);
  default: return (IrResult){0, IR_NOT_EVALUATED, false};
  }
}

IrResult ir_evaluate_resize(IrOp op, uint32_t flags, unsigned from_bits, unsigned to_bits, uint64_t word) {
  int64_t number = sign_extend(word, from_bits);
  word &= low_bits(from_bits);
  if (op == IR_SEXT) return give((uint64_t)number, to_bits, false);
  if (op == IR_ZEXT) return give(word, to_bits, flags & IR_NON_NEGATIVE && number < 0);
  return give(word, to_bits,
              (flags & IR_NO_UNSIGNED_WRAP && !fits_unsigned(word, to_bits)) ||
                  (flags & IR_NO_SIGNED_WRAP && !fits_signed(number, to_bits)));
}

static IrResult with_overflow(IrOp op, bool is_signed, unsigned bits, uint64_t left, uint64_t right) {
  IrResult result = ir_evaluate(op, 0, bits, left, right);
  result.overflows = wraps(op, is_signed, bits, left, right);
  return result;
}

static IrResult saturate(IrOp op, bool is_signed, unsigned bits, uint64_t left, uint64_t right) {
  if (!wraps(op, is_signed, bits, left, right)) return ir_evaluate(op, 0, bits, left, right);
  if (!is_signed) return give(op == IR_SUB ? 0 : UINT64_MAX, bits, false);
  return give(BIT(bits - 1) - !(left >> (bits - 1)), bits, false);
}

/* Reverses the order of a word's fields of `width` bits. */
static uint64_t reverse(uint64_t word, unsigned bits, unsigned width) {
  uint64_t reversed = 0;
  for (unsigned place = 0; place < bits; place += width)
    reversed = reversed << width | (word >> place & low_bits(width));
  return reversed;
}

IrResult ir_evaluate_intrinsic(IrIntrinsic intrinsic, unsigned bits, const uint64_t arguments[3]) {
  uint64_t a = arguments[0] & low_bits(bits), b = arguments[1] & low_bits(bits);
  int64_t signed_a = sign_extend(a, bits), signed_b = sign_extend(b, bits);
  unsigned count = (unsigned)((arguments[2] & low_bits(bits)) % bits);
  switch (intrinsic) {
  case IR_INTRINSIC_ABS: return give(signed_a < 0 ? -a : a, bits, b & 1 && a == BIT(bits - 1));
  case IR_INTRINSIC_SMAX: return give(signed_a > signed_b ? a : b, bits, false);
  case IR_INTRINSIC_SMIN: return give(signed_a < signed_b ? a : b, bits, false);
  case IR_INTRINSIC_UMAX: return give(MAX(a, b), bits, false);
  case IR_INTRINSIC_UMIN: return give(MIN(a, b), bits, false);
  case IR_INTRINSIC_SCMP: return give((uint64_t)((signed_a > signed_b) - (signed_a < signed_b)), 64, false);
  case IR_INTRINSIC_UCMP: return give((uint64_t)((a > b) - (a < b)), 64, false);
  case IR_INTRINSIC_BSWAP: return give(reverse(a, bits, 8), bits, false);
  case IR_INTRINSIC_BITREVERSE: return give(reverse(a, bits, 1), bits, false);
  case IR_INTRINSIC_CTPOP: return give(count_bits(a), bits, false);
  case IR_INTRINSIC_CTLZ: return give(a ? bits - 1 - highest_bit(a) : bits, bits, b & 1 && !a);
  case IR_INTRINSIC_CTTZ: return give(a ? lowest_bit(a) : bits, bits, b & 1 && !a);
  case IR_INTRINSIC_FSHL: return give(count ? a << count | b >> (bits - count) : a, bits, false);
  case IR_INTRINSIC_FSHR: return give(count ? a << (bits - count) | b >> count : b, bits, false);
  case IR_INTRINSIC_SADD_WITH_OVERFLOW: return with_overflow(IR_ADD, true, bits, a, b);
  case IR_INTRINSIC_UADD_WITH_OVERFLOW: return with_overflow(IR_ADD, false, bits, a, b);
  case IR_INTRINSIC_SSUB_WITH_OVERFLOW: return with_overflow(IR_SUB, true, bits, a, b);
  case IR_INTRINSIC_USUB_WITH_OVERFLOW: return with_overflow(IR_SUB, false, bits, a, b);
  case IR_INTRINSIC_SMUL_WITH_OVERFLOW: return with_overflow(IR_MUL, true, bits, a, b);
  case IR_INTRINSIC_UMUL_WITH_OVERFLOW: return with_overflow(IR_MUL, false, bits, a, b);
  case IR_INTRINSIC_SADD_SAT: return saturate(IR_ADD, true, bits, a, b);
  case IR_INTRINSIC_UADD_SAT: return saturate(IR_ADD, false, bits, a, b);
  case IR_INTRINSIC_SSUB_SAT: return saturate(IR_SUB, true, bits, a, b);
  case IR_INTRINSIC_USUB_SAT: return saturate(IR_SUB, false, bits, a, b);
  default: return (IrResult){0, IR_NOT_EVALUATED, false};
  }
}
