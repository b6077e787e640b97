/* Floats, where the target has no instruction: by way of their bits, a wider format, or the runtime library.
 * half and bfloat are held as bits and computed with as floats. Their conversions are written out here, since
 * runtime libraries agree on neither their names nor their convention. */
#include "dag/legalize/legalize.h"

#include <stdio.h>

typedef struct Format {
  unsigned exponent_bits, fraction_bits; /* x86_fp80's explicit leading bit is one of the latter. */
  const char *mode;
} Format;

static const Format *format_of(const IrType *type) {
  static const Format formats[] = {
      [IR_TYPE_HALF] = {5, 10, "hf"},    [IR_TYPE_BFLOAT] = {8, 7, "bf"},     [IR_TYPE_FLOAT] = {8, 23, "sf"},
      [IR_TYPE_DOUBLE] = {11, 52, "df"}, [IR_TYPE_X86_FP80] = {15, 64, "xf"}, [IR_TYPE_FP128] = {15, 112, "tf"},
  };
  return &formats[ir_scalar_type(type)->kind];
}

static int bias_of(const IrType *type) { return (1 << (format_of(type)->exponent_bits - 1)) - 1; }
static bool is_short(const IrType *type) { return ir_scalar_type(type)->bits == 16; }
static const IrType *simple_type(Dag *dag, IrTypeKind kind) { return ir_simple_type(dag->source->module, kind); }
const char *value_float_mode(const IrType *type) { return format_of(type)->mode; }

static Value sign_bit(Dag *dag, const IrType *integer) {
  uint32_t bits = ir_scalar_type(integer)->bits;
  return value_bit_range(dag, integer, bits - 1, bits);
}

static Value without_sign(Dag *dag, Value bits) {
  return value_binary(dag, DAG_AND, bits, value_bit_range(dag, bits.type, 0, ir_scalar_type(bits.type)->bits - 1));
}

/* The bits of 2^exponent, which is infinity past the largest exponent. */
static Value power_bits(Dag *dag, const IrType *type, int exponent) {
  unsigned fraction_bits = format_of(type)->fraction_bits;
  const IrType *integer = value_integer_type(dag, ir_scalar_type(type)->bits);
  int64_t field = MIN(exponent, bias_of(type) + 1) + bias_of(type);
  bool has_leading_bit = ir_scalar_type(type)->kind == IR_TYPE_X86_FP80;
  Value bits = value_integer(dag, integer, field << has_leading_bit | has_leading_bit);
  bits = value_binary_constant(dag, DAG_SHL, bits, fraction_bits - has_leading_bit);
  return type->kind == IR_TYPE_VECTOR ? value_splat(dag, value_with_element(dag, type, integer), bits) : bits;
}

static Value infinity_bits(Dag *dag, const IrType *type) { return power_bits(dag, type, bias_of(type) + 1); }

Value value_power_of_two(Dag *dag, const IrType *type, int exponent) {
  return value_bitcast(dag, power_bits(dag, type, exponent), type);
}

/* ---- The library ---- */

const char *value_math_name(Dag *dag, const char *name, const IrType *type) {
  bool is_long_double =
      type->kind == IR_TYPE_X86_FP80 || (dag_has_type(dag, TYPE_F128) && !dag_has_type(dag, TYPE_F80));
  const char *suffix = type->kind == IR_TYPE_FLOAT    ? "f"
                       : type->kind == IR_TYPE_DOUBLE ? ""
                       : is_long_double               ? "l"
                                                      : "f128";
  Buffer text = {.arena = dag->arena};
  buffer_printf(&text, "%s%s", name, suffix);
  buffer_put8(&text, 0);
  return (const char *)text.bytes;
}

