/* Operations on values of any scalar or vector type. Where the parts are machine types in their own right, the
 * operation is made part by part; otherwise it goes to the file that knows that kind of type. */
#include "dag/legalize/legalize.h"

static const IrType *truths_like(Dag *dag, const IrType *type) {
  return value_with_element(dag, type, value_integer_type(dag, 1));
}

static void operate_on_parts(Dag *dag, const Operation *operation, Value results[2]) {
  const Value *operands = operation->operands;
  DagOp op = operation->op;
  const IrType *type = operands[0].type;
  unsigned result_count = dag_result_count(op);
  results[0] = value_new(dag, op == DAG_COMPARE ? truths_like(dag, type) : type, operands[0].count);
  if (result_count == 2)
    results[1] = value_new(dag, dag_op_has(op, DAG_OP_GIVES_TRUTH) ? truths_like(dag, type) : type, operands[0].count);
  for (uint32_t part = 0; part < operands[0].count; part++) {
    DagNode node = {.op = op, .type = dag_type(dag, operands[0].parts[part]), .detail = operation->detail};
    for (unsigned i = 0; i < operation->operand_count; i++) node.operands[i] = operands[i].parts[part];
    if (op == DAG_COMPARE) node.type = type_is_vector(node.type) ? type_mask_of(node.type) : TYPE_I8;
    DagValue made[2];
    dag_make_results(dag, node, made);
    for (unsigned i = 0; i < result_count; i++) results[i].parts[part] = made[i];
  }
}

/* Whether a packed vector is better taken apart at once, so that its spare lanes neither trap nor cost a call. */
static bool wants_unrolling(Dag *dag, const Operation *operation) {
  Value first = operation->operands[0];
  MachineType type = dag_type(dag, first.parts[0]);
  if (ir_is_truth(first.type->element)) return !dag_op_has(operation->op, DAG_OP_LOGIC);
  if (first.type->count % type_lanes(type) == 0) return false;
  int64_t divisor;
  if (dag_op_has(operation->op, DAG_OP_DIVISION))
    return !dag_match_splat(dag, operation->operands[1].parts[first.count - 1], &divisor) ||
           dag_result_count(operation->op) == 2;
  return dag_op_has(operation->op, DAG_OP_FLOAT) && dag_action(dag, operation->op, type) == DAG_EXPAND;
}

static void operate_on_vectors(Dag *dag, const Operation *operation, Value results[2]) {
  const IrType *type = operation->operands[0].type;
  if (!value_is_packed(dag, type) || wants_unrolling(dag, operation)) {
    value_unroll(dag, operation, results);
    return;
  }
  Operation matched = *operation;
  if (ir_is_truth(type->element)) {
    bool second_leads = dag_is_leaf(dag_op(dag, matched.operands[0].parts[0]));
    MachineType lanes = dag_type(dag, matched.operands[second_leads].parts[0]);
    matched.operands[!second_leads] =
        value_with_lane_type(dag, matched.operands[!second_leads], lanes, DAG_SIGN_EXTEND);
  }
  operate_on_parts(dag, &matched, results);
}

void value_operate(Dag *dag, const Operation *operation, Value results[2]) {
  const IrType *type = operation->operands[0].type;
  MachineType exact = value_exact_type(dag, type);
  if ((exact != TYPE_VOID && exact != TYPE_F128) || (ir_is_truth(type) && dag_op_has(operation->op, DAG_OP_LOGIC)))
    operate_on_parts(dag, operation, results);
  else if (type->kind == IR_TYPE_VECTOR)
    operate_on_vectors(dag, operation, results);
  else if (ir_is_float(type))
    results[0] = value_expand_float(dag, operation);
  else
    value_operate_on_integers(dag, operation, results);
}

static Value first_result(Dag *dag, Operation operation) {
  Value results[2];
  value_operate(dag, &operation, results);
  return results[0];
}

Value value_unary(Dag *dag, DagOp op, Value a) { return first_result(dag, (Operation){op, 0, 1, {a}}); }
Value value_binary(Dag *dag, DagOp op, Value a, Value b) { return first_result(dag, (Operation){op, 0, 2, {a, b}}); }

