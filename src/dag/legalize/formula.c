/* Integer operations in terms of simpler ones, for any scalar or vector type.
 *
 * Each formula uses only operations that come before it in this order, or asks the target with `try_other`, so
 * expansion ends: add, subtract, logic, shifts and comparisons; multiplication and division; all the rest.
 */
#include "dag/legalize/legalize.h"

static uint32_t width(Value value) { return ir_scalar_type(value.type)->bits; }
static bool is_vector(Value value) { return value.type->kind == IR_TYPE_VECTOR; }
static Value invert(Dag *dag, Value value) { return value_binary_constant(dag, DAG_XOR, value, -1); }
static Value negate(Dag *dag, Value value) {
  return value_binary(dag, DAG_SUB, value_integer(dag, value.type, 0), value);
}
static Value sign_of(Dag *dag, Value value) { return value_binary_constant(dag, DAG_ASHR, value, width(value) - 1); }

static const IrType *of_width(Dag *dag, Value like, uint32_t bits) {
  return value_with_element(dag, like.type, value_integer_type(dag, bits));
}

static bool is_machine_type(Dag *dag, Value value) {
  return value.count == 1 && value.type->bits == type_bits(dag_type(dag, value.parts[0]));
}

/* Makes another operation on the same operands, if the target has it. Results have the operands' type. */
static bool try_other(Dag *dag, DagOp op, const Operation *operation, Value results[2]) {
  Value a = operation->operands[0];
  if (!is_machine_type(dag, a)) return false;
  DagNode node = {.op = op, .type = dag_type(dag, a.parts[0])};
  for (unsigned i = 0; i < operation->operand_count; i++) node.operands[i] = operation->operands[i].parts[0];
  DagValue made[2];
  if (!dag_try(dag, node, made)) return false;
  for (unsigned i = 0; i < dag_result_count(op); i++) results[i] = value_single(dag, a.type, made[i]);
  return true;
}

/* ---- Multiplication and division ---- */

static Value low_half(Dag *dag, Value value) {
  return value_binary(dag, DAG_AND, value, value_bit_range(dag, value.type, 0, width(value) / 2));
}

/* From four products of halves, none of which overflows. */
static Value multiply_high_by_halves(Dag *dag, bool is_signed, Value a, Value b) {
  DagOp right = is_signed ? DAG_ASHR : DAG_LSHR;
  uint32_t half = width(a) / 2;
  Value a_low = low_half(dag, a), a_high = value_binary_constant(dag, right, a, half);
  Value b_low = low_half(dag, b), b_high = value_binary_constant(dag, right, b, half);
  Value carry = value_binary_constant(dag, DAG_LSHR, value_binary(dag, DAG_MUL, a_low, b_low), half);
  Value first = value_binary(dag, DAG_ADD, value_binary(dag, DAG_MUL, a_high, b_low), carry);
  Value second = value_binary(dag, DAG_MUL, a_low, b_high);
  second = value_binary(dag, DAG_ADD, second, low_half(dag, first));
  Value high = value_binary(dag, DAG_MUL, a_high, b_high);
  high = value_binary(dag, DAG_ADD, high, value_binary_constant(dag, right, first, half));
  return value_binary(dag, DAG_ADD, high, value_binary_constant(dag, right, second, half));
}

static void multiply_wide(Dag *dag, bool is_signed, const Operation *operation, Value results[2]) {
  Value a = operation->operands[0], b = operation->operands[1], high[2];
  DagOp wide_op = is_signed ? DAG_SMUL_WIDE : DAG_UMUL_WIDE, high_op = is_signed ? DAG_SMULH : DAG_UMULH;
  if (operation->op != wide_op && try_other(dag, wide_op, operation, results)) return;
  if (operation->op != high_op && try_other(dag, high_op, operation, high)) {
    results[0] = value_binary(dag, DAG_MUL, a, b);
    results[1] = high[0];
  } else if (width(a) == dag_word_bits(dag) && is_vector(a)) {
    value_unroll(dag, &(Operation){wide_op, 0, 2, {a, b}}, results);
  } else if (width(a) % dag_word_bits(dag) == 0 && (a.count == 1 || a.count > 8)) {
    results[0] = value_binary(dag, DAG_MUL, a, b);
    results[1] = multiply_high_by_halves(dag, is_signed, a, b);
  } else {
    DagOp extension = is_signed ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND;
    const IrType *wide = of_width(dag, a, 2 * width(a));
    Value product = value_resize(dag, a, wide, extension);
    product = value_binary(dag, DAG_MUL, product, value_resize(dag, b, wide, extension));
    results[0] = value_resize(dag, product, a.type, DAG_ANY_EXTEND);
    results[1] = value_resize(dag, value_binary_constant(dag, DAG_LSHR, product, width(a)), a.type, DAG_ANY_EXTEND);
  }
}

