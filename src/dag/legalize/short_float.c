/* The conversions of half and bfloat. They are written out here, since runtime libraries agree on neither their names
 * nor their convention. They work on integers, so it is all one whether the processor flushes subnormal floats. */
#include "dag/legalize/float.h"

/* After a significand's last place come the bit that is worth half of it, and one that stands for all the rest. */
enum { EXTRA_BITS = 2 };

/* A target that converts between half and float itself says so at I16, the type of a half's bits. */
static bool converts_itself(const Dag *dag, const IrType *type) {
  return type->kind == IR_TYPE_HALF && dag_action(dag, DAG_FLOAT_TO_FLOAT, TYPE_I16) == DAG_LEGAL;
}

static Value as_word(Dag *dag, Value integer) {
  return value_resize(dag, integer, value_integer_type(dag, 32), DAG_ZERO_EXTEND);
}

static Value half_to_float_bits(Dag *dag, Value bits, const IrType *half, const IrType *single) {
  unsigned point = float_point(half), gap = float_point(single) - point;
  Value magnitude = value_binary_constant(dag, DAG_AND, bits, INT16_MAX);
  Value fields = value_binary_constant(dag, DAG_SHL, magnitude, gap);
  Value result = value_binary_constant(dag, DAG_ADD, fields,
                                       (int64_t)(float_bias(single) - float_bias(half)) << float_point(single));

  /* A subnormal half is an integer times the least one. Neither is subnormal as a float, and their product is exact. */
  Value least = value_power_of_two(dag, single, 1 - float_bias(half) - (int)point);
  Value small = value_binary(dag, DAG_FMUL, value_convert(dag, DAG_SIGNED_TO_FLOAT, magnitude, single), least);
  small = value_as_integer(dag, small);
  result = value_select(dag, value_compare_constant(dag, IR_ULT, magnitude, (int64_t)BIT(point)), small, result);

  Value special = value_binary(dag, DAG_OR, fields, float_infinity_bits(dag, single));
  Value is_special = value_compare(dag, IR_UGE, magnitude, as_word(dag, float_infinity_bits(dag, half)));
  result = value_select(dag, is_special, special, result);
  return value_binary(dag, DAG_OR, result,
                      value_binary_constant(dag, DAG_SHL, value_binary(dag, DAG_XOR, bits, magnitude), 16));
}

Value float_widen_short(Dag *dag, Value value) {
  const IrType *single = value_ir_type(dag, TYPE_F32);
  if (converts_itself(dag, value.type))
    return value_single(dag, single, dag_unary(dag, DAG_FLOAT_TO_FLOAT, TYPE_F32, value.parts[0]));
  Value bits = as_word(dag, value_as_integer(dag, value));
  bits = value.type->kind == IR_TYPE_BFLOAT ? value_binary_constant(dag, DAG_SHL, bits, 16)
                                            : half_to_float_bits(dag, bits, value.type, single);
  Value result = value_bitcast(dag, bits, single);
  /* Any arithmetic quiets a signaling NaN, and raises the flag for it. */
  return dag->is_strict ? value_binary(dag, DAG_FMUL, result, value_power_of_two(dag, single, 0)) : result;
}

/* Sets the lowest bit if `lost` is not zero. */
static Value with_sticky_bit(Dag *dag, Value word, Value lost) {
  return value_binary(dag, DAG_OR, word, as_word(dag, value_compare_constant(dag, IR_NE, lost, 0)));
}

/* The bits of a finite number's magnitude in the short format, with EXTRA_BITS more. They may be too great for it. */
static Value unrounded(Dag *dag, Value bits, const IrType *from, const IrType *type) {
  unsigned kept = float_point(type) + EXTRA_BITS, dropped = float_point(from) - kept;
  Value fraction = as_word(dag, value_extract_bits(dag, bits, dropped, value_integer_type(dag, kept)));
  fraction = with_sticky_bit(dag, fraction, value_extract_bits(dag, bits, 0, value_integer_type(dag, dropped)));
  const IrType *field = value_integer_type(dag, float_format(from)->exponent_bits);
  Value exponent = as_word(dag, value_extract_bits(dag, bits, float_format(from)->fraction_bits, field));
  Value result = value_binary(dag, DAG_OR, value_binary_constant(dag, DAG_SHL, exponent, kept), fraction);
  int excess = float_bias(from) - float_bias(type);
  if (!excess) return result;
  result = value_binary_constant(dag, DAG_SUB, result, (int64_t)excess << kept);

  Value leading = value_binary_constant(dag, DAG_SHL, value_binary_constant(dag, DAG_UMIN, exponent, 1), kept);
  Value significand = value_binary(dag, DAG_OR, leading, fraction);
  Value count = value_binary(dag, DAG_SUB, value_integer(dag, exponent.type, excess + 1), exponent);
  count = value_binary_constant(dag, DAG_UMIN, count, kept + 1);
  Value small = value_binary(dag, DAG_LSHR, significand, count);
  small =
      with_sticky_bit(dag, small, value_binary(dag, DAG_XOR, value_binary(dag, DAG_SHL, small, count), significand));
  return value_select(dag, value_compare_constant(dag, IR_ULE, exponent, excess), small, result);
}

