/* Conversions of scalars to, from and between floats. Each rounds once. In a strict function it does so in the current
 * mode, and raises no flag that the conversion itself would not. */
#include "dag/legalize/float.h"

#include <stdio.h>

static Value convert_in_library(Dag *dag, DagOp conversion, Value value, const IrType *type) {
  const IrType *integer = dag_converts_integer(conversion) ? value.type : type;
  const char *mode = integer->bits == 32 ? "si" : integer->bits == 64 ? "di" : "ti";
  char name[24];
  if (conversion == DAG_FLOAT_TO_FLOAT)
    snprintf(name, sizeof name, "__%s%s%s2", type->bits > value.type->bits ? "extend" : "trunc",
             value_float_mode(value.type), value_float_mode(type));
  else if (dag_converts_integer(conversion))
    snprintf(name, sizeof name, "__float%s%s%s", conversion == DAG_UNSIGNED_TO_FLOAT ? "un" : "", mode,
             value_float_mode(type));
  else
    snprintf(name, sizeof name, "__fix%s%s%s", conversion == DAG_FLOAT_TO_UNSIGNED ? "uns" : "",
             value_float_mode(value.type), mode);
  return value_call(dag, name, &value, 1, type);
}

/* Between the formats and widths that the target or its library has. */
static Value convert_directly(Dag *dag, DagOp conversion, Value value, const IrType *type) {
  MachineType from = value_exact_type(dag, value.type), to = value_exact_type(dag, type);
  if (from == TYPE_VOID || from == TYPE_F128 || to == TYPE_VOID || to == TYPE_F128)
    return convert_in_library(dag, conversion, value, type);
  return value_single(dag, type, dag_unary(dag, conversion, to, value.parts[0]));
}

static Value convert_format(Dag *dag, Value value, const IrType *type) {
  if (float_is_short(value.type)) value = float_widen_short(dag, value);
  if (value.type == type) return value;
  if (!float_is_short(type)) return convert_directly(dag, DAG_FLOAT_TO_FLOAT, value, type);
  return float_narrow_to_short(dag, value, type);
}

/* Shifts by a count of any integer type. */
static Value shift_by(Dag *dag, DagOp op, Value value, Value count) {
  return value_binary(dag, op, value, value_resize(dag, count, value.type, DAG_ZERO_EXTEND));
}

/* Raises "invalid" unless the integer holds the float's whole part. A fraction beyond its lower end may go either way.
 */
static void check_range(Dag *dag, bool is_signed, Value value, uint32_t integer_bits) {
  Value bits = value_as_integer(dag, value), is_negative = value_compare_constant(dag, IR_SLT, bits, 0);
  Value above = float_power_bits(dag, value.type, (int)(integer_bits - is_signed));
  Value below = is_signed ? value_binary_constant(dag, DAG_ADD, above, 1) : float_power_bits(dag, value.type, 0);
  below = value_binary(dag, DAG_UMIN, below, float_infinity_bits(dag, value.type));
  Value limit = value_select(dag, is_negative, below, above);
  float_raise_if(dag, FLOAT_INVALID, value_compare(dag, IR_UGE, float_without_sign(dag, bits), limit));
}

/* For an integer wider than the library's: puts the significand where the exponent says. */
static Value float_to_huge(Dag *dag, bool is_signed, Value value, const IrType *type) {
  unsigned fraction_bits = float_format(value.type)->fraction_bits, point = float_point(value.type);
  if (dag->is_strict) check_range(dag, is_signed, value, type->bits);
  Value bits = value_as_integer(dag, value);
  Value field =
      value_extract_bits(dag, bits, fraction_bits, value_integer_type(dag, float_format(value.type)->exponent_bits));
  Value exponent = value_resize(dag, field, value_integer_type(dag, 32), DAG_ZERO_EXTEND);
  exponent = value_binary_constant(dag, DAG_SUB, exponent, float_bias(value.type) + (int)point);
  Value significand = value_binary(dag, DAG_AND, bits, value_bit_range(dag, bits.type, 0, point));
  significand = value_binary(dag, DAG_OR, significand, value_bit_range(dag, bits.type, point, point + 1));
  significand = value_resize(dag, significand, value_integer_type(dag, MAX(type->bits, 128)), DAG_ZERO_EXTEND);

  Value down = value_binary_constant(dag, DAG_UMIN, value_binary_constant(dag, DAG_MUL, exponent, -1), point + 1);
  Value small = shift_by(dag, DAG_LSHR, significand, down), large = shift_by(dag, DAG_SHL, significand, exponent);
  Value magnitude = value_select(dag, value_compare_constant(dag, IR_SLT, exponent, 0), small, large);
  Value negated = value_binary(dag, DAG_SUB, value_integer(dag, magnitude.type, 0), magnitude);
  return value_resize(dag, value_select(dag, value_compare_constant(dag, IR_SLT, bits, 0), negated, magnitude), type,
                      DAG_ANY_EXTEND);
}

