#include "dag/vector_costs.h"

#include "dag/intrinsic/intrinsic.h"
#include "dag/legalize/value.h"

enum { DIVIDING_COST = 5, AWKWARD_COST = 5, CUSTOM_COST = 2 };

static bool has_type(const DagTarget *target, MachineType type) {
  return target->types & ~target->forbidden_types & BIT(type);
}

/* Long registers are of use if integers can be added in them. */
static bool has_long_vectors(const DagTarget *target) {
  return has_type(target, TYPE_V8I32) && target->actions[DAG_ADD][TYPE_V8I32] == DAG_LEGAL;
}

static DagOp operation_for(LaneOperation operation) {
  bool is_one = operation.has_one_count;
  switch (operation.op) {
  case IR_SHL: return is_one ? DAG_SHL_LANES : DAG_SHL;
  case IR_LSHR: return is_one ? DAG_LSHR_LANES : DAG_LSHR;
  case IR_ASHR: return is_one ? DAG_ASHR_LANES : DAG_ASHR;
  case IR_UDIV:
  case IR_UREM: return DAG_UMULH;
  case IR_SDIV:
  case IR_SREM: return DAG_SMULH;
  case IR_FNEG: return DAG_FNEG;
  case IR_FREM: return DAG_UNDEF;
  case IR_ICMP:
  case IR_FCMP: return DAG_COMPARE;
  case IR_SELECT: return DAG_SELECT_LANES;
  case IR_FPEXT:
  case IR_FPTRUNC: return DAG_TO_DOUBLES;
  /* A conversion to floats is there where the one back is. */
  case IR_SITOFP:
  case IR_FPTOSI: return DAG_FLOAT_TO_SIGNED;
  case IR_UITOFP:
  case IR_FPTOUI: return DAG_FLOAT_TO_UNSIGNED;
  case IR_CALL:
    if (operation.intrinsic == IR_INTRINSIC_MASKED_STORE) return DAG_MASKED_STORE;
    return operation.intrinsic == IR_INTRINSIC_FMULADD ? DAG_FMUL : dag_operation_of(operation.intrinsic);
  default: return ir_is_binary(operation.op) ? value_arithmetic_op(operation.op) : DAG_UNDEF;
  }
}

/* A target steps in for many operations only to choose among single instructions. Where it has real work to do, that is
 * for the narrowest and widest integers. */
static unsigned custom_cost(const DagTarget *target, DagOp op, MachineType lane) {
  bool is_plain =
      op == DAG_COMPARE || dag_op_has(op, DAG_OP_LANE_SHIFT | DAG_OP_CONVERSION) || op == DAG_FNEG || op == DAG_FABS;
  if (op == DAG_SELECT_LANES) return has_long_vectors(target) ? 1 : CUSTOM_COST;
  if (lane == TYPE_I64 && op == DAG_COMPARE) return has_long_vectors(target) ? 1 : AWKWARD_COST;
  if (lane == TYPE_I64 && op == DAG_ASHR_LANES) return AWKWARD_COST;
  if (is_plain) return op == DAG_FLOAT_TO_UNSIGNED ? AWKWARD_COST : 1;
  return op == DAG_ABS || dag_op_has(op, DAG_OP_EXTREME) ? CUSTOM_COST : AWKWARD_COST;
}

static unsigned cost_at(const DagTarget *target, DagOp op, MachineType type) {
  DagAction action = (DagAction)target->actions[op][type];
  if (action == DAG_LEGAL) return 1;
  if (action == DAG_CUSTOM) return custom_cost(target, op, type_lane(type));
  /* These expand to a comparison and a choice, or a little more. */
  bool is_choice = op == DAG_ABS || dag_op_has(op, DAG_OP_EXTREME) || op == DAG_UADD_SAT || op == DAG_USUB_SAT;
  unsigned comparing = is_choice ? cost_at(target, DAG_COMPARE, type) : 0;
  return comparing ? comparing + CUSTOM_COST : 0;
}

static unsigned cost_of(const void *tables, LaneOperation operation) {
  const DagTarget *target = tables;
  MachineType lane = !operation.is_float ? type_integer_of(operation.bits) : operation.bits == 32 ? TYPE_F32 : TYPE_F64;
  DagOp op = operation_for(operation);
  unsigned cost = op && has_type(target, type_vector_of(lane)) ? cost_at(target, op, type_vector_of(lane)) : 0;
  if (operation.intrinsic == IR_INTRINSIC_FMULADD) return 2 * cost;
  return cost && (op == DAG_UMULH || op == DAG_SMULH) ? cost + DIVIDING_COST : cost;
}

VectorTarget dag_describe_vectors(const DagTarget *target) {
  if (!has_type(target, TYPE_V4I32) || target->actions[DAG_ADD][TYPE_V4I32] != DAG_LEGAL) return (VectorTarget){0};
  return (VectorTarget){.register_bits = 8 * (has_long_vectors(target) ? LONG_VECTOR_BYTES : SHORT_VECTOR_BYTES),
                        .flushes_denormals = target->vectors_flush_denormals,
                        .interleaves = target->actions[DAG_LOAD_INTERLEAVED][TYPE_V4I32] == DAG_LEGAL,
                        .shuffles_bytes = target->shuffles_bytes,
                        .cost = cost_of,
                        .tables = target};
}
