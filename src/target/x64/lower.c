/* Custom lowering: which file takes each node, and the scalar operations that x86-64 nearly has. */
#include "target/x64/lower.h"

/* The size of an array's elements is often one lea and a scale, which the address then takes. */
static DagValue lower_multiply(Dag *dag, const DagNode *node) {
  int64_t factor;
  if (!dag_match_constant(dag, node->b, &factor) || factor <= 0) return x64_keep(dag, node);
  unsigned shift = lowest_bit((uint64_t)factor);
  int64_t odd = factor >> shift;
  if (!shift || shift > 3 || (odd != 3 && odd != 5 && odd != 9)) return x64_keep(dag, node);
  return dag_binary_constant(dag, DAG_SHL, dag_binary_constant(dag, DAG_MUL, node->a, odd), shift);
}

DagValue x64_with_carry(Dag *dag, DagOp checked, DagValue a, DagValue b, DagValue carry) {
  DagNode node = {.op = X64_NODE_WITH_CARRY, .type = dag_type(dag, a), .operands = {a, b, carry}};
  node.detail = checked == DAG_USUB_OVERFLOW;
  DagValue result = dag_append(dag, node, (MachineType[]){TYPE_I8}, 1);
  dag_assume_extended(dag, result + 1, 1, DAG_ZERO_EXTEND);
  return result;
}

/* A word of a long sum comes as two steps, a + b and then the carry, of which at most one overflows. The second becomes
 * the whole, and overflows if the whole does and the first did not. */
static void lower_overflow(Dag *dag, const DagNode *node, DagValue results[]) {
  DagNode first = *dag_node(dag, node->a), carry = *dag_node(dag, node->b);
  bool is_second = first.op == node->op && carry.op == DAG_ZERO_EXTEND && dag_type(dag, carry.a) == TYPE_I8 &&
                   dag_known_zeros(dag, carry.a) == UINT8_MAX - 1;
  if (!is_second) {
    results[0] = dag_append(dag, *node, (MachineType[]){TYPE_I8}, 1);
    results[1] = results[0] + 1;
    return;
  }
  results[0] = x64_with_carry(dag, (DagOp)node->op, first.a, first.b, carry.a);
  results[1] = dag_binary(dag, DAG_XOR, results[0] + 1, node->a + 1);
}

/* So when the two overflows are put together again, that is the carry of the whole. */
static DagValue lower_disjunction(Dag *dag, const DagNode *node) {
  for (unsigned i = 0; i < 2; i++) {
    const DagNode *second = dag_node(dag, node->operands[i]);
    if (second->op != DAG_XOR || second->b != node->operands[!i] || dag_op(dag, second->a) != DAG_RESULT ||
        dag_op(dag, second->b) != DAG_RESULT)
      continue;
    const DagNode *whole = dag_node(dag, second->a - 1), *first = dag_node(dag, second->b - 1);
    if (whole->op == X64_NODE_WITH_CARRY && first->op == (whole->detail ? DAG_USUB_OVERFLOW : DAG_UADD_OVERFLOW) &&
        whole->a == first->a && whole->b == first->b)
      return second->a;
  }
  return x64_keep(dag, node);
}

/* Adding the number just below a half carries exactly those that round away from zero. */
static DagValue lower_round(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagValue nearly_half = dag_constant(dag, type, type_lane(type) == TYPE_F32 ? 0x3effffff : 0x3fdfffffffffffff);
  DagValue step = dag_binary(dag, DAG_COPYSIGN, nearly_half, node->a);
  return dag_unary(dag, DAG_FTRUNC, type, dag_binary(dag, DAG_FADD, node->a, step));
}

static DagValue lower_high_product(Dag *dag, const DagNode *node) {
  DagOp extension = node->op == DAG_UMULH ? DAG_ZERO_EXTEND : DAG_SIGN_EXTEND;
  DagValue a = dag_resize(dag, node->a, TYPE_I64, extension), b = dag_resize(dag, node->b, TYPE_I64, extension);
  return dag_unary(dag, DAG_TRUNCATE, TYPE_I32, dag_binary_constant(dag, DAG_LSHR, dag_binary(dag, DAG_MUL, a, b), 32));
}

static bool is_number(const Dag *dag, DagValue value) {
  bool is_single = type_lane(dag_type(dag, value)) == TYPE_F32;
  int64_t bits;
  return (dag_match_constant(dag, value, &bits) || x64_match_uniform(dag, value, &bits)) &&
         (is_single ? (bits & INT32_MAX) <= 0x7f800000 : (bits & INT64_MAX) <= 0x7ff0000000000000);
}

/* minss and its kin give their second operand if either is a NaN, which is right unless that one is. */
static DagValue lower_float_extreme(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  X64Opcode extreme = x64_by_precision(node->op == DAG_FMINNUM ? X64_MINPS : X64_MAXPS, type);
  for (unsigned i = 0; i < 2; i++)
    if (is_number(dag, node->operands[i])) return x64_binary(dag, extreme, type, node->operands[!i], node->operands[i]);
  DagValue is_nan = x64_binary_immediate(dag, x64_by_precision(X64_CMPPS, type), type, node->a, node->a, 3);
  return x64_choose_lanes(dag, type, is_nan, node->b, x64_binary(dag, extreme, type, node->b, node->a));
}