/* Rounding to odd: keeps an integer's leading `digits` bits, and sets the last of them if any other was set. Rounding
 * that again, in any mode, to at least two digits fewer gives what rounding the integer would (Boldo and Melquiond
 * 2008). `dropped` gets the number of bits cleared. */
static Value round_to_odd(Dag *dag, bool is_signed, Value integer, unsigned digits, Value *dropped) {
  Value magnitude = is_signed ? value_unary(dag, DAG_ABS, integer) : integer;
  Value zeros = value_resize(dag, value_unary(dag, DAG_CTLZ, magnitude), value_integer_type(dag, 32), DAG_ZERO_EXTEND);
  *dropped = value_binary(dag, DAG_USUB_SAT, value_integer(dag, zeros.type, integer.type->bits - digits), zeros);
  Value kept = shift_by(dag, DAG_SHL, value_integer(dag, integer.type, -1), *dropped);
  Value rest = value_binary_constant(dag, DAG_XOR, kept, -1);
  Value carry = value_binary(dag, DAG_ADD, value_binary(dag, DAG_AND, integer, rest), rest);
  return value_binary(dag, DAG_AND, value_binary(dag, DAG_OR, integer, carry), kept);
}

/* Each half converts exactly, so only their sum rounds. */
static Value convert_by_halves(Dag *dag, bool is_signed, Value integer, const IrType *type) {
  const IrType *half = value_integer_type(dag, integer.type->bits / 2);
  Value high = value_extract_bits(dag, integer, half->bits, half);
  high = convert_directly(dag, is_signed ? DAG_SIGNED_TO_FLOAT : DAG_UNSIGNED_TO_FLOAT, high, type);
  high = value_binary(dag, DAG_FMUL, high, value_power_of_two(dag, type, (int)half->bits));
  return value_binary(dag, DAG_FADD, high,
                      convert_directly(dag, DAG_UNSIGNED_TO_FLOAT, value_extract_bits(dag, integer, 0, half), type));
}