Value value_binary_constant(Dag *dag, DagOp op, Value a, int64_t b) {
  return value_binary(dag, op, a, value_integer(dag, a.type, b));
}

Value value_ternary(Dag *dag, DagOp op, Value a, Value b, Value c) {
  return first_result(dag, (Operation){op, 0, 3, {a, b, c}});
}

Value value_two_results(Dag *dag, DagOp op, Value a, Value b, Value *second) {
  Value results[2];
  value_operate(dag, &(Operation){op, 0, 2, {a, b}}, results);
  *second = results[1];
  return results[0];
}

Value value_compare(Dag *dag, IrPredicate predicate, Value a, Value b) {
  return first_result(dag, (Operation){DAG_COMPARE, predicate, 2, {a, b}});
}

Value value_compare_constant(Dag *dag, IrPredicate predicate, Value a, int64_t b) {
  return value_compare(dag, predicate, a, value_integer(dag, a.type, b));
}

Value value_select(Dag *dag, Value condition, Value if_true, Value if_false) {
  const IrType *type = if_true.type;
  bool by_lanes = condition.type->kind == IR_TYPE_VECTOR;
  if (by_lanes && !(value_is_packed(dag, type) && value_is_packed(dag, condition.type))) {
    Value *lanes = ARENA_ARRAY(dag->arena, Value, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
      Value truth = value_lane(dag, condition, i), chosen = value_lane(dag, if_true, i);
      lanes[i] = value_select(dag, truth, chosen, value_lane(dag, if_false, i));
    }
    return value_from_lanes(dag, type, lanes);
  }
  if (value_is_packed(dag, type)) {
    MachineType lanes = dag_type(dag, if_true.parts[0]);
    if_false = value_with_lane_type(dag, if_false, lanes, DAG_SIGN_EXTEND);
    if (by_lanes) condition = value_with_lane_type(dag, condition, type_mask_of(lanes), DAG_SIGN_EXTEND);
  }
  Value result = value_new(dag, type, if_true.count);
  for (uint32_t i = 0; i < result.count; i++)
    result.parts[i] = dag_select(dag, condition.parts[by_lanes ? i : 0], if_true.parts[i], if_false.parts[i]);
  return result;
}

/* ---- Casts ---- */

static Value convert_lanes(Dag *dag, DagOp conversion, Value vector, const IrType *type) {
  Value *lanes = ARENA_ARRAY(dag->arena, Value, type->count);
  for (uint32_t i = 0; i < type->count; i++) {
    Value lane = value_lane(dag, vector, i);
    lanes[i] = dag_op_has(conversion, DAG_OP_CONVERSION) ? value_convert_scalar(dag, conversion, lane, type->element)
                                                         : value_resize_integer(dag, lane, type->element, conversion);
  }
  return value_from_lanes(dag, type, lanes);
}

Value value_resize(Dag *dag, Value integer, const IrType *type, DagOp extension) {
  return value_resize_exactly(dag, integer, type, type->bits < integer.type->bits ? DAG_ANY_EXTEND : extension);
}

Value value_resize_exactly(Dag *dag, Value integer, const IrType *type, DagOp extension) {
  if (type->kind != IR_TYPE_VECTOR) return value_resize_integer(dag, integer, type, extension);
  if (type->bits == integer.type->bits) return (Value){type, integer.parts, integer.count};
  if (!value_is_packed(dag, type) || !value_is_packed(dag, integer.type))
    return convert_lanes(dag, extension, integer, type);
  if (ir_is_truth(type->element)) {
    int64_t top = integer.type->element->bits - 1;
    return value_compare_constant(dag, IR_SLT, value_binary_constant(dag, DAG_SHL, integer, top), 0);
  }
  bool is_mask = ir_is_truth(integer.type->element);
  Value resized =
      value_with_lane_type(dag, integer, value_shape(dag, type).type, is_mask ? DAG_SIGN_EXTEND : extension);
  resized.type = type;
  return is_mask && extension == DAG_ZERO_EXTEND ? value_binary_constant(dag, DAG_AND, resized, 1) : resized;
}