static Value remainder_from(Dag *dag, Value a, Value b, Value quotient) {
  return value_binary(dag, DAG_SUB, a, value_binary(dag, DAG_MUL, quotient, b));
}

static Value divide(Dag *dag, const Operation *operation) {
  Value a = operation->operands[0], b = operation->operands[1], results[2];
  bool is_signed = operation->op == DAG_SDIV || operation->op == DAG_SREM,
       wants_remainder = operation->op == DAG_UREM || operation->op == DAG_SREM;
  if (try_other(dag, is_signed ? DAG_SDIVREM : DAG_UDIVREM, operation, results)) return results[wants_remainder];
  if (wants_remainder && try_other(dag, is_signed ? DAG_SDIV : DAG_UDIV, operation, results))
    return remainder_from(dag, a, b, results[0]);
  if (is_vector(a)) {
    value_unroll(dag, operation, results);
    return results[0];
  }
  if (width(a) >= 32) return value_divide_in_library(dag, operation->op, a, b);
  DagOp extension = is_signed ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND;
  Value wide = value_resize(dag, a, value_integer_type(dag, 32), extension);
  wide = value_binary(dag, operation->op, wide, value_resize(dag, b, wide.type, extension));
  return value_resize(dag, wide, a.type, DAG_ANY_EXTEND);
}

/* ---- Overflow and saturation ---- */

static void check_overflow(Dag *dag, const Operation *operation, Value results[2]) {
  DagOp op = operation->op;
  Value a = operation->operands[0], b = operation->operands[1];
  if (op == DAG_UMUL_OVERFLOW || op == DAG_SMUL_OVERFLOW) {
    bool is_signed = op == DAG_SMUL_OVERFLOW;
    multiply_wide(dag, is_signed, operation, results);
    Value expected = is_signed ? sign_of(dag, results[0]) : value_integer(dag, a.type, 0);
    results[1] = value_compare(dag, IR_NE, results[1], expected);
    return;
  }
  bool adds = op == DAG_UADD_OVERFLOW || op == DAG_SADD_OVERFLOW;
  Value result = results[0] = value_binary(dag, adds ? DAG_ADD : DAG_SUB, a, b);
  if (op == DAG_UADD_OVERFLOW || op == DAG_USUB_OVERFLOW) {
    results[1] = adds ? value_compare(dag, IR_ULT, result, a) : value_compare(dag, IR_ULT, a, b);
    return;
  }
  /* The result's sign is not a's, though b's should have kept it so. */
  Value changed = value_binary(dag, DAG_XOR, result, a);
  Value unexpected = value_binary(dag, DAG_AND, changed, value_binary(dag, DAG_XOR, adds ? result : a, b));
  results[1] = value_compare_constant(dag, IR_SLT, unexpected, 0);
}

static Value saturate(Dag *dag, DagOp op, Value a, Value b) {
  static const uint8_t checked[] = {
      [DAG_UADD_SAT] = DAG_UADD_OVERFLOW,
      [DAG_SADD_SAT] = DAG_SADD_OVERFLOW,
      [DAG_USUB_SAT] = DAG_USUB_OVERFLOW,
      [DAG_SSUB_SAT] = DAG_SSUB_OVERFLOW,
  };
  Value overflows, result = value_two_results(dag, checked[op], a, b, &overflows), limit;
  if (op == DAG_UADD_SAT || op == DAG_USUB_SAT) {
    limit = value_integer(dag, a.type, op == DAG_UADD_SAT ? -1 : 0);
  } else {
    limit = value_bit_range(dag, a.type, 0, width(a) - 1);
    limit = value_binary(dag, DAG_XOR, sign_of(dag, a), limit);
  }
  return value_select(dag, overflows, limit, result);
}

/* ---- Bits ---- */

static Value funnel(Dag *dag, bool is_left, Value high, Value low, Value count) {
  uint32_t bits = width(high);
  if (bits == 1) return is_left ? high : low;
  count = value_binary_constant(dag, DAG_UREM, count, bits);

  int64_t known;
  if (count.type->kind != IR_TYPE_VECTOR && dag_match_constant(dag, count.parts[0], &known) && known > 0 &&
      known < bits) {
    int64_t up = is_left ? known : bits - known;
    high = value_binary_constant(dag, DAG_SHL, high, up);
    return value_binary(dag, DAG_OR, high, value_binary_constant(dag, DAG_LSHR, low, bits - up));
  }

  /* The other half moves by the width less the count: in two steps, since the count may be 0. */
  Value rest = value_binary(dag, DAG_SUB, value_integer(dag, count.type, bits - 1), count);
  if (is_left) low = value_binary_constant(dag, DAG_LSHR, low, 1);
  if (!is_left) high = value_binary_constant(dag, DAG_SHL, high, 1);
  high = value_binary(dag, DAG_SHL, high, is_left ? count : rest);
  return value_binary(dag, DAG_OR, high, value_binary(dag, DAG_LSHR, low, is_left ? rest : count));
}

