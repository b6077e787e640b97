/* Halve: an operation on long vectors, done on each half of them. Folding takes a half back out of what was just
 * joined, so a run of such operations pays for one cut and one join. */
#include "dag/legalize/legalize.h"

static DagValue halve_insertion(Dag *dag, const DagNode *node) {
  unsigned count = type_lanes(node->type) / 2, which = node->detail / count;
  DagValue halves[2];
  for (unsigned i = 0; i < 2; i++) halves[i] = dag_vector_half(dag, node->a, i);
  halves[which] = dag_insert_lane(dag, halves[which], node->b, node->detail % count);
  return dag_join_vectors(dag, halves[0], halves[1]);
}

static DagValue halve_sign_bits(Dag *dag, DagValue vector) {
  DagValue bits[2];
  for (unsigned i = 0; i < 2; i++) bits[i] = dag_unary(dag, DAG_SIGN_BITS, TYPE_I32, dag_vector_half(dag, vector, i));
  DagValue high = dag_binary_constant(dag, DAG_SHL, bits[1], type_lanes(dag_type(dag, vector)) / 2);
  return dag_binary(dag, DAG_OR, bits[0], high);
}

static DagValue half_of_shuffle(Dag *dag, const DagNode *node, unsigned which) {
  unsigned count = type_lanes(node->type) / 2;
  DagValue vectors[MOST_LANES];
  uint8_t lanes[MOST_LANES];
  for (unsigned i = 0; i < count; i++) {
    unsigned lane = dag->pool.items[node->c].bytes[which * count + i];
    vectors[i] = lane == DAG_ANY_LANE ? 0 : dag_vector_half(dag, node->operands[lane / count / 2], lane / count % 2);
    lanes[i] = lane % count;
  }
  return dag_gather_lanes(dag, type_shortened(node->type), vectors, lanes, count);
}

static void make_half(Dag *dag, const DagNode *node, unsigned which, DagValue results[]) {
  DagNode half = {.op = node->op, .type = type_shortened(node->type), .detail = node->detail};
  for (unsigned i = 0; i < dag_operand_counts[node->op]; i++) {
    DagValue operand = node->operands[node->op == DAG_NARROW ? which : i];
    bool is_long = type_is_long(dag_type(dag, operand));
    half.operands[i] = is_long ? dag_vector_half(dag, operand, node->op == DAG_NARROW ? i : which) : operand;
  }
  if (node->op == DAG_ZERO_EXTEND_HALF || node->op == DAG_SIGN_EXTEND_HALF || node->op == DAG_TO_DOUBLES)
    half.detail = which;
  if (node->op == DAG_SCALAR_TO_VECTOR && which) half.a = dag_undef(dag, type_lane(half.type));
  dag_make_results(dag, half, results);
}

void dag_halve(Dag *dag, DagNode node, DagValue results[]) {
  DagValue halves[2][2];
  switch (node.op) {
  case DAG_EXTRACT_LANE: {
    unsigned count = type_lanes(dag_type(dag, node.a)) / 2;
    results[0] = dag_extract_lane(dag, dag_vector_half(dag, node.a, node.detail / count), node.detail % count);
    return;
  }
  case DAG_INSERT_LANE: results[0] = halve_insertion(dag, &node); return;
  case DAG_SIGN_BITS: results[0] = halve_sign_bits(dag, node.a); return;
  case DAG_SHUFFLE:
    for (unsigned which = 0; which < 2; which++) halves[which][0] = half_of_shuffle(dag, &node, which);
    break;
  default:
    for (unsigned which = 0; which < 2; which++) make_half(dag, &node, which, halves[which]);
  }
  for (unsigned i = 0; i < dag_result_count(node.op); i++)
    results[i] = dag_join_vectors(dag, halves[0][i], halves[1][i]);
}