static DagOp extension_of(DagOp conversion) {
  return conversion == DAG_SIGNED_TO_FLOAT || conversion == DAG_FLOAT_TO_SIGNED ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND;
}

/* Between doubles and lanes of half their width. Each gives no parts if the target lacks the operation. */

static Value to_doubles(Dag *dag, Value value, const IrType *type) {
  Shape shape = value_shape(dag, type);
  Value source = value_in_short_parts(dag, value), result = value_new(dag, type, shape.count);
  for (uint32_t i = 0, per_source = type_is_long(shape.type) ? 1 : 2; i < result.count; i++) {
    DagNode node = {.op = DAG_TO_DOUBLES, .type = shape.type, .detail = i % per_source};
    node.a = source.parts[i / per_source];
    if (!dag_try(dag, node, &result.parts[i])) return (Value){0};
  }
  return result;
}

static Value from_doubles(Dag *dag, Value value, const IrType *type) {
  MachineType quartet = type_shortened(value_shape(dag, type).type);
  uint32_t per_quartet = type_is_long(dag_type(dag, value.parts[0])) ? 1 : 2;
  Value result = value_new(dag, type, (value.count - 1) / per_quartet + 1);
  for (uint32_t i = 0; i < result.count; i++) {
    DagValue made[2] = {0, dag_undef(dag, quartet)};
    for (uint32_t j = 0, part = i * per_quartet; j < per_quartet && part < value.count; j++, part++)
      if (!dag_try(dag, (DagNode){.op = DAG_FROM_DOUBLES, .type = quartet, .a = value.parts[part]}, &made[j]))
        return (Value){0};
    result.parts[i] = per_quartet == 1 ? made[0] : dag_shuffle(dag, made[0], made[1], (const uint8_t[]){0, 1, 4, 5});
  }
  return value_from_short_parts(dag, result);
}

/* Has no parts unless the conversion is between doubles and floats, or integers that a signed i32 can hold. */
static Value try_doubles(Dag *dag, DagOp conversion, Value value, const IrType *type) {
  bool widens = type->element->kind == IR_TYPE_DOUBLE;
  const IrType *doubles = widens ? type : value.type, *other = widens ? value.type : type;
  if (doubles->element->kind != IR_TYPE_DOUBLE || !value_is_packed(dag, doubles) || !value_is_packed(dag, other))
    return (Value){0};
  if (conversion == DAG_FLOAT_TO_FLOAT) return (widens ? to_doubles : from_doubles)(dag, value, type);
  if (other->element->bits + (extension_of(conversion) == DAG_ZERO_EXTEND) > 32 ||
      dag_action(dag, widens ? DAG_TO_DOUBLES : DAG_FROM_DOUBLES, widens ? TYPE_V2F64 : TYPE_V4I32) == DAG_EXPAND)
    return (Value){0};
  const IrType *words = value_with_element(dag, type, value_integer_type(dag, 32));
  if (widens) return to_doubles(dag, value_resize(dag, value, words, extension_of(conversion)), type);
  Value result = from_doubles(dag, value, words);
  return result.count ? value_resize_exactly(dag, result, type, extension_of(conversion)) : result;
}

