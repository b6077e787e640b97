/* Operations on floats, where the target has no instruction: by way of their bits, a wider format, or the runtime
 * library. half and bfloat are held as bits and computed with as floats. */
#include "dag/legalize/float.h"

#include <stdio.h>

const FloatFormat *float_format(const IrType *type) {
  static const FloatFormat formats[] = {
      [IR_TYPE_HALF] = {5, 10, "hf"},    [IR_TYPE_BFLOAT] = {8, 7, "bf"},     [IR_TYPE_FLOAT] = {8, 23, "sf"},
      [IR_TYPE_DOUBLE] = {11, 52, "df"}, [IR_TYPE_X86_FP80] = {15, 64, "xf"}, [IR_TYPE_FP128] = {15, 112, "tf"},
  };
  return &formats[ir_scalar_type(type)->kind];
}

const char *value_float_mode(const IrType *type) { return float_format(type)->mode; }

Value float_sign_bit(Dag *dag, const IrType *integer) {
  uint32_t bits = ir_scalar_type(integer)->bits;
  return value_bit_range(dag, integer, bits - 1, bits);
}

Value float_without_sign(Dag *dag, Value bits) {
  return value_binary(dag, DAG_AND, bits, value_bit_range(dag, bits.type, 0, ir_scalar_type(bits.type)->bits - 1));
}

Value float_power_bits(Dag *dag, const IrType *type, int exponent) {
  unsigned fraction_bits = float_format(type)->fraction_bits;
  const IrType *integer = value_integer_type(dag, ir_scalar_type(type)->bits);
  int64_t field = MIN(exponent, float_bias(type) + 1) + float_bias(type);
  bool has_leading_bit = ir_scalar_type(type)->kind == IR_TYPE_X86_FP80;
  Value bits = value_integer(dag, integer, field << has_leading_bit | has_leading_bit);
  bits = value_binary_constant(dag, DAG_SHL, bits, fraction_bits - has_leading_bit);
  return type->kind == IR_TYPE_VECTOR ? value_splat(dag, value_with_element(dag, type, integer), bits) : bits;
}

Value float_infinity_bits(Dag *dag, const IrType *type) { return float_power_bits(dag, type, float_bias(type) + 1); }

Value value_power_of_two(Dag *dag, const IrType *type, int exponent) {
  return value_bitcast(dag, float_power_bits(dag, type, exponent), type);
}

/* One multiplication, which is of ones unless the condition holds. A volatile store keeps it in its place. */
void float_raise_if(Dag *dag, FloatException exception, Value condition) {
  enum { ONE = 0x3f800000, INFINITE = 0x7f800000, HUGE = 0x7f000000, TINY = 0x00800000 };
  static const uint32_t factors[][2] = {
      [FLOAT_INVALID] = {INFINITE, 0}, [FLOAT_OVERFLOW] = {HUGE, HUGE}, [FLOAT_UNDERFLOW] = {TINY, TINY}};
  DagValue chosen[2], one = dag_constant(dag, TYPE_F32, ONE);
  for (unsigned i = 0; i < 2; i++)
    chosen[i] = dag_select(dag, condition.parts[0], dag_constant(dag, TYPE_F32, factors[exception][i]), one);
  Value product = value_of_node(dag, dag_binary(dag, DAG_FMUL, chosen[0], chosen[1]));
  value_store(dag, value_temporary(dag, product.type), product, product.type->alignment, DAG_VOLATILE);
}

/* ---- The library ---- */

