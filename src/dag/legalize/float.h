/* The formats of floats, for the files that work on their bits. */
#ifndef BELAY_DAG_LEGALIZE_FLOAT_H
#define BELAY_DAG_LEGALIZE_FLOAT_H

#include "dag/legalize/legalize.h"

typedef struct FloatFormat {
  unsigned exponent_bits, fraction_bits; /* x86_fp80's explicit leading bit is one of the latter. */
  const char *mode;
} FloatFormat;

/* float.c. Each of these takes a vector too. */
const FloatFormat *float_format(const IrType *type);
Value float_sign_bit(Dag *dag, const IrType *integer);
Value float_without_sign(Dag *dag, Value bits);
Value float_power_bits(Dag *dag, const IrType *type, int exponent); /* Of 2^exponent, or past the largest, infinity. */
Value float_infinity_bits(Dag *dag, const IrType *type);

/* For strict functions: raises the flags of an exception, as hardware would, if a condition holds. */
typedef enum FloatException { FLOAT_INVALID, FLOAT_OVERFLOW, FLOAT_UNDERFLOW } FloatException;
void float_raise_if(Dag *dag, FloatException exception, Value condition);

/* short_float.c: from half or bfloat to float, and from any wider float to either. */
Value float_widen_short(Dag *dag, Value value);
Value float_narrow_to_short(Dag *dag, Value value, const IrType *type);

static inline int float_bias(const IrType *type) { return (1 << (float_format(type)->exponent_bits - 1)) - 1; }
static inline bool float_is_short(const IrType *type) { return ir_scalar_type(type)->bits == 16; }

/* How many bits of the significand come after the binary point. */
static inline unsigned float_point(const IrType *type) {
  return float_format(type)->fraction_bits - (ir_scalar_type(type)->kind == IR_TYPE_X86_FP80);
}

#endif