/* For an integer that the library is not asked about: converts its leading bits, and scales the result. */
static Value huge_to_float(Dag *dag, bool is_signed, Value integer, const IrType *type) {
  const IrType *kept = value_integer_type(dag, type->bits > 64 ? 128 : type->bits);
  if (integer.type->bits < kept->bits)
    integer = value_resize(dag, integer, kept, is_signed ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
  Value scale, leading = round_to_odd(dag, is_signed, integer, kept->bits - 1, &scale);
  leading = value_resize(dag, shift_by(dag, is_signed ? DAG_ASHR : DAG_LSHR, leading, scale), kept, DAG_ANY_EXTEND);
  Value result = kept->bits <= dag_word_bits(dag) ? convert_directly(dag, DAG_SIGNED_TO_FLOAT, leading, type)
                                                  : convert_by_halves(dag, true, leading, type);

  /* The greatest power of two is enough to make it overflow. */
  Value field = value_binary_constant(dag, DAG_UMIN, scale, float_bias(type)), one = float_power_bits(dag, type, 0);
  field = value_binary_constant(dag, DAG_SHL, value_resize(dag, field, one.type, DAG_ZERO_EXTEND),
                                float_format(type)->fraction_bits);
  return value_binary(dag, DAG_FMUL, result, value_bitcast(dag, value_binary(dag, DAG_ADD, one, field), type));
}

/* By way of a float, which must not round to a tie of the shorter format. No half is great enough for that. */
static Value integer_to_short(Dag *dag, DagOp conversion, Value integer, const IrType *type) {
  const IrType *single = value_ir_type(dag, TYPE_F32);
  unsigned digits = float_point(single) + 1;
  Value dropped;
  if (type->kind == IR_TYPE_BFLOAT && integer.type->bits > digits)
    integer = round_to_odd(dag, conversion == DAG_SIGNED_TO_FLOAT, integer, digits, &dropped);
  return float_narrow_to_short(dag, value_convert_scalar(dag, conversion, integer, single), type);
}

/* The widest integer that is left to an instruction or the library. The library's functions for hardware's formats
 * may ignore the rounding mode, and raise the flags of their own steps. */
static uint32_t widest_direct(const Dag *dag, const IrType *float_type) {
  return dag_word_bits(dag) * (dag->is_strict && float_type->kind != IR_TYPE_FP128 ? 1 : 2);
}

Value value_convert_scalar(Dag *dag, DagOp conversion, Value value, const IrType *type) {
  if (conversion == DAG_FLOAT_TO_FLOAT) return convert_format(dag, value, type);
  bool to_float = dag_converts_integer(conversion);
  bool is_signed = conversion == DAG_SIGNED_TO_FLOAT || conversion == DAG_FLOAT_TO_SIGNED;
  if (to_float && float_is_short(type)) return integer_to_short(dag, conversion, value, type);
  if (!to_float && float_is_short(value.type)) value = float_widen_short(dag, value);
  uint32_t bits = to_float ? value.type->bits : type->bits;
  if (bits > widest_direct(dag, to_float ? type : value.type))
    return to_float ? huge_to_float(dag, is_signed, value, type) : float_to_huge(dag, is_signed, value, type);

  /* In a wider type every number of the narrower is a signed one. */
  const IrType *wide = value_integer_type(dag, bits <= 32 ? 32 : bits <= 64 ? 64 : 128);
  if (bits < wide->bits) conversion = to_float ? DAG_SIGNED_TO_FLOAT : DAG_FLOAT_TO_SIGNED;
  if (!to_float) return value_resize(dag, convert_directly(dag, conversion, value, wide), type, DAG_ANY_EXTEND);
  value = value_resize(dag, value, wide, is_signed ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
  if (value.count == 1 && dag_known_zeros(dag, value.parts[0]) >> (wide->bits - 1)) conversion = DAG_SIGNED_TO_FLOAT;
  return convert_directly(dag, conversion, value, type);
}

static Value unsigned_to_float(Dag *dag, Value integer, const IrType *type) {
  Value is_large = value_compare_constant(dag, IR_SLT, integer, 0);
  if (type->kind == IR_TYPE_X86_FP80) {
    Value exact = value_convert(dag, DAG_SIGNED_TO_FLOAT, integer, type);
    Value excess = value_power_of_two(dag, type, 64);
    return value_binary(dag, DAG_FADD, exact, value_select(dag, is_large, excess, value_integer(dag, type, 0)));
  }
  /* Halve it, keeping the lost bit where it still decides a tie. */
  Value half = value_binary_constant(dag, DAG_LSHR, integer, 1);
  half = value_binary(dag, DAG_OR, half, value_binary_constant(dag, DAG_AND, integer, 1));
  Value result = value_convert(dag, DAG_SIGNED_TO_FLOAT, value_select(dag, is_large, half, integer), type);
  return value_select(dag, is_large, value_binary(dag, DAG_FADD, result, result), result);
}

/* What is too great for a signed integer loses its top bit first, which is exact. */
static Value float_to_unsigned(Dag *dag, Value value, const IrType *type) {
  Value limit = value_power_of_two(dag, value.type, 63), is_large = value_compare(dag, IR_FOGE, value, limit);
  value = value_binary(dag, DAG_FSUB, value, value_select(dag, is_large, limit, value_integer(dag, value.type, 0)));
  Value top = value_binary_constant(dag, DAG_SHL, value_resize(dag, is_large, type, DAG_ZERO_EXTEND), 63);
  return value_binary(dag, DAG_XOR, value_convert(dag, DAG_FLOAT_TO_SIGNED, value, type), top);
}

Value value_expand_conversion(Dag *dag, DagOp conversion, Value value, const IrType *type) {
  if ((conversion != DAG_UNSIGNED_TO_FLOAT && conversion != DAG_FLOAT_TO_UNSIGNED) || !dag_has_type(dag, TYPE_I64))
    return convert_in_library(dag, conversion, value, type);
  const IrType *wide = value_integer_type(dag, 64);
  if (conversion == DAG_UNSIGNED_TO_FLOAT)
    return value.type->bits == 64
               ? unsigned_to_float(dag, value, type)
               : value_convert(dag, DAG_SIGNED_TO_FLOAT, value_resize(dag, value, wide, DAG_ZERO_EXTEND), type);
  return type->bits == 64
             ? float_to_unsigned(dag, value, type)
             : value_resize(dag, value_convert(dag, DAG_FLOAT_TO_SIGNED, value, wide), type, DAG_ANY_EXTEND);
}

Value value_convert_saturating(Dag *dag, bool is_signed, Value value, const IrType *type) {
  MachineType from = value_exact_type(dag, value.type), to = value_exact_type(dag, type);
  if ((from == TYPE_F32 || from == TYPE_F64) && dag_action(dag, DAG_SATURATE, to) == DAG_LEGAL) {
    DagNode node = {.op = DAG_SATURATE, .type = to, .detail = is_signed, .a = value.parts[0]};
    return value_single(dag, type, dag_append(dag, node, NULL, 0));
  }
  uint32_t bits = ir_scalar_type(type)->bits, magnitude_bits = bits - is_signed;
  Value result = value_convert(dag, is_signed ? DAG_FLOAT_TO_SIGNED : DAG_FLOAT_TO_UNSIGNED, value, type);
  Value limit = value_power_of_two(dag, value.type, (int)magnitude_bits), zero = value_integer(dag, type, 0);
  Value largest = value_bit_range(dag, type, 0, magnitude_bits);
  result = value_select(dag, value_compare(dag, IR_FOGE, value, limit), largest, result);
  if (!is_signed) return value_select(dag, value_compare_constant(dag, IR_FOGT, value, 0), result, zero);
  Value smallest = float_sign_bit(dag, type);
  result = value_select(dag, value_compare(dag, IR_FOLE, value, value_unary(dag, DAG_FNEG, limit)), smallest, result);
  return value_select(dag, value_compare(dag, IR_FUNO, value, value), zero, result);
}
