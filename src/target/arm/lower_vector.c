/* Which vector operations NEON has, and how the others that it helps with are made.
 * As with LLVM, arithmetic on <4 x float> is NEON's, which flushes denormals to zero. */
#include "dag/node/make.h"
#include "target/arm/arm.h"
#include "target/arm/instructions.h"

enum {
  SMALL_LANES = 1 << TYPE_V16I8 | 1 << TYPE_V8I16 | 1 << TYPE_V4I32,
  WIDE_LANES = 1 << TYPE_V8I16 | 1 << TYPE_V4I32 | 1 << TYPE_V2I64,
  INTEGER_VECTORS = SMALL_LANES | WIDE_LANES,
  VECTORS = INTEGER_VECTORS | 1 << TYPE_V4F32 | 1 << TYPE_V2F64,
};

static DagValue own_node(Dag *dag, unsigned op, MachineType type, DagValue a, DagValue b, unsigned detail) {
  return dag_make(dag, (DagNode){.op = op, .type = type, .detail = (uint8_t)detail, .a = a, .b = b});
}

/* The first of the two results of ARM_NODE_VUZP, ARM_NODE_VZIP or ARM_NODE_VTRN. The shuffle that wants the other may
 * have come just before. */
static DagValue interleave(Dag *dag, ArmNode op, MachineType type, DagValue a, DagValue b) {
  enum { SEARCHED_NODES = 16 };
  DagValue made = dag_append(dag, (DagNode){.op = op, .type = type, .a = a, .b = b}, &type, 1);
  for (DagValue earlier = made - 1; earlier > a && made - earlier < SEARCHED_NODES; earlier--)
    if (!memcmp(dag_node(dag, earlier), dag_node(dag, made), sizeof(DagNode)) &&
        dag->info[earlier].block == dag->info[made].block)
      return earlier;
  return made;
}

void arm_multiply_vectors(Dag *dag, bool is_signed, DagValue a, DagValue b, DagValue halves[2]) {
  MachineType type = dag_type(dag, a);
  unsigned op = is_signed ? NEON_NODE_SIGNED_PRODUCT : NEON_NODE_UNSIGNED_PRODUCT;
  DagValue low_lanes = own_node(dag, op, type + 1, a, b, 0), high_lanes = own_node(dag, op, type + 1, a, b, 3);
  halves[0] = interleave(dag, ARM_NODE_VUZP, type, low_lanes, high_lanes);
  halves[1] = halves[0] + 1;
}

/* Whether lane i of a shuffle is `first + i / group * step + i % group * jump`, wherever it matters. */
static bool follows(const uint8_t *lanes, unsigned count, unsigned first, unsigned step, unsigned group,
                    unsigned jump) {
  for (unsigned i = 0; i < count; i++)
    if (lanes[i] != DAG_ANY_LANE && lanes[i] != first + i / group * step + i % group * jump) return false;
  return true;
}

/* The lanes that come from one source, with zeros for the others; or 0 if none does. */
static DagValue look_up_lanes(Dag *dag, MachineType type, DagValue source, const uint8_t *lanes, unsigned first) {
  unsigned count = type_lanes(type), size = 16 / count;
  uint8_t indices[16];
  bool is_used = false;
  for (unsigned i = 0; i < 16; i++) {
    unsigned lane = lanes[i / size] - first;
    indices[i] = (uint8_t)(lane < count ? lane * size + i % size : DAG_ANY_LANE);
    is_used |= lane < count;
  }
  return is_used ? own_node(dag, ARM_NODE_VTBL, TYPE_V16I8, source, dag_wide_constant(dag, TYPE_V16I8, indices), 0) : 0;
}

/* Which of the four halves of the sources a half of the result is, or -1. */
static int match_half(const uint8_t *lanes, unsigned half_count) {
  for (unsigned half = 0; half < 4; half++)
    if (follows(lanes, half_count, half * half_count, 1, 1, 0)) return (int)half;
  return -1;
}

/* One instruction, or 0. */
static DagValue permute(Dag *dag, MachineType type, DagValue a, DagValue b, const uint8_t *lanes) {
  unsigned count = type_lanes(type), size = 16 / count;
  for (unsigned first = 0; first < count; first++) {
    if (follows(lanes, count, first, 1, 1, 0)) return own_node(dag, ARM_NODE_VEXT, type, a, b, first * size);
    if (count > 2 && follows(lanes, count, first, 0, 1, 0)) return own_node(dag, ARM_NODE_VDUP, type, a, 0, first);
  }
  for (unsigned group = 2; group < count; group *= 2)
    if (follows(lanes, count, group - 1, group, group, -1U))
      return own_node(dag, ARM_NODE_VREV, type, a, 0, lowest_bit((uint64_t)group * size));
  for (unsigned result = 0; count > 2 && result < 2; result++) {
    if (follows(lanes, count, result, 2, 1, 0)) return interleave(dag, ARM_NODE_VUZP, type, a, b) + result;
    if (follows(lanes, count, result * count / 2, 1, 2, count))
      return interleave(dag, ARM_NODE_VZIP, type, a, b) + result;
    if (follows(lanes, count, result, 2, 2, count)) return interleave(dag, ARM_NODE_VTRN, type, a, b) + result;
  }
  return 0;
}