Value value_call_math(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result) {
  Value scalars[3] = {0};
  const IrType *type = arguments[0].type;
  if (type->kind == IR_TYPE_VECTOR) {
    Value *lanes = ARENA_ARRAY(dag->arena, Value, type->count);
    for (uint32_t lane = 0; lane < type->count; lane++) {
      for (unsigned i = 0; i < count; i++) scalars[i] = value_lane(dag, arguments[i], lane);
      lanes[lane] = value_call_math(dag, name, scalars, count, result->element);
    }
    return value_from_lanes(dag, result, lanes);
  }
  if (!is_short(type)) return value_call(dag, value_math_name(dag, name, type), arguments, count, result);
  const IrType *single = simple_type(dag, IR_TYPE_FLOAT);
  for (unsigned i = 0; i < count; i++)
    scalars[i] =
        arguments[i].type == type ? value_convert(dag, DAG_FLOAT_TO_FLOAT, arguments[i], single) : arguments[i];
  Value answer = value_call_math(dag, name, scalars, count, result == type ? single : result);
  return result == type ? value_convert(dag, DAG_FLOAT_TO_FLOAT, answer, type) : answer;
}

static Value call_soft_float(Dag *dag, const char *stem, char arity, Value a, Value b, const IrType *result) {
  char name[24];
  snprintf(name, sizeof name, "__%s%s%c", stem, value_float_mode(a.type), arity);
  return value_call(dag, name, (Value[]){a, b}, 2, result);
}

static Value compare_in_library(Dag *dag, IrPredicate predicate, Value a, Value b) {
  /* Each function's answer for unordered operands makes its own test false. */
  static const struct {
    const char *stem;
    IrPredicate test;
  } ordered[] = {[IR_FOEQ] = {"eq", IR_EQ},  [IR_FOGT] = {"gt", IR_SGT}, [IR_FOGE] = {"ge", IR_SGE},
                 [IR_FOLT] = {"lt", IR_SLT}, [IR_FOLE] = {"le", IR_SLE}, [IR_FORD] = {"unord", IR_EQ}};
  if (ir_relations(predicate) & IR_UNORDERED_FLOATS)
    return value_binary_constant(dag, DAG_XOR, compare_in_library(dag, ir_negate_predicate(predicate), a, b), 1);
  if (predicate == IR_FALSE) return value_integer(dag, value_integer_type(dag, 1), 0);
  if (predicate == IR_FONE) {
    Value less = compare_in_library(dag, IR_FOLT, a, b);
    return value_binary(dag, DAG_OR, less, compare_in_library(dag, ir_rest_of_predicate(predicate, IR_FOLT), a, b));
  }
  Value answer = call_soft_float(dag, ordered[predicate].stem, '2', a, b, value_integer_type(dag, 32));
  return value_compare_constant(dag, ordered[predicate].test, answer, 0);
}

/* ---- Operations ---- */

static Value change_sign(Dag *dag, const Operation *operation) {
  Value bits = value_as_integer(dag, operation->operands[0]), sign = sign_bit(dag, bits.type);
  bits = operation->op == DAG_FNEG ? value_binary(dag, DAG_XOR, bits, sign) : without_sign(dag, bits);
  if (operation->op == DAG_COPYSIGN)
    bits = value_binary(dag, DAG_OR, bits,
                        value_binary(dag, DAG_AND, value_as_integer(dag, operation->operands[1]), sign));
  return value_bitcast(dag, bits, operation->operands[0].type);
}

static Value choose_extreme(Dag *dag, DagOp op, Value a, Value b) {
  bool is_minimum = op == DAG_FMINNUM || op == DAG_FMINIMUM;
  Value chosen = value_select(dag, value_compare(dag, is_minimum ? IR_FOLT : IR_FOGT, a, b), a, b);
  if (op == DAG_FMINNUM || op == DAG_FMAXNUM) return value_select(dag, value_compare(dag, IR_FUNO, b, b), a, chosen);

  /* Equal operands differ at most as the zeros do, in the sign. */
  Value a_bits = value_as_integer(dag, a);
  Value tie =
      value_bitcast(dag, value_binary(dag, is_minimum ? DAG_OR : DAG_AND, a_bits, value_as_integer(dag, b)), a.type);
  chosen = value_select(dag, value_compare(dag, IR_FOEQ, a, b), tie, chosen);
  return value_select(dag, value_compare(dag, IR_FUNO, a, a), a, chosen);
}