static Value rotate(Dag *dag, const Operation *operation) {
  Value a = operation->operands[0], count = operation->operands[1], results[2];
  DagOp opposite = operation->op == DAG_ROTL ? DAG_ROTR : DAG_ROTL;
  if (is_machine_type(dag, a) && dag_action(dag, opposite, dag_type(dag, a.parts[0])) != DAG_EXPAND) {
    Value back = negate(dag, count);
    if (dag_is_leaf(dag_op(dag, back.parts[0]))) back = value_binary_constant(dag, DAG_AND, back, width(a) - 1);
    if (try_other(dag, opposite, &(Operation){opposite, 0, 2, {a, back}}, results)) return results[0];
  }
  return funnel(dag, operation->op == DAG_ROTL, a, a, count);
}

/* Every other group of `size` bits, from the lowest. */
static Value alternate_groups(Dag *dag, Value value, unsigned size) {
  return value_binary_constant(dag, DAG_AND, value, (int64_t)(UINT64_MAX / (BIT(size) + 1)));
}

static Value swap_groups(Dag *dag, Value value, unsigned size) {
  Value up = value_binary_constant(dag, DAG_SHL, alternate_groups(dag, value, size), size);
  return value_binary(dag, DAG_OR, up, alternate_groups(dag, value_binary_constant(dag, DAG_LSHR, value, size), size));
}

static Value population(Dag *dag, Value value) {
  value = value_binary(dag, DAG_SUB, value, alternate_groups(dag, value_binary_constant(dag, DAG_LSHR, value, 1), 1));
  Value odd_pairs = alternate_groups(dag, value_binary_constant(dag, DAG_LSHR, value, 2), 2);
  value = value_binary(dag, DAG_ADD, alternate_groups(dag, value, 2), odd_pairs);
  value = alternate_groups(dag, value_binary(dag, DAG_ADD, value, value_binary_constant(dag, DAG_LSHR, value, 4)), 4);
  if (width(value) == 8) return value;
  value = value_binary_constant(dag, DAG_MUL, value, (int64_t)(UINT64_MAX / 255));
  return value_binary_constant(dag, DAG_LSHR, value, width(value) - 8);
}

/* Counting and reversing at an odd or narrow width, by way of a wider one. */
static Value at_wider_type(Dag *dag, const Operation *operation, uint32_t bits) {
  Value a = operation->operands[0], results[2];
  Operation wide = *operation;
  uint32_t extra = bits - width(a);
  bool counts = wide.op == DAG_CTLZ || wide.op == DAG_CTPOP;
  wide.operands[0] = value_resize(dag, a, of_width(dag, a, bits), counts ? DAG_ZERO_EXTEND : DAG_ANY_EXTEND);
  if (wide.op == DAG_CTTZ && !wide.detail) {
    wide.operands[0] = value_binary(dag, DAG_OR, wide.operands[0],
                                    value_bit_range(dag, wide.operands[0].type, width(a), width(a) + 1));
    wide.detail = 1;
  }
  value_operate(dag, &wide, results);
  if (wide.op == DAG_CTLZ) results[0] = value_binary_constant(dag, DAG_SUB, results[0], extra);
  if (wide.op == DAG_BSWAP || wide.op == DAG_BITREVERSE)
    results[0] = value_binary_constant(dag, DAG_LSHR, results[0], extra);
  return value_resize(dag, results[0], a.type, DAG_ANY_EXTEND);
}

