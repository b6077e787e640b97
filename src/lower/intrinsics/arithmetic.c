/* Fixed point and carry-less products. */
#include "lower/intrinsics/lowering.h"

static IrValue floor_quotient(const Lowering *self, IrValue dividend, IrValue divisor) {
  const IrType *type = lowering_type_of(self, dividend);
  IrValue zero = lowering_integer(self, type, 0);
  IrValue is_inexact = lowering_compare(self, IR_NE, lowering_binary(self, IR_SREM, dividend, divisor), zero);
  IrValue is_negative = lowering_compare(self, IR_SLT, lowering_binary(self, IR_XOR, dividend, divisor), zero);
  IrValue excess = lowering_cast(self, IR_ZEXT, lowering_binary(self, IR_AND, is_inexact, is_negative), type);
  return lowering_binary(self, IR_SUB, lowering_binary(self, IR_SDIV, dividend, divisor), excess);
}

static IrValue clamp(const Lowering *self, IrValue value, uint32_t bits, bool is_signed) {
  const IrType *type = lowering_type_of(self, value);
  IrValue one = lowering_integer(self, type, 1), beyond = lowering_binary_constant(self, IR_SHL, one, bits - is_signed);
  IrValue most = lowering_binary(self, IR_SUB, beyond, one);
  value = lowering_select(self, lowering_compare(self, is_signed ? IR_SGT : IR_UGT, value, most), most, value);
  if (!is_signed) return value;
  IrValue least = lowering_binary(self, IR_SUB, lowering_integer(self, type, 0), beyond);
  return lowering_select(self, lowering_compare(self, IR_SLT, value, least), least, value);
}

/* At twice the width nothing overflows. Results round down. */
IrValue lower_fixed_point(const Lowering *self) {
  const char *stem = ir_intrinsic_stem(self->intrinsic);
  bool saturates = strstr(stem, ".sat"), is_signed = *stem == 's', divides = strstr(stem, "div");
  uint32_t bits = ir_scalar_type(self->type)->bits;
  uint64_t scale = lowering_immediate(self, 2);
  lowering_require(self, scale <= bits - is_signed, "has a scale that is too large for its type");

  const IrType *wide = lowering_integer_type(self, self->type, 2 * bits);
  IrValue left = lowering_cast(self, is_signed ? IR_SEXT : IR_ZEXT, self->arguments[0], wide);
  IrValue right = lowering_cast(self, is_signed ? IR_SEXT : IR_ZEXT, self->arguments[1], wide), result;
  if (divides) {
    left = lowering_binary_constant(self, IR_SHL, left, scale);
    result = is_signed ? floor_quotient(self, left, right) : lowering_binary(self, IR_UDIV, left, right);
  } else {
    result = lowering_binary_constant(self, is_signed ? IR_ASHR : IR_LSHR, lowering_binary(self, IR_MUL, left, right),
                                      scale);
  }
  return lowering_cast(self, IR_TRUNC, saturates ? clamp(self, result, bits, is_signed) : result, self->type);
}

IrValue lower_carryless_product(const Lowering *self) {
  enum { MOST_BITS = 1024 }; /* The code grows with the square of the width. */
  lowering_require(self, self->type->bits <= MOST_BITS, "is not supported on more than 1024 bits");
  IrValue zero = lowering_integer(self, self->type, 0), result = zero;
  for (uint32_t bit = 0; bit < ir_scalar_type(self->type)->bits; bit++) {
    IrValue digit =
        lowering_binary_constant(self, IR_AND, lowering_binary_constant(self, IR_LSHR, self->arguments[1], bit), 1);
    IrValue term = lowering_binary_constant(self, IR_SHL, self->arguments[0], bit);
    result = lowering_binary(self, IR_XOR, result,
                             lowering_binary(self, IR_AND, term, lowering_binary(self, IR_SUB, zero, digit)));
  }
  return result;
}