Value value_convert(Dag *dag, DagOp conversion, Value value, const IrType *type) {
  if (type->kind != IR_TYPE_VECTOR) return value_convert_scalar(dag, conversion, value, type);
  Value direct = try_doubles(dag, conversion, value, type);
  if (direct.count) return direct;
  bool to_float = dag_converts_integer(conversion);
  const IrType *floats = to_float ? type : value.type, *integers = to_float ? value.type : type;
  if (conversion == DAG_FLOAT_TO_FLOAT || !value_is_packed(dag, floats) || integers->bits > floats->bits)
    return convert_lanes(dag, conversion, value, type);

  /* Convert at the width of the floats, where a narrower integer is a signed one. */
  MachineType float_type = value_shape(dag, floats).type, made = to_float ? float_type : type_mask_of(float_type);
  DagOp op = integers->bits == floats->bits ? conversion : to_float ? DAG_SIGNED_TO_FLOAT : DAG_FLOAT_TO_SIGNED;
  if (dag_action(dag, op, made) == DAG_EXPAND) return convert_lanes(dag, conversion, value, type);
  const IrType *matching = value_vector_type(dag, value_integer_type(dag, floats->element->bits), type->count);
  if (to_float) value = value_resize(dag, value, matching, extension_of(conversion));
  Value result = value_new(dag, to_float ? type : matching, value.count);
  for (uint32_t i = 0; i < result.count; i++) result.parts[i] = dag_unary(dag, op, made, value.parts[i]);
  return to_float ? result : value_resize_exactly(dag, result, type, extension_of(conversion));
}

/* Whether a type's parts are whole registers that hold its bits as memory would. */
static bool is_plain_vector(const Dag *dag, const IrType *type) {
  return value_is_packed(dag, type) && !ir_is_truth(type->element);
}

static Value reinterpret_parts(Dag *dag, Value value, const IrType *type) {
  Shape shape = value_shape(dag, type);
  Value result = value_new(dag, type, shape.count);
  for (uint32_t i = 0; i < result.count; i++) result.parts[i] = dag_bitcast(dag, shape.type, value.parts[i]);
  return result;
}

static Value through_memory(Dag *dag, Value value, const IrType *type) {
  DagValue address = value_temporary(dag, value.type);
  value_store(dag, address, value, value.type->alignment, 0);
  return value_load(dag, type, address, value.type->alignment, 0);
}

/* The lanes of this type are the parts of `integer`. */
static MachineType vector_of_parts(Dag *dag, const IrType *integer) {
  Shape shape = value_shape(dag, integer);
  return value_register_for(dag, shape.type, shape.count);
}

static Value to_bits(Dag *dag, Value value, const IrType *type) {
  Shape shape = value_shape(dag, type);
  if (value.type->kind != IR_TYPE_VECTOR) {
    MachineType from = dag_type(dag, value.parts[0]);
    if (type_is_integer(from)) return (Value){type, value.parts, value.count};
    if (shape.count == 1) return reinterpret_parts(dag, value, type);
    if (from != TYPE_F64) return through_memory(dag, value, type);
    Value halves = value_new(dag, type, 2);
    for (unsigned i = 0; i < 2; i++) halves.parts[i] = dag_half(dag, shape.type, value.parts[0], i);
    return halves;
  }
  if (is_plain_vector(dag, value.type)) {
    MachineType words = vector_of_parts(dag, type);
    Value result = value_new(dag, type, shape.count);
    for (uint32_t i = 0; i < shape.count; i++)
      result.parts[i] =
          dag_extract_lane(dag, dag_bitcast(dag, words, value.parts[i / type_lanes(words)]), i % type_lanes(words));
    return result;
  }
  if (value_is_packed(dag, value.type)) return value_mask_bits(dag, value, type);
  Value *lanes = ARENA_ARRAY(dag->arena, Value, value.type->count);
  for (uint32_t i = 0; i < value.type->count; i++) lanes[i] = value_as_integer(dag, value_lane(dag, value, i));
  return value_concatenate(dag, type, lanes, (uint32_t)value.type->count);
}

