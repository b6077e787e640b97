/* Promote: an operation on a narrow integer, done at a wider type. */
#include "dag/legalize/legalize.h"

// clang-format off
static const uint8_t promotions[DAG_FIRST_TARGET_OP] = {
  [DAG_ADD] = DAG_ANY_EXTEND, [DAG_SUB] = DAG_ANY_EXTEND, [DAG_MUL] = DAG_ANY_EXTEND, [DAG_AND] = DAG_ANY_EXTEND,
  [DAG_OR] = DAG_ANY_EXTEND, [DAG_XOR] = DAG_ANY_EXTEND, [DAG_SHL] = DAG_ANY_EXTEND, [DAG_SELECT] = DAG_ANY_EXTEND,
  [DAG_LSHR] = DAG_ZERO_EXTEND, [DAG_UDIV] = DAG_ZERO_EXTEND, [DAG_UREM] = DAG_ZERO_EXTEND,
  [DAG_UDIVREM] = DAG_ZERO_EXTEND, [DAG_UMIN] = DAG_ZERO_EXTEND, [DAG_UMAX] = DAG_ZERO_EXTEND,
  [DAG_USUB_SAT] = DAG_ZERO_EXTEND, [DAG_CTPOP] = DAG_ZERO_EXTEND,
  [DAG_ASHR] = DAG_SIGN_EXTEND, [DAG_SDIV] = DAG_SIGN_EXTEND, [DAG_SREM] = DAG_SIGN_EXTEND,
  [DAG_SDIVREM] = DAG_SIGN_EXTEND, [DAG_SMIN] = DAG_SIGN_EXTEND, [DAG_SMAX] = DAG_SIGN_EXTEND,
  [DAG_ABS] = DAG_SIGN_EXTEND,
};
// clang-format on

DagOp dag_promotion(DagOp op, IrPredicate predicate) {
  if (op == DAG_COMPARE) return ir_is_signed_predicate(predicate) ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND;
  return promotions[op];
}

/* Comparisons with a constant that need less than a full extension. Returns 0 for the rest. */
static DagValue promote_comparison(Dag *dag, const DagNode *node, MachineType wide) {
  int64_t bound, addend;
  DagValue inner;
  if (!dag_match_constant(dag, node->b, &bound)) return 0;
  uint64_t range = BIT(type_bits(dag_type(dag, node->a)));
  if (ir_tests_sign(node->detail, bound)) {
    DagOp extension = dag_op(dag, node->a) == DAG_LOAD ? DAG_ZERO_EXTEND : DAG_ANY_EXTEND;
    DagValue sign = dag_binary_constant(dag, DAG_AND, dag_resize(dag, node->a, wide, extension), (int64_t)range / 2);
    return dag_compare_constant(dag, bound ? IR_EQ : IR_NE, sign, 0);
  }

  /* A test for a range that does not wrap round is as good at any width. */
  if ((node->detail != IR_ULT && node->detail != IR_UGT) || !dag->facts[node->a].has_one_use ||
      !dag_match_with_constant(dag, node->a, DAG_ADD, &inner, &addend))
    return 0;
  uint64_t start = -(uint64_t)addend % range, length = (uint64_t)bound % range;
  if (start + length >= range) return 0;
  DagValue distance = dag_offset(dag, dag_resize(dag, inner, wide, DAG_ZERO_EXTEND), -(int64_t)start);
  return dag_compare_constant(dag, node->detail, distance, (int64_t)length);
}

bool dag_promote(Dag *dag, DagNode node, MachineType narrow, DagValue results[]) {
  DagOp extension = dag_promotion(node.op, node.detail);
  MachineType wide = narrow;
  while (wide != TYPE_I64 && dag_action(dag, node.op, wide) == DAG_PROMOTE) wide++;
  if (extension == DAG_UNDEF || wide == narrow || !dag_has_type(dag, wide)) return false;

  if (node.op == DAG_COMPARE && (results[0] = promote_comparison(dag, &node, wide))) return true;
  bool is_shift = dag_op_has(node.op, DAG_OP_SHIFT);
  for (unsigned i = node.op == DAG_SELECT; i < dag_operand_counts[node.op]; i++)
    node.operands[i] = dag_resize(dag, node.operands[i], wide, is_shift && i ? DAG_ZERO_EXTEND : extension);
  if (node.op == DAG_COMPARE) {
    results[0] = dag_make(dag, node);
    return true;
  }
  node.type = wide;
  node.flags &= ~DAG_DISJOINT; /* The upper bits may not be. */
  dag_make_results(dag, node, results);
  for (unsigned i = 0; i < dag_result_count(node.op); i++)
    results[i] = dag_unary(dag, DAG_TRUNCATE, narrow, results[i]);
  return true;
}