static DagValue lower_shuffle(Dag *dag, const DagNode *node) {
  MachineType type = node->type;
  unsigned count = type_lanes(type);
  uint8_t lanes[16], exchanged[16];
  memcpy(lanes, dag->pool.items[node->c].bytes, sizeof lanes);
  for (unsigned i = 0; i < sizeof lanes; i++) exchanged[i] = lanes[i] == DAG_ANY_LANE ? DAG_ANY_LANE : lanes[i] ^ count;
  if (follows(lanes, count, count / 2, 1, 1, 0) && dag_op(dag, node->b) == DAG_UNDEF)
    return dag_append(dag, *node, NULL, 0); /* It stays as it is, for what can read a high half. */
  DagValue permuted = permute(dag, type, node->a, node->b, lanes);
  if (!permuted) permuted = permute(dag, type, node->b, node->a, exchanged);
  if (permuted) return permuted;
  int low = match_half(lanes, count / 2), high = match_half(lanes + count / 2, count / 2);
  if (low >= 0 && high >= 0)
    return own_node(dag, ARM_NODE_HALVES, type, node->operands[low / 2], node->operands[high / 2],
                    (unsigned)(low % 2 | high % 2 << 1));
  DagValue from_a = look_up_lanes(dag, type, node->a, lanes, 0),
           from_b = look_up_lanes(dag, type, node->b, lanes, count);
  if (!from_a && !from_b) return dag_undef(dag, type);
  return dag_bitcast(dag, type, from_a && from_b ? dag_binary(dag, DAG_OR, from_a, from_b) : from_a | from_b);
}

static DagValue complement(Dag *dag, DagValue value) { return dag_binary_constant(dag, DAG_XOR, value, -1); }

/* NEON tests for equal, greater, and greater or equal; for floats, all three are false when unordered. */
static DagValue lower_compare(Dag *dag, const DagNode *node) {
  IrPredicate predicate = node->detail;
  unsigned relations = ir_relations(predicate);
  if (relations & IR_UNORDERED_FLOATS || predicate == IR_NE)
    return complement(dag, dag_compare(dag, ir_negate_predicate(predicate), node->a, node->b));
  if (relations & IR_LESS && relations & IR_GREATER) {
    DagValue less = dag_compare(dag, IR_FOLT, node->a, node->b);
    return dag_binary(dag, DAG_OR, less, dag_compare(dag, ir_rest_of_predicate(predicate, IR_FOLT), node->a, node->b));
  }
  DagNode swapped = {
      .op = DAG_COMPARE, .type = node->type, .detail = ir_swap_predicate(predicate), .a = node->b, .b = node->a};
  return dag_append(dag, relations & IR_LESS ? swapped : *node, NULL, 0);
}

static DagValue lower_shift(Dag *dag, const DagNode *node) {
  DagOp op = node->op;
  DagValue counts = node->b;
  if (dag_op_has(op, DAG_OP_LANE_SHIFT)) {
    if (dag_op(dag, counts) == DAG_CONSTANT) return dag_append(dag, *node, NULL, 0);
    op = dag_plain_shift(op);
    counts = dag_unary(dag, DAG_SPLAT, TYPE_V16I8, dag_resize(dag, counts, TYPE_I8, DAG_ANY_EXTEND));
  }
  if (op != DAG_SHL) counts = dag_binary(dag, DAG_SUB, dag_constant(dag, dag_type(dag, counts), 0), counts);
  return own_node(dag, op == DAG_ASHR ? ARM_NODE_VSHL_SIGNED : ARM_NODE_VSHL_UNSIGNED, node->type, node->a, counts, 0);
}

static DagValue lower_population_count(Dag *dag, const DagNode *node) {
  DagValue counts = dag_unary(dag, DAG_CTPOP, TYPE_V16I8, dag_bitcast(dag, TYPE_V16I8, node->a));
  for (MachineType type = TYPE_V8I16; type <= node->type; type++)
    counts = own_node(dag, ARM_NODE_VPADDL, type, counts, 0, 0);
  return counts;
}