static Value round_to_nearest(Dag *dag, Value word) {
  Value is_odd = value_binary_constant(dag, DAG_AND, value_binary_constant(dag, DAG_LSHR, word, EXTRA_BITS), 1);
  word =
      value_binary(dag, DAG_ADD, value_binary_constant(dag, DAG_ADD, word, (int64_t)BIT(EXTRA_BITS - 1) - 1), is_odd);
  return value_binary_constant(dag, DAG_LSHR, word, EXTRA_BITS);
}

/* Under a leading bit that leaves a float no room for the extra ones, the processor rounds those away, in whichever
 * mode it is in, and notes if that was inexact. */
static Value round_in_current_mode(Dag *dag, Value word, Value is_negative) {
  const IrType *single = value_ir_type(dag, TYPE_F32);
  Value anchored = value_binary_constant(dag, DAG_OR, word, (int64_t)BIT(float_point(single) + EXTRA_BITS));
  anchored = value_select(dag, is_negative, value_binary_constant(dag, DAG_MUL, anchored, -1), anchored);
  Value rounded = value_as_integer(dag, value_convert(dag, DAG_SIGNED_TO_FLOAT, anchored, single));
  return value_binary_constant(dag, DAG_AND, rounded, UINT16_MAX);
}

static Value both(Dag *dag, Value a, Value b) { return value_binary(dag, DAG_AND, a, b); }

Value float_narrow_to_short(Dag *dag, Value value, const IrType *type) {
  const IrType *from = value.type;
  if (from->kind == IR_TYPE_FLOAT && converts_itself(dag, type))
    return value_single(dag, type, dag_unary(dag, DAG_FLOAT_TO_FLOAT, TYPE_I16, value.parts[0]));
  unsigned point = float_point(type);
  int64_t infinity = (2 * (int64_t)float_bias(type) + 1) << point, quiet = (int64_t)BIT(point - 1);
  Value bits = value_as_integer(dag, value), magnitude = float_without_sign(dag, bits);
  Value is_negative = value_compare_constant(dag, IR_SLT, bits, 0);
  Value is_finite = value_compare(dag, IR_ULT, magnitude, float_infinity_bits(dag, from));
  Value is_nan = value_compare(dag, IR_UGT, magnitude, float_infinity_bits(dag, from));
  Value payload =
      as_word(dag, value_extract_bits(dag, bits, float_point(from) - point, value_integer_type(dag, point)));
  Value nan = value_binary_constant(dag, DAG_OR, payload, infinity | quiet);
  Value special = value_select(dag, is_nan, nan, value_integer(dag, nan.type, infinity));

  /* What is too great rounds as the number just below infinity does. */
  Value exact = unrounded(dag, bits, from, type);
  Value word = value_binary_constant(dag, DAG_UMIN, exact, (infinity << EXTRA_BITS) - 1), result;
  if (dag->is_strict) {
    word = value_select(dag, is_finite, word, value_integer(dag, word.type, 0));
    result = round_in_current_mode(dag, word, is_negative);
    Value greatest = value_binary(dag, DAG_UMAX, result, value_binary_constant(dag, DAG_LSHR, exact, EXTRA_BITS));
    float_raise_if(dag, FLOAT_OVERFLOW, both(dag, is_finite, value_compare_constant(dag, IR_UGE, greatest, infinity)));
    Value is_tiny = value_compare_constant(dag, IR_ULT, word, (int64_t)BIT(point + EXTRA_BITS));
    Value extra = value_binary_constant(dag, DAG_AND, word, (int64_t)low_bits(EXTRA_BITS));
    float_raise_if(dag, FLOAT_UNDERFLOW, both(dag, is_tiny, value_compare_constant(dag, IR_NE, extra, 0)));
    float_raise_if(dag, FLOAT_INVALID, both(dag, is_nan, value_compare_constant(dag, IR_ULT, payload, quiet)));
  } else {
    result = round_to_nearest(dag, word);
  }
  result = value_select(dag, is_finite, result, special);
  result = value_binary(dag, DAG_OR, result, value_binary_constant(dag, DAG_SHL, as_word(dag, is_negative), 15));
  return value_bitcast(dag, value_resize(dag, result, value_integer_type(dag, 16), DAG_ANY_EXTEND), type);
}