static Value in_wider_format(Dag *dag, const Operation *operation) {
  const IrType *wider = simple_type(dag, operation->op == DAG_FMA ? IR_TYPE_DOUBLE : IR_TYPE_FLOAT);
  Operation wide = *operation;
  Value results[2];
  for (unsigned i = 0; i < wide.operand_count; i++)
    wide.operands[i] = value_convert(dag, DAG_FLOAT_TO_FLOAT, wide.operands[i], wider);
  value_operate(dag, &wide, results);
  return wide.op == DAG_COMPARE ? results[0]
                                : value_convert(dag, DAG_FLOAT_TO_FLOAT, results[0], operation->operands[0].type);
}

Value value_expand_float(Dag *dag, const Operation *operation) {
  static const char *const names[] = {
      [DAG_FADD] = "add",           [DAG_FSUB] = "sub",    [DAG_FMUL] = "mul",
      [DAG_FDIV] = "div",           [DAG_FMA] = "fma",     [DAG_FSQRT] = "sqrt",
      [DAG_FLOOR] = "floor",        [DAG_CEIL] = "ceil",   [DAG_FTRUNC] = "trunc",
      [DAG_RINT] = "rint",          [DAG_ROUND] = "round", [DAG_NEARBYINT] = "nearbyint",
      [DAG_ROUNDEVEN] = "roundeven"};
  DagOp op = operation->op;
  Value a = operation->operands[0], b = operation->operands[1], results[2];
  if (op == DAG_FNEG || op == DAG_FABS || op == DAG_COPYSIGN) return change_sign(dag, operation);
  if (is_short(a.type)) return in_wider_format(dag, operation);
  if (op == DAG_FMINNUM || op == DAG_FMAXNUM || op == DAG_FMINIMUM || op == DAG_FMAXIMUM)
    return choose_extreme(dag, op, a, b);
  if (a.type->kind == IR_TYPE_VECTOR) {
    value_unroll(dag, operation, results);
    return results[0];
  }
  if (op == DAG_COMPARE) return compare_in_library(dag, operation->detail, a, b);
  if (op == DAG_FADD || op == DAG_FSUB || op == DAG_FMUL || op == DAG_FDIV)
    return call_soft_float(dag, names[op], '3', a, b, a.type);
  return value_call_math(dag, names[op], operation->operands, operation->operand_count, a.type);
}

Value value_test_class(Dag *dag, Value value, unsigned classes) {
  enum { SIGNALING = 1, QUIET = 2, NEGATIVE_INFINITY_BIT = 2, POSITIVE_INFINITY_BIT = 9 };
  Value bits = value_as_integer(dag, value), magnitude = without_sign(dag, bits);
  Value is_negative = value_compare_constant(dag, IR_SLT, bits, 0), result = value_integer(dag, is_negative.type, 0);
  uint32_t quiet_bit =
      format_of(value.type)->fraction_bits - 1 - (ir_scalar_type(value.type)->kind == IR_TYPE_X86_FP80);

  /* By magnitude the classes are ranges. These are their starts, from the top. */
  Value starts[6], infinity = infinity_bits(dag, value.type);
  starts[0] = value_binary(dag, DAG_OR, infinity, value_bit_range(dag, bits.type, quiet_bit, quiet_bit + 1));
  starts[1] = value_binary_constant(dag, DAG_ADD, infinity, 1);
  starts[2] = infinity;
  starts[3] = power_bits(dag, value.type, 1 - bias_of(value.type));
  starts[4] = value_integer(dag, bits.type, 1);
  starts[5] = value_integer(dag, bits.type, 0);
  for (unsigned i = 0; i < COUNT_OF(starts); i++) {
    bool if_negative = i < 2 ? classes & (i ? SIGNALING : QUIET) : classes >> (NEGATIVE_INFINITY_BIT + i - 2) & 1;
    bool if_positive = i < 2 ? if_negative : classes >> (POSITIVE_INFINITY_BIT - i + 2) & 1;
    if (!if_negative && !if_positive) continue;
    Value is_in = value_compare(dag, IR_UGE, magnitude, starts[i]);
    if (i) is_in = value_binary(dag, DAG_AND, is_in, value_compare(dag, IR_ULT, magnitude, starts[i - 1]));
    if (if_negative != if_positive)
      is_in = value_binary(dag, DAG_AND, is_in, value_binary_constant(dag, DAG_XOR, is_negative, if_positive));
    result = value_binary(dag, DAG_OR, result, is_in);
  }
  return result;
}