bool arm_lower_vector(Dag *dag, const DagNode *node, DagValue results[]) {
  switch (node->op) {
  case DAG_SHUFFLE: results[0] = lower_shuffle(dag, node); return true;
  case DAG_COMPARE: results[0] = lower_compare(dag, node); return true;
  case DAG_SHL:
  case DAG_LSHR:
  case DAG_ASHR:
  case DAG_SHL_LANES:
  case DAG_LSHR_LANES:
  case DAG_ASHR_LANES: results[0] = lower_shift(dag, node); return true;
  case DAG_CTPOP: results[0] = lower_population_count(dag, node); return true;
  case DAG_BSWAP:
    results[0] =
        dag_bitcast(dag, node->type, own_node(dag, ARM_NODE_VREV, TYPE_V16I8, node->a, 0, node->type - TYPE_V16I8));
    return true;
  case DAG_MUL:
    results[0] = neon_lower_product(dag, node, true);
    if (!results[0] && node->type != TYPE_V2I64) results[0] = dag_append(dag, *node, NULL, 0);
    return results[0];
  case DAG_SUM_DISTANCES:
    results[0] = neon_lower_distances(dag, node, arm_intrinsics, ARM_VABD_UNSIGNED, ARM_VPADDL_UNSIGNED);
    return true;
  case DAG_NARROW: results[0] = interleave(dag, ARM_NODE_VUZP, node->type, node->a, node->b); return true;
  default: return false;
  }
}

void arm_configure_vectors(DagTarget *target) {
  target->types |= VECTORS;
  FOR_EACH_BIT (type, VECTORS) target->banks[type] = 2;
  ARM_SET_ACTIONS(target, DAG_LEGAL, VECTORS, DAG_SELECT, DAG_SELECT_LANES, DAG_HALF, DAG_JOIN);
  ARM_SET_ACTIONS(target, DAG_LEGAL, VECTORS & ~BIT(TYPE_V2I64), DAG_SPLAT, DAG_SCALAR_TO_VECTOR, DAG_EXTRACT_LANE,
                  DAG_INSERT_LANE);
  ARM_SET_ACTIONS(target, DAG_CUSTOM, VECTORS, DAG_SHUFFLE);

  ARM_SET_ACTIONS(target, DAG_LEGAL, INTEGER_VECTORS, DAG_ADD, DAG_SUB, DAG_AND, DAG_OR, DAG_XOR, DAG_UADD_SAT,
                  DAG_SADD_SAT, DAG_USUB_SAT, DAG_SSUB_SAT);
  ARM_SET_ACTIONS(target, DAG_CUSTOM, INTEGER_VECTORS, DAG_SHL, DAG_LSHR, DAG_ASHR, DAG_SHL_LANES, DAG_LSHR_LANES,
                  DAG_ASHR_LANES);
  ARM_SET_ACTIONS(target, DAG_LEGAL, SMALL_LANES, DAG_MUL, DAG_UMIN, DAG_UMAX, DAG_SMIN, DAG_SMAX, DAG_ABS, DAG_CTLZ);
  ARM_SET_ACTIONS(target, DAG_CUSTOM, SMALL_LANES, DAG_COMPARE, DAG_NARROW, DAG_UMULH, DAG_SMULH, DAG_UMUL_WIDE,
                  DAG_SMUL_WIDE, DAG_UMUL_OVERFLOW, DAG_SMUL_OVERFLOW);
  ARM_SET_ACTIONS(target, DAG_LEGAL, WIDE_LANES, DAG_ZERO_EXTEND_HALF, DAG_SIGN_EXTEND_HALF);
  ARM_SET_ACTIONS(target, DAG_CUSTOM, WIDE_LANES, DAG_CTPOP, DAG_BSWAP, DAG_MUL);
  ARM_SET_ACTIONS(target, DAG_LEGAL, SMALL_LANES | BIT(TYPE_V4F32), DAG_LOAD_INTERLEAVED, DAG_STORE_INTERLEAVED);
  ARM_SET_ACTIONS(target, DAG_LEGAL, BIT(TYPE_V16I8), DAG_CTPOP);
  ARM_SET_ACTIONS(target, DAG_CUSTOM, BIT(TYPE_V4I32) | BIT(TYPE_V2I64), DAG_SUM_DISTANCES);

  target->vectors_flush_denormals = true;
  ARM_SET_ACTIONS(target, DAG_LEGAL, BIT(TYPE_V4F32), DAG_FADD, DAG_FSUB, DAG_FMUL, DAG_FNEG, DAG_FABS,
                  DAG_SIGNED_TO_FLOAT, DAG_UNSIGNED_TO_FLOAT);
  ARM_SET_ACTIONS(target, DAG_CUSTOM, BIT(TYPE_V4F32), DAG_COMPARE);
  ARM_SET_ACTIONS(target, DAG_LEGAL, BIT(TYPE_V4I32), DAG_FLOAT_TO_SIGNED, DAG_FLOAT_TO_UNSIGNED);
}
