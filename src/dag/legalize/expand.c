/* Expand: what becomes of a node that the target lacks. Arithmetic is handed to the formulas on values; what is
 * here is the rest, which moves bits about. */
#include "dag/legalize/legalize.h"

/* Writes a value to a slot of its own, and returns the address. */
static DagValue spill(Dag *dag, DagValue value) {
  unsigned size = type_size(dag_type(dag, value));
  DagValue address = dag_slot(dag, dag_add_slot(dag, size, MIN(size, dag->target->stack_alignment)), 0);
  if (dag_op(dag, value) != DAG_UNDEF) dag_store(dag, address, value, 0);
  return address;
}

/* Replaces bytes of a value, by way of memory. */
static DagValue overwrite(Dag *dag, DagValue whole, unsigned offset, DagValue piece) {
  DagValue address = spill(dag, whole);
  dag_store(dag, dag_offset(dag, address, offset), piece, 0);
  return dag_load(dag, dag_type(dag, whole), address, 0);
}

static DagValue from_lanes(Dag *dag, MachineType type, const DagValue *lanes) {
  DagValue vector = dag_undef(dag, type);
  if (dag_action(dag, DAG_INSERT_LANE, type) != DAG_EXPAND) {
    for (unsigned i = 0; i < type_lanes(type); i++) vector = dag_insert_lane(dag, vector, lanes[i], i);
    return vector;
  }
  DagValue address = spill(dag, vector);
  for (unsigned i = 0; i < type_lanes(type); i++)
    dag_store(dag, dag_offset(dag, address, (int64_t)i * type_size(type_lane(type))), lanes[i], 0);
  return dag_load(dag, type, address, 0);
}

static DagValue lane_of(Dag *dag, const DagNode *node, unsigned i) {
  MachineType lane = type_lane(node->type);
  unsigned count = type_lanes(node->type);
  switch (node->op) {
  case DAG_SPLAT: return node->a;
  case DAG_SHUFFLE: {
    unsigned source = dag->pool.items[node->c].bytes[i];
    return source >= 2 * count ? dag_undef(dag, lane)
                               : dag_extract_lane(dag, node->operands[source / count], source % count);
  }
  case DAG_ZERO_EXTEND_HALF:
  case DAG_SIGN_EXTEND_HALF:
    return dag_resize(dag, dag_extract_lane(dag, node->a, node->detail * count + i), lane,
                      node->op == DAG_ZERO_EXTEND_HALF ? DAG_ZERO_EXTEND : DAG_SIGN_EXTEND);
  case DAG_NARROW:
    return dag_unary(dag, DAG_TRUNCATE, lane, dag_extract_lane(dag, node->operands[2 * i / count], i % (count / 2)));
  default: { /* A conversion. */
    Value scalar = value_of_node(dag, dag_extract_lane(dag, node->a, i));
    return value_convert_scalar(dag, node->op, scalar, value_ir_type(dag, lane)).parts[0];
  }
  }
}

static DagValue lane_by_lane(Dag *dag, const DagNode *node) {
  DagValue lanes[MOST_LANES];
  for (unsigned i = 0; i < type_lanes(node->type); i++) lanes[i] = lane_of(dag, node, i);
  return from_lanes(dag, node->type, lanes);
}

static DagValue expand_splat(Dag *dag, const DagNode *node) {
  if (dag_action(dag, DAG_SHUFFLE, node->type) == DAG_EXPAND) return lane_by_lane(dag, node);
  DagValue first = dag_unary(dag, DAG_SCALAR_TO_VECTOR, node->type, node->a);
  return dag_shuffle(dag, first, first, (const uint8_t[MOST_LANES]){0});
}

static DagValue expand_select_lanes(Dag *dag, DagValue mask, DagValue if_true, DagValue if_false) {
  MachineType bits = dag_type(dag, mask);
  DagValue chosen = dag_binary(dag, DAG_AND, mask, dag_bitcast(dag, bits, if_true));
  DagValue inverse = dag_binary_constant(dag, DAG_XOR, mask, -1);
  DagValue others = dag_binary(dag, DAG_AND, inverse, dag_bitcast(dag, bits, if_false));
  return dag_bitcast(dag, dag_type(dag, if_true), dag_binary(dag, DAG_OR, chosen, others));
}

static DagValue expand_select(Dag *dag, const DagNode *node) {
  dag_end_if(dag, dag_begin_if(dag, node->a));
  DagValue phi = dag_phi(dag, node->type);
  dag_fill_phi(dag, phi, (DagValue[]){node->c, node->b}, 2);
  return phi;
}

static DagValue expand_sign_bits(Dag *dag, DagValue vector) {
  MachineType type = type_mask_of(dag_type(dag, vector));
  DagValue bits = dag_constant(dag, TYPE_I32, 0);
  vector = dag_bitcast(dag, type, vector);
  for (unsigned i = 0; i < type_lanes(type); i++) {
    DagValue sign =
        dag_binary_constant(dag, DAG_LSHR, dag_extract_lane(dag, vector, i), type_bits(type_lane(type)) - 1);
    sign = dag_binary_constant(dag, DAG_SHL, dag_resize(dag, sign, TYPE_I32, DAG_ZERO_EXTEND), i);
    bits = dag_binary(dag, DAG_OR, bits, sign);
  }
  return bits;
}