static bool has_atomic_instruction(IrUpdate update) {
  return update == IR_UPDATE_XCHG || update == IR_UPDATE_ADD || update == IR_UPDATE_SUB || update == IR_UPDATE_AND ||
         update == IR_UPDATE_OR || update == IR_UPDATE_XOR;
}

/* With AVX an aligned vector moves at once. That matters to a load, since cmpxchg16b writes even when it fails. */
static bool lower_pair_access(Dag *dag, const DagNode *node, DagValue results[]) {
  if (!(node->detail & DAG_ORDERING_MASK)) return false;
  bool loads = node->op == DAG_LOAD_PAIR;
  if (!x64_has(dag, FEATURE_AVX) || dag_avoids_floats(dag)) {
    DagValue first = dag_append(dag, *node, (MachineType[]){TYPE_I64}, loads);
    for (unsigned i = 0; loads && i < 2; i++) results[i] = first + i;
  } else if (loads) {
    DagValue vector = dag_load(dag, TYPE_V2I64, node->a, node->detail);
    for (unsigned i = 0; i < 2; i++) results[i] = dag_extract_lane(dag, vector, i);
  } else {
    DagValue low = dag_insert_lane(dag, dag_undef(dag, TYPE_V2I64), node->b, 0);
    dag_store(dag, node->a, dag_insert_lane(dag, low, node->c, 1), node->detail);
  }
  return true;
}

static DagValue lower_scalar(Dag *dag, const DagNode *node) {
  switch (node->op) {
  case DAG_UMULH:
  case DAG_SMULH: return lower_high_product(dag, node);
  case DAG_BSWAP: return dag_binary_constant(dag, DAG_ROTL, node->a, 8);
  case DAG_ATOMIC_UPDATE: return has_atomic_instruction((IrUpdate)node->c) ? x64_keep(dag, node) : 0;
  case DAG_OR: return lower_disjunction(dag, node);
  case DAG_MUL: return lower_multiply(dag, node);
  default: return x64_lower_vector(dag, node);
  }
}

/* Whether an operation's lowering holds only when rounding to nearest, or raises flags that the operation would not. */
static bool takes_liberties(DagOp op) {
  return op == DAG_ROUND || op == DAG_FMINNUM || op == DAG_FMAXNUM || op == DAG_FLOAT_TO_UNSIGNED ||
         op == DAG_UNSIGNED_TO_FLOAT;
}

static bool lower(Dag *dag, const DagNode *original, DagValue results[]) {
  DagNode node = *original;
  if (UNLIKELY(dag->is_strict) && takes_liberties(node.op)) return false;
  switch (node.op) {
  case DAG_LOAD_PAIR:
  case DAG_STORE_PAIR: return lower_pair_access(dag, &node, results);
  case DAG_UMUL_WIDE:
  case DAG_SMUL_WIDE: return x64_lower_wide_multiply(dag, &node, results);
  case DAG_UADD_OVERFLOW:
  case DAG_USUB_OVERFLOW: lower_overflow(dag, &node, results); break;
  case DAG_FNEG:
  case DAG_FABS:
  case DAG_COPYSIGN: results[0] = x64_lower_sign(dag, &node); break;
  case DAG_ROUND: results[0] = lower_round(dag, &node); break;
  case DAG_FLOAT_TO_SIGNED:
  case DAG_FLOAT_TO_UNSIGNED:
  case DAG_SIGNED_TO_FLOAT:
  case DAG_UNSIGNED_TO_FLOAT:
  case DAG_TO_DOUBLES:
  case DAG_FROM_DOUBLES: results[0] = x64_lower_conversion(dag, &node); break;
  case DAG_FMINNUM:
  case DAG_FMAXNUM: results[0] = lower_float_extreme(dag, &node); break;
  default: results[0] = type_is_vector(node.type) ? x64_lower_vector(dag, &node) : lower_scalar(dag, &node);
  }
  return results[0] != 0;
}

static const struct DagTargetOp nodes[] = {
#define X(name, operands) {#name, operands},
    X64_NODES(X)
#undef X
};

void x64_configure_lowering(DagTarget *target) {
  target->types = low_bits(target->features & BIT(FEATURE_AVX) ? TYPE_COUNT : TYPE_V32I8) & ~BIT(TYPE_VOID);
  if (!(target->features & BIT(FEATURE_X87))) {
    target->forbidden_types = BIT(TYPE_F80);
    target->forbidding_feature = "'-x87'";
  }
  if (!(target->features & BIT(FEATURE_SSE2))) {
    target->types &= low_bits(TYPE_V16I8);
    target->forbidden_types = BIT(TYPE_F32) | BIT(TYPE_F64) | BIT(TYPE_F80) | BIT(TYPE_F128);
    target->forbidding_feature = target->features & BIT(FEATURE_SOFT_FLOAT) ? "'+soft-float'" : "the lack of SSE2";
  }
  target->pointer_type = TYPE_I64;
  for (unsigned type = TYPE_F32; type < TYPE_COUNT; type++) target->banks[type] = X64_VECTOR_BANK;
  target->max_atomic_bytes = target->features & BIT(FEATURE_CX16) ? 16 : 8;
  target->guesses_branches_well = target->divides_words_slowly = true;
  target->lower = lower;
  target->build_intrinsic = x64_build_intrinsic;
  target->ops = nodes;
  x64_set_actions(target);
}