/* ---- half and bfloat ---- */

/* A target that converts between half and float itself says so at I16, the type of a half's bits. */
static bool converts_itself(const Dag *dag, const IrType *type) {
  return type->kind == IR_TYPE_HALF && dag_action(dag, DAG_FLOAT_TO_FLOAT, TYPE_I16) == DAG_LEGAL;
}

static Value widen_short(Dag *dag, Value value) {
  const IrType *single = simple_type(dag, IR_TYPE_FLOAT);
  if (converts_itself(dag, value.type))
    return value_single(dag, single, dag_unary(dag, DAG_FLOAT_TO_FLOAT, TYPE_F32, value.parts[0]));
  Value bits = value_resize(dag, value_as_integer(dag, value), value_integer_type(dag, 32), DAG_ZERO_EXTEND);
  Value at_top = value_binary_constant(dag, DAG_SHL, bits, 16);
  if (value.type->kind == IR_TYPE_BFLOAT) return value_bitcast(dag, at_top, single);

  /* With its fields in a float's places, only the bias is wrong; multiplying mends that, and normalizes too. */
  Value fields = value_binary_constant(dag, DAG_SHL, value_binary_constant(dag, DAG_AND, bits, 0x7fff), 23 - 10);
  Value scale = value_power_of_two(dag, single, bias_of(single) - bias_of(value.type));
  Value finite = value_as_integer(dag, value_binary(dag, DAG_FMUL, value_bitcast(dag, fields, single), scale));
  Value special = value_binary(dag, DAG_OR, fields, infinity_bits(dag, single));
  Value magnitude =
      value_select(dag, value_compare_constant(dag, IR_UGE, fields, 0x7c00 << (23 - 10)), special, finite);
  Value sign = value_binary(dag, DAG_AND, at_top, sign_bit(dag, bits.type));
  return value_bitcast(dag, value_binary(dag, DAG_OR, magnitude, sign), single);
}