static Value count_or_reverse(Dag *dag, const Operation *operation) {
  Value a = operation->operands[0], results[2];
  if (!is_vector(a) && (!is_machine_type(dag, a) || width(a) < 32))
    return at_wider_type(dag, operation, MAX(32, a.count * type_bits(dag_type(dag, a.parts[0]))));
  switch (operation->op) {
  case DAG_CTPOP: return population(dag, a);
  case DAG_CTLZ:
    for (uint32_t count = 1; count < width(a); count *= 2)
      a = value_binary(dag, DAG_OR, a, value_binary_constant(dag, DAG_LSHR, a, count));
    return value_unary(dag, DAG_CTPOP, invert(dag, a));
  case DAG_CTTZ: {
    if (dag_action(dag, DAG_CTLZ, dag_type(dag, a.parts[0])) == DAG_LEGAL &&
        try_other(dag, DAG_BITREVERSE, operation, results))
      return value_unary(dag, DAG_CTLZ, results[0]);
    Value below = value_binary_constant(dag, DAG_ADD, a, -1);
    return value_unary(dag, DAG_CTPOP, value_binary(dag, DAG_AND, invert(dag, a), below));
  }
  case DAG_BSWAP:
    for (unsigned size = 8; size < width(a); size *= 2) a = swap_groups(dag, a, size);
    return a;
  default:
    if (width(a) > 8) a = value_unary(dag, DAG_BSWAP, a);
    for (unsigned size = 4; size; size /= 2) a = swap_groups(dag, a, size);
    return a;
  }
}

/* For many lanes, each with its own count: every bit of the counts chooses whether to shift by that much. */
static Value shift_in_steps(Dag *dag, DagOp op, Value a, Value counts) {
  for (uint32_t step = 1; step < width(a); step *= 2) {
    Value stays = value_compare_constant(dag, IR_EQ, value_binary_constant(dag, DAG_AND, counts, step), 0);
    a = value_select(dag, stays, a, value_binary_constant(dag, op, a, step));
  }
  return a;
}

static bool shifts_in_steps(Dag *dag, DagOp op, Value a) {
  return dag_op_has(op, DAG_OP_SHIFT) && is_vector(a) && width(a) <= 16 && is_machine_type(dag, a) &&
         dag_action(dag, dag_lane_shift(op), dag_type(dag, a.parts[0])) != DAG_EXPAND;
}

static Value absolute(Dag *dag, Value a) {
  if (a.count == 1 && !is_vector(a)) {
    Value negated = negate(dag, a);
    return value_select(dag, value_compare_constant(dag, IR_SLT, a, 0), negated, a);
  }
  Value sign = sign_of(dag, a);
  return value_binary(dag, DAG_SUB, value_binary(dag, DAG_XOR, a, sign), sign);
}

void value_expand(Dag *dag, const Operation *operation, Value results[2]) {
  DagOp op = operation->op;
  Value a = operation->operands[0], b = operation->operands[1];
  if (dag_op_has(op, DAG_OP_EXTREME)) {
    static const IrPredicate keeps_first[] = {
        [DAG_UMIN] = IR_ULT, [DAG_UMAX] = IR_UGT, [DAG_SMIN] = IR_SLT, [DAG_SMAX] = IR_SGT};
    results[0] = value_select(dag, value_compare(dag, keeps_first[op], a, b), a, b);
  } else if (op == DAG_ABS) {
    results[0] = absolute(dag, a);
  } else if (dag_op_has(op, DAG_OP_ROTATION)) {
    results[0] = rotate(dag, operation);
  } else if (op == DAG_FSHL || op == DAG_FSHR) {
    results[0] = funnel(dag, op == DAG_FSHL, a, b, operation->operands[2]);
  } else if (op == DAG_UDIVREM || op == DAG_SDIVREM) {
    results[0] = value_binary(dag, op == DAG_UDIVREM ? DAG_UDIV : DAG_SDIV, a, b);
    results[1] = remainder_from(dag, a, b, results[0]);
  } else if (dag_op_has(op, DAG_OP_DIVISION)) {
    results[0] = divide(dag, operation);
  } else if (op == DAG_UMULH || op == DAG_SMULH || op == DAG_UMUL_WIDE || op == DAG_SMUL_WIDE) {
    multiply_wide(dag, op == DAG_SMULH || op == DAG_SMUL_WIDE, operation, results);
    if (dag_result_count(op) == 1) results[0] = results[1];
  } else if (dag_checks_overflow(op)) {
    check_overflow(dag, operation, results);
  } else if (op == DAG_UADD_SAT || op == DAG_SADD_SAT || op == DAG_USUB_SAT || op == DAG_SSUB_SAT) {
    results[0] = saturate(dag, op, a, b);
  } else if (op == DAG_CTPOP || op == DAG_CTLZ || op == DAG_CTTZ || op == DAG_BSWAP || op == DAG_BITREVERSE) {
    results[0] = count_or_reverse(dag, operation);
  } else if (shifts_in_steps(dag, op, a)) {
    results[0] = shift_in_steps(dag, op, a, b);
  } else if (is_vector(a)) {
    value_unroll(dag, operation, results);
  } else {
    trap_bug(dag->arena->trap, "the target lacks %s on %u-bit integers", dag_op_name(dag, op), width(a));
  }
}