static void expand_pair(Dag *dag, const DagNode *node, DagValue results[2]) {
  DagValue words[4], low[2];
  memcpy(words, dag->lists.items + node->a, sizeof words);
  bool adds = node->op == DAG_ADD_PAIR;
  DagOp op = adds ? DAG_ADD : DAG_SUB;
  DagNode first = {
      .op = adds ? DAG_UADD_OVERFLOW : DAG_USUB_OVERFLOW, .type = node->type, .a = words[0], .b = words[2]};
  dag_make_results(dag, first, low);
  DagValue carry = dag_resize(dag, low[1], node->type, DAG_ZERO_EXTEND);
  results[0] = low[0];
  results[1] = dag_binary(dag, op, dag_binary(dag, op, words[1], words[3]), carry);
}

static void expand_arithmetic(Dag *dag, const DagNode *node, DagValue results[]) {
  const DagValue *operands;
  Operation operation = {node->op, node->detail, dag_operands(dag, node, &operands), {{0}}};
  for (unsigned i = 0; i < operation.operand_count; i++) operation.operands[i] = value_of_node(dag, operands[i]);
  if (dag_op_has(node->op, DAG_OP_LANE_SHIFT)) {
    const IrType *type = operation.operands[0].type;
    operation.op = dag_plain_shift(node->op);
    operation.operands[1] =
        value_splat(dag, type, value_resize(dag, operation.operands[1], type->element, DAG_ZERO_EXTEND));
    results[0] = value_binary(dag, operation.op, operation.operands[0], operation.operands[1]).parts[0];
    return;
  }
  Value made[2];
  if (ir_is_float(ir_scalar_type(operation.operands[0].type)))
    made[0] = value_expand_float(dag, &operation);
  else
    value_expand(dag, &operation, made);
  for (unsigned i = 0; i < dag_result_count(node->op); i++) {
    if (type_is_vector(node->type)) made[i] = value_with_lane_type(dag, made[i], node->type, DAG_SIGN_EXTEND);
    results[i] = made[i].parts[0];
  }
}

static DagValue expand_movement(Dag *dag, const DagNode *node) {
  MachineType type = node->type;
  DagValue result;
  switch (node->op) {
  case DAG_BITCAST: return dag_load(dag, type, spill(dag, node->a), 0);
  case DAG_HALF:
  case DAG_EXTRACT_LANE:
    return dag_load(dag, type, dag_offset(dag, spill(dag, node->a), (int64_t)node->detail * type_size(type)), 0);
  case DAG_JOIN: return overwrite(dag, overwrite(dag, dag_undef(dag, type), 0, node->a), type_size(type) / 2, node->b);
  case DAG_SCALAR_TO_VECTOR: {
    DagNode insertion = {.op = DAG_INSERT_LANE, .type = type, .a = dag_undef(dag, type), .b = node->a};
    return dag_try(dag, insertion, &result) ? result : overwrite(dag, insertion.a, 0, node->a);
  }
  case DAG_INSERT_LANE: return overwrite(dag, node->a, node->detail * type_size(type_lane(type)), node->b);
  case DAG_SPLAT: return expand_splat(dag, node);
  case DAG_SELECT: return expand_select(dag, node);
  case DAG_SELECT_LANES: return expand_select_lanes(dag, node->a, node->b, node->c);
  case DAG_SIGN_BITS: return expand_sign_bits(dag, node->a);
  case DAG_SHUFFLE:
  case DAG_ZERO_EXTEND_HALF:
  case DAG_SIGN_EXTEND_HALF:
  case DAG_NARROW: return lane_by_lane(dag, node);
  case DAG_FENCE: dag_call_library(dag, "__sync_synchronize", NULL, 0, NULL, NULL, 0); return 0;
  case DAG_PREFETCH: return 0;
  default:
    dag_reject(dag, "this target has no %s operation on %s", dag_op_name(dag, node->op), machine_types[type].name);
  }
}

void dag_expand(Dag *dag, const DagNode *node, DagValue results[]) {
  DagOp op = node->op;
  if (op == DAG_ADD_PAIR || op == DAG_SUB_PAIR) {
    expand_pair(dag, node, results);
  } else if (dag_op_has(op, DAG_OP_CONVERSION)) {
    if (type_is_vector(node->type)) {
      results[0] = lane_by_lane(dag, node);
      return;
    }
    results[0] = value_expand_conversion(dag, op, value_of_node(dag, node->a), value_ir_type(dag, node->type)).parts[0];
  } else if (dag_op_has(op, DAG_OP_INTEGER | DAG_OP_FLOAT) || op == DAG_COMPARE) {
    expand_arithmetic(dag, node, results);
  } else {
    results[0] = expand_movement(dag, node);
  }
}
