/* Conversions between floats and the integers that the machine has no instruction for: unsigned ones, and lanes of 64
 * bits. */
#include "target/x64/lower.h"

/* Two to the power of `exponent`. */
static DagValue power_of_two(Dag *dag, MachineType type, unsigned exponent) {
  if (type_lane(type) == TYPE_F32) return dag_constant(dag, type, (int64_t)(127 + exponent) << 23);
  if (type_lane(type) == TYPE_F64) return dag_constant(dag, type, (int64_t)(1023 + exponent) << 52);
  unsigned biased = 16383 + exponent;
  return dag_wide_constant(dag, type, (uint8_t[16]){[7] = 0x80, [8] = (uint8_t)biased, [9] = (uint8_t)(biased >> 8)});
}

/* Scalars. */

static DagValue float_to_unsigned(Dag *dag, const DagNode *node) {
  DagValue as_signed = dag_unary(dag, DAG_FLOAT_TO_SIGNED, TYPE_I64, node->a);
  if (node->type == TYPE_I32) return dag_unary(dag, DAG_TRUNCATE, TYPE_I32, as_signed);
  /* What is too large converts to the top bit alone, which then lets the other bits in. */
  DagValue reduced = dag_binary(dag, DAG_FSUB, node->a, power_of_two(dag, dag_type(dag, node->a), 63));
  DagValue rest = dag_unary(dag, DAG_FLOAT_TO_SIGNED, TYPE_I64, reduced);
  DagValue is_large = dag_binary_constant(dag, DAG_ASHR, as_signed, 63);
  return dag_binary(dag, DAG_OR, as_signed, dag_binary(dag, DAG_AND, rest, is_large));
}

/* Put under the exponent of 2^52 or of 2^84, each half of the integer is a double that is too large by just that. */
static DagValue unsigned_to_double(Dag *dag, DagValue integer) {
  static const uint32_t exponents[4] = {(1023 + 52) << 20, (1023 + 84) << 20};
  static const uint32_t excesses[4] = {0, (1023 + 52) << 20, 0, (1023 + 84) << 20};
  DagValue vector = dag_unary(dag, DAG_SCALAR_TO_VECTOR, TYPE_V2I64, integer);
  vector = x64_binary(dag, X64_PUNPCKLDQ, TYPE_V2F64, vector,
                      dag_wide_constant(dag, TYPE_V4I32, (const uint8_t *)exponents));
  vector = dag_binary(dag, DAG_FSUB, vector, dag_wide_constant(dag, TYPE_V2F64, (const uint8_t *)excesses));
  DagValue high = dag_unary(dag, DAG_REINTERPRET, TYPE_F64, dag_shuffle(dag, vector, vector, (const uint8_t[]){1, 1}));
  return dag_binary(dag, DAG_FADD, dag_unary(dag, DAG_REINTERPRET, TYPE_F64, vector), high);
}

static DagValue unsigned_to_float(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagValue integer = dag_resize(dag, node->a, TYPE_I64, DAG_ZERO_EXTEND);
  if (dag_known_zeros(dag, integer) & BIT(63)) return dag_unary(dag, DAG_SIGNED_TO_FLOAT, type, integer);
  return type == TYPE_F64 ? unsigned_to_double(dag, integer) : 0;
}

/* Vectors. */

/* As for a scalar. */
static DagValue floats_to_unsigned(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagValue as_signed = dag_unary(dag, DAG_FLOAT_TO_SIGNED, type, node->a);
  DagValue reduced = dag_binary(dag, DAG_FSUB, node->a, power_of_two(dag, dag_type(dag, node->a), 31));
  DagValue rest = dag_unary(dag, DAG_FLOAT_TO_SIGNED, type, reduced);
  DagValue is_large = dag_binary_constant(dag, DAG_ASHR, as_signed, 31);
  return dag_binary(dag, DAG_OR, as_signed, dag_binary(dag, DAG_AND, rest, is_large));
}

/* Each half converts exactly, so only their sum rounds. */
static DagValue unsigned_to_floats(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  if (x64_lanes_fit(dag, node->a, 31, false)) return x64_unary(dag, X64_CVTDQ2PS, type, node->a, 0);
  DagValue low = x64_unary(dag, X64_CVTDQ2PS, type, dag_binary_constant(dag, DAG_AND, node->a, 0xffff), 0);
  DagValue high = x64_unary(dag, X64_CVTDQ2PS, type, dag_binary_constant(dag, DAG_LSHR, node->a, 16), 0);
  return dag_binary(dag, DAG_FADD, dag_binary(dag, DAG_FMUL, high, power_of_two(dag, type, 16)), low);
}

/* As for a scalar. Flipping its sign bit makes a signed upper half unsigned, and too large by 2^63 more. */
static DagValue integers_to_doubles(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  const int64_t low_exponent = (int64_t)(1023 + 52) << 52, high_exponent = (int64_t)(1023 + 84) << 52;
  bool is_small = x64_lanes_fit(dag, node->a, 52, false);
  DagValue low = is_small ? node->a : dag_binary_constant(dag, DAG_AND, node->a, UINT32_MAX);
  low = dag_bitcast(dag, type, dag_binary_constant(dag, DAG_OR, low, low_exponent));
  if (is_small) return dag_binary_constant(dag, DAG_FSUB, low, low_exponent);
  int64_t bias = high_exponent | (node->op == DAG_SIGNED_TO_FLOAT ? (int64_t)BIT(31) : 0);
  DagValue high = dag_binary_constant(dag, DAG_XOR, dag_binary_constant(dag, DAG_LSHR, node->a, 32), bias);
  high = dag_binary_constant(dag, DAG_FSUB, dag_bitcast(dag, type, high), bias | (int64_t)BIT(52 - 32));
  return dag_binary(dag, DAG_FADD, high, low);
}

static DagValue to_doubles(Dag *dag, const DagNode *node) {
  enum { HIGH_PAIR = 0xee };
  MachineType from = dag_type(dag, node->a);
  DagValue half = node->detail ? x64_unary(dag, X64_PSHUFD, from, node->a, HIGH_PAIR) : node->a;
  return x64_unary(dag, from == TYPE_V4F32 ? X64_CVTPS2PD : X64_CVTDQ2PD, (MachineType)node->type, half, 0);
}

DagValue x64_lower_conversion(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  if (!type_is_vector(type))
    return (node->op == DAG_FLOAT_TO_UNSIGNED ? float_to_unsigned : unsigned_to_float)(dag, node);
  switch (node->op) {
  case DAG_FLOAT_TO_SIGNED: return x64_unary(dag, X64_CVTTPS2DQ, type, node->a, 0);
  case DAG_FLOAT_TO_UNSIGNED: return floats_to_unsigned(dag, node);
  case DAG_TO_DOUBLES: return to_doubles(dag, node);
  case DAG_FROM_DOUBLES: return x64_unary(dag, type == TYPE_V4F32 ? X64_CVTPD2PS : X64_CVTTPD2DQ, type, node->a, 0);
  default:
    if (type_lane(type) == TYPE_F64) return integers_to_doubles(dag, node);
    return node->op == DAG_SIGNED_TO_FLOAT ? x64_unary(dag, X64_CVTDQ2PS, type, node->a, 0)
                                           : unsigned_to_floats(dag, node);
  }
}