static Value from_bits(Dag *dag, Value integer, const IrType *type) {
  Shape shape = value_shape(dag, type);
  if (type->kind != IR_TYPE_VECTOR) {
    if (type_is_integer(shape.type)) return (Value){type, integer.parts, integer.count};
    if (integer.count == 1) return reinterpret_parts(dag, integer, type);
    if (shape.type != TYPE_F64) return through_memory(dag, integer, type);
    return value_single(dag, type, dag_join(dag, TYPE_F64, integer.parts[0], integer.parts[1]));
  }
  if (is_plain_vector(dag, type)) {
    MachineType words = vector_of_parts(dag, integer.type);
    Value result = value_new(dag, type, shape.count);
    for (uint32_t i = 0; i < shape.count; i++) result.parts[i] = dag_undef(dag, words);
    for (uint32_t i = 0; i < integer.count; i++) {
      DagValue *part = &result.parts[i / type_lanes(words)];
      *part = dag_insert_lane(dag, *part, integer.parts[i], i % type_lanes(words));
    }
    return reinterpret_parts(dag, result, type);
  }
  const IrType *lane_bits = value_integer_type(dag, type->element->bits);
  Value *lanes = ARENA_ARRAY(dag->arena, Value, type->count);
  for (uint32_t i = 0; i < type->count; i++)
    lanes[i] = from_bits(dag, value_extract_bits(dag, integer, i * lane_bits->bits, lane_bits), type->element);
  return value_from_lanes(dag, type, lanes);
}

Value value_bitcast(Dag *dag, Value value, const IrType *type) {
  if (value.type == type) return value;
  if (is_plain_vector(dag, value.type) && is_plain_vector(dag, type)) return reinterpret_parts(dag, value, type);
  if (type->kind == IR_TYPE_VECTOR && value.type->kind == IR_TYPE_VECTOR && type->count == value.type->count) {
    Value *lanes = ARENA_ARRAY(dag->arena, Value, type->count);
    for (uint32_t i = 0; i < type->count; i++) lanes[i] = value_bitcast(dag, value_lane(dag, value, i), type->element);
    return value_from_lanes(dag, type, lanes);
  }
  return from_bits(dag, to_bits(dag, value, value_integer_type(dag, type->bits)), type);
}

Value value_as_integer(Dag *dag, Value value) {
  const IrType *element = value_integer_type(dag, ir_scalar_type(value.type)->bits);
  return value_bitcast(dag, value, value_with_element(dag, value.type, element));
}

/* ---- The IR's own operations ---- */

Value value_cast(Dag *dag, IrOp op, Value value, const IrType *type) {
  switch (op) {
  case IR_SEXT: return value_resize(dag, value, type, DAG_SIGN_EXTEND);
  case IR_FPTRUNC:
  case IR_FPEXT: return value_convert(dag, DAG_FLOAT_TO_FLOAT, value, type);
  case IR_FPTOUI: return value_convert(dag, DAG_FLOAT_TO_UNSIGNED, value, type);
  case IR_FPTOSI: return value_convert(dag, DAG_FLOAT_TO_SIGNED, value, type);
  case IR_UITOFP: return value_convert(dag, DAG_UNSIGNED_TO_FLOAT, value, type);
  case IR_SITOFP: return value_convert(dag, DAG_SIGNED_TO_FLOAT, value, type);
  case IR_BITCAST: return value_bitcast(dag, value, type);
  default: return value_resize(dag, value, type, DAG_ZERO_EXTEND);
  }
}

DagOp value_arithmetic_op(IrOp op) {
  // clang-format off
  static const uint8_t ops[] = {
    [IR_ADD] = DAG_ADD, [IR_SUB] = DAG_SUB, [IR_MUL] = DAG_MUL, [IR_UDIV] = DAG_UDIV, [IR_SDIV] = DAG_SDIV,
    [IR_UREM] = DAG_UREM, [IR_SREM] = DAG_SREM, [IR_SHL] = DAG_SHL, [IR_LSHR] = DAG_LSHR, [IR_ASHR] = DAG_ASHR,
    [IR_AND] = DAG_AND, [IR_OR] = DAG_OR, [IR_XOR] = DAG_XOR,
    [IR_FADD] = DAG_FADD, [IR_FSUB] = DAG_FSUB, [IR_FMUL] = DAG_FMUL, [IR_FDIV] = DAG_FDIV,
  };
  // clang-format on
  return ops[op];
}

Value value_arithmetic(Dag *dag, IrOp op, Value a, Value b) {
  if (op == IR_FREM) return value_call_math(dag, "fmod", (Value[]){a, b}, 2, a.type);
  return value_binary(dag, value_arithmetic_op(op), a, b);
}