static Value narrow_to_short(Dag *dag, Value value, const IrType *type) {
  const IrType *from = value.type;
  if (from->kind == IR_TYPE_FLOAT && converts_itself(dag, type))
    return value_single(dag, type, dag_unary(dag, DAG_FLOAT_TO_FLOAT, TYPE_I16, value.parts[0]));
  unsigned kept = format_of(type)->fraction_bits, dropped = format_of(from)->fraction_bits - kept;
  Value bits = value_as_integer(dag, value), magnitude = without_sign(dag, bits);

  /* A normal result: round to even by adding just under half a unit, and the lowest bit kept. */
  Value truncated = value_binary_constant(dag, DAG_LSHR, magnitude, dropped);
  Value result = value_binary(dag, DAG_ADD, magnitude, value_binary_constant(dag, DAG_AND, truncated, 1));
  result = value_binary(dag, DAG_ADD, result, value_bit_range(dag, bits.type, 0, dropped - 1));
  result = value_binary_constant(dag, DAG_LSHR, result, dropped);
  result = value_binary_constant(dag, DAG_SUB, result, (int64_t)(bias_of(from) - bias_of(type)) << kept);

  /* A subnormal one: adding a number whose last place is the result's makes the hardware round. */
  if (bias_of(from) != bias_of(type)) {
    Value anchor = value_power_of_two(dag, from, 1 - bias_of(type) + (int)dropped);
    Value small = value_as_integer(dag, value_binary(dag, DAG_FADD, value_bitcast(dag, magnitude, from), anchor));
    result = value_select(dag, value_compare(dag, IR_ULT, magnitude, power_bits(dag, from, 1 - bias_of(type))), small,
                          result);
  }
  Value infinity = value_bit_range(dag, bits.type, kept, 15);
  result = value_select(dag, value_compare(dag, IR_UGE, magnitude, power_bits(dag, from, bias_of(type) + 1)), infinity,
                        result);
  Value nan = value_binary(dag, DAG_OR, truncated, value_bit_range(dag, bits.type, kept - 1, 15));
  result = value_select(dag, value_compare(dag, IR_UGT, magnitude, infinity_bits(dag, from)), nan, result);

  const IrType *short_bits = value_integer_type(dag, 16);
  Value sign = value_binary_constant(dag, DAG_AND, value_extract_bits(dag, bits, from->bits - 16, short_bits), 0x8000);
  result = without_sign(dag, value_resize(dag, result, short_bits, DAG_ANY_EXTEND));
  return value_bitcast(dag, value_binary(dag, DAG_OR, result, sign), type);
}

/* ---- Conversions ---- */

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
  if (is_short(value.type)) value = widen_short(dag, value);
  if (value.type == type) return value;
  if (!is_short(type)) return convert_directly(dag, DAG_FLOAT_TO_FLOAT, value, type);
  if (value.type->kind == IR_TYPE_X86_FP80) value = convert_format(dag, value, simple_type(dag, IR_TYPE_FP128));
  return narrow_to_short(dag, value, type);
}

/* Shifts by a count of any integer type. */
static Value shift_by(Dag *dag, DagOp op, Value value, Value count) {
  return value_binary(dag, op, value, value_resize(dag, count, value.type, DAG_ZERO_EXTEND));
}