const char *value_math_name(Dag *dag, const char *name, const IrType *type) {
  bool is_long_double = type->kind == IR_TYPE_X86_FP80 || dag->target->long_double == TYPE_F128;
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
  if (!float_is_short(type)) return value_call(dag, value_math_name(dag, name, type), arguments, count, result);
  const IrType *single = value_ir_type(dag, TYPE_F32);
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
  /* The functions that order signal for any NaN. They are given none, but 0 and a number that fails the test. */
  if (dag->is_strict && predicate != IR_FOEQ && predicate != IR_FORD) {
    Value are_ordered = compare_in_library(dag, IR_FORD, a, b), one = value_power_of_two(dag, a.type, 0);
    Value failing = ir_relations(predicate) & IR_LESS ? value_unary(dag, DAG_FNEG, one) : one;
    a = value_select(dag, are_ordered, a, value_integer(dag, a.type, 0));
    b = value_select(dag, are_ordered, b, failing);
  }
  Value answer = call_soft_float(dag, ordered[predicate].stem, '2', a, b, value_integer_type(dag, 32));
  return value_compare_constant(dag, ordered[predicate].test, answer, 0);
}

/* ---- Operations ---- */

static Value change_sign(Dag *dag, const Operation *operation) {
  Value bits = value_as_integer(dag, operation->operands[0]), sign = float_sign_bit(dag, bits.type);
  bits = operation->op == DAG_FNEG ? value_binary(dag, DAG_XOR, bits, sign) : float_without_sign(dag, bits);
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

/* A term that is far below the other counts only for its sign and for not being zero. Raised to 2^-30 of the other it
 * still does, and the sum of two such terms of 16 bits fits a double. */
static Value keep_within_reach(Dag *dag, Value term, Value other) {
  enum { REACH = 30 };
  Value bits = value_as_integer(dag, term), magnitude = float_without_sign(dag, bits);
  Value others = float_without_sign(dag, value_as_integer(dag, other));
  Value least = value_binary_constant(dag, DAG_SUB, others, (int64_t)REACH << float_point(term.type));
  Value raised = value_binary(dag, DAG_SMAX, magnitude, least);
  raised = value_binary(dag, DAG_OR, raised, value_binary(dag, DAG_XOR, bits, magnitude));
  Value stays = value_compare(dag, IR_UGE, others, float_infinity_bits(dag, term.type));
  stays = value_binary(dag, DAG_OR, stays, value_compare_constant(dag, IR_EQ, magnitude, 0));
  return value_bitcast(dag, value_select(dag, stays, bits, raised), term.type);
}

/* The product and the sum are both exact in a double, so only the last step rounds. */
static Value fuse_short(Dag *dag, const Value operands[3]) {
  Value wide[3];
  for (unsigned i = 0; i < 3; i++)
    wide[i] = value_convert(dag, DAG_FLOAT_TO_FLOAT, operands[i], value_ir_type(dag, TYPE_F64));
  Value product = value_binary(dag, DAG_FMUL, wide[0], wide[1]), first = keep_within_reach(dag, product, wide[2]);
  Value sum = value_binary(dag, DAG_FADD, first, keep_within_reach(dag, wide[2], product));
  return value_convert(dag, DAG_FLOAT_TO_FLOAT, sum, operands[0].type);
}

/* A float has more than twice the digits, and then rounding twice gives what rounding once does (Figueroa 1995). */
static Value in_wider_format(Dag *dag, const Operation *operation) {
  if (operation->op == DAG_FMA) return fuse_short(dag, operation->operands);
  const IrType *wider = value_ir_type(dag, TYPE_F32);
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
  if (float_is_short(a.type)) return in_wider_format(dag, operation);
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
  Value bits = value_as_integer(dag, value), magnitude = float_without_sign(dag, bits);
  Value is_negative = value_compare_constant(dag, IR_SLT, bits, 0), result = value_integer(dag, is_negative.type, 0);
  uint32_t quiet_bit = float_point(value.type) - 1;

  /* By magnitude the classes are ranges. These are their starts, from the top. */
  Value starts[6], infinity = float_infinity_bits(dag, value.type);
  starts[0] = value_binary(dag, DAG_OR, infinity, value_bit_range(dag, bits.type, quiet_bit, quiet_bit + 1));
  starts[1] = value_binary_constant(dag, DAG_ADD, infinity, 1);
  starts[2] = infinity;
  starts[3] = float_power_bits(dag, value.type, 1 - float_bias(value.type));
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