/* For an integer wider than the library's: puts the significand where the exponent says. */
static Value float_to_huge(Dag *dag, Value value, const IrType *type) {
  unsigned fraction_bits = format_of(value.type)->fraction_bits,
           point = fraction_bits - (value.type->kind == IR_TYPE_X86_FP80);
  Value bits = value_as_integer(dag, value);
  Value field =
      value_extract_bits(dag, bits, fraction_bits, value_integer_type(dag, format_of(value.type)->exponent_bits));
  Value exponent = value_resize(dag, field, value_integer_type(dag, 32), DAG_ZERO_EXTEND);
  exponent = value_binary_constant(dag, DAG_SUB, exponent, bias_of(value.type) + (int)point);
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

/* For an integer wider than the library's: converts its leading bits, the last of them standing for all that follow,
 * and scales the result. */
static Value huge_to_float(Dag *dag, bool is_signed, Value integer, const IrType *type) {
  uint32_t kept = type->bits > 64 ? 128 : 64;
  if (integer.type->bits < 128)
    integer = value_resize(dag, integer, value_integer_type(dag, 128), is_signed ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
  Value magnitude = is_signed ? value_unary(dag, DAG_ABS, integer) : integer;
  Value zeros = value_resize(dag, value_unary(dag, DAG_CTLZ, magnitude), value_integer_type(dag, 32), DAG_ANY_EXTEND);
  Value scale = value_binary(dag, DAG_USUB_SAT, value_integer(dag, zeros.type, integer.type->bits - kept), zeros);
  Value leading = shift_by(dag, DAG_LSHR, magnitude, scale);
  Value is_inexact = value_compare(dag, IR_NE, shift_by(dag, DAG_SHL, leading, scale), magnitude);
  leading = value_resize(dag, leading, value_integer_type(dag, kept), DAG_ANY_EXTEND);
  leading = value_binary(dag, DAG_OR, leading, value_resize(dag, is_inexact, leading.type, DAG_ZERO_EXTEND));

  Value result;
  if (kept <= 2 * dag_word_bits(dag)) {
    result = convert_directly(dag, DAG_UNSIGNED_TO_FLOAT, leading, type);
  } else { /* Each half is exact, so only their sum rounds. */
    const IrType *half = value_integer_type(dag, 64);
    result = convert_directly(dag, DAG_UNSIGNED_TO_FLOAT, value_extract_bits(dag, leading, 64, half), type);
    result = value_binary(dag, DAG_FMUL, result, value_power_of_two(dag, type, 64));
    result =
        value_binary(dag, DAG_FADD, result,
                     convert_directly(dag, DAG_UNSIGNED_TO_FLOAT, value_extract_bits(dag, leading, 0, half), type));
  }
  Value field = value_binary_constant(dag, DAG_UMIN, scale, bias_of(type) + 1), one = power_bits(dag, type, 0);
  field = value_binary_constant(dag, DAG_SHL, value_resize(dag, field, one.type, DAG_ZERO_EXTEND),
                                format_of(type)->fraction_bits);
  result = value_binary(dag, DAG_FMUL, result, value_bitcast(dag, value_binary(dag, DAG_ADD, one, field), type));
  if (!is_signed) return result;
  Value negated = value_unary(dag, DAG_FNEG, result);
  return value_select(dag, value_compare_constant(dag, IR_SLT, integer, 0), negated, result);
}

Value value_convert_scalar(Dag *dag, DagOp conversion, Value value, const IrType *type) {
  if (conversion == DAG_FLOAT_TO_FLOAT) return convert_format(dag, value, type);
  bool to_float = dag_converts_integer(conversion);
  bool is_signed = conversion == DAG_SIGNED_TO_FLOAT || conversion == DAG_FLOAT_TO_SIGNED;
  if (is_short(to_float ? type : value.type)) {
    const IrType *single = simple_type(dag, IR_TYPE_FLOAT);
    if (to_float) return convert_format(dag, value_convert_scalar(dag, conversion, value, single), type);
    value = widen_short(dag, value);
  }
  uint32_t bits = to_float ? value.type->bits : type->bits;
  if (bits > 2 * dag_word_bits(dag))
    return to_float ? huge_to_float(dag, is_signed, value, type) : float_to_huge(dag, value, type);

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
    return value_select(dag, is_large, value_binary(dag, DAG_FADD, exact, value_power_of_two(dag, type, 64)), exact);
  }
  /* Halve it, keeping the lost bit where it still decides a tie. */
  Value half = value_binary_constant(dag, DAG_LSHR, integer, 1);
  half = value_binary(dag, DAG_OR, half, value_binary_constant(dag, DAG_AND, integer, 1));
  Value result = value_convert(dag, DAG_SIGNED_TO_FLOAT, value_select(dag, is_large, half, integer), type);
  return value_select(dag, is_large, value_binary(dag, DAG_FADD, result, result), result);
}

static Value float_to_unsigned(Dag *dag, Value value, const IrType *type) {
  Value limit = value_power_of_two(dag, value.type, 63), small = value_convert(dag, DAG_FLOAT_TO_SIGNED, value, type);
  Value large = value_convert(dag, DAG_FLOAT_TO_SIGNED, value_binary(dag, DAG_FSUB, value, limit), type);
  large = value_binary(dag, DAG_XOR, large, sign_bit(dag, type));
  return value_select(dag, value_compare(dag, IR_FOGE, value, limit), large, small);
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
  Value smallest = sign_bit(dag, type);
  result = value_select(dag, value_compare(dag, IR_FOLE, value, value_unary(dag, DAG_FNEG, limit)), smallest, result);
  return value_select(dag, value_compare(dag, IR_FUNO, value, value), zero, result);
}
