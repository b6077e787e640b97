/* Divisions that the IR's other instructions, or a test at run time, make cheaper. */
#include "dag/build/builder.h"

/* ---- Quotient and remainder at once ---- */

static void divide_narrowly(Dag *dag, DagNode node, DagValue results[2]) {
  DagNode narrow = {.op = DAG_UDIVREM, .type = TYPE_I32};
  for (unsigned i = 0; i < 2; i++) narrow.operands[i] = dag_resize(dag, node.operands[i], TYPE_I32, DAG_ANY_EXTEND);
  dag_make_results(dag, narrow, results);
  for (unsigned i = 0; i < 2; i++) results[i] = dag_resize(dag, results[i], TYPE_I64, DAG_ZERO_EXTEND);
}

static void divide_whole(Dag *dag, DagNode node, DagValue results[2]) { dag_make_results(dag, node, results); }

static void keep_dividend(Dag *dag, DagNode node, DagValue results[2]) {
  results[0] = dag_constant(dag, node.type, 0);
  results[1] = node.a;
}

typedef void Divider(Dag *dag, DagNode node, DagValue results[2]);

static void divide_either_way(Dag *dag, DagNode node, DagValue condition, Divider *const ways[2], DagValue results[2]) {
  DagBlockId arms[2], join = dag_add_block(dag);
  DagValue made[2][2];
  for (unsigned i = 0; i < 2; i++) arms[i] = dag_add_block(dag);
  dag_branch(dag, condition, arms[0], arms[1], NULL);
  for (unsigned i = 0; i < 2; i++) {
    dag_begin_block(dag, arms[i]);
    ways[i](dag, node, made[i]);
    dag_jump(dag, join);
  }
  dag_begin_block(dag, join);
  for (unsigned i = 0; i < 2; i++) {
    results[i] = dag_phi(dag, node.type);
    dag_fill_phi(dag, results[i], (DagValue[]){made[0][i], made[1][i]}, 2);
  }
}

static bool fits_half(const Dag *dag, DagValue word) { return fits_unsigned(dag_possible_bits(dag, word), 32); }

/* Most words that are divided are small. */
static void divide_words(Dag *dag, DagNode node, DagValue results[2]) {
  const IrAttributes *attributes = dag->source->global->signature.function;
  if (fits_half(dag, node.a) && fits_half(dag, node.b)) {
    divide_narrowly(dag, node, results);
  } else if (dag->options->size_goal || ir_has(attributes, IR_OPTSIZE) || ir_has(attributes, IR_MINSIZE) ||
             dag_op(dag, node.a) == DAG_CONSTANT) {
    divide_whole(dag, node, results);
  } else if (node.op == DAG_UDIVREM && fits_half(dag, node.a)) {
    divide_either_way(dag, node, dag_compare(dag, IR_UGE, node.a, node.b),
                      (Divider *[]){divide_narrowly, keep_dividend}, results);
  } else {
    DagValue both = fits_half(dag, node.b) ? node.a : dag_binary(dag, DAG_OR, node.a, node.b);
    DagValue are_small = dag_compare_constant(dag, IR_EQ, dag_binary_constant(dag, DAG_LSHR, both, 32), 0);
    divide_either_way(dag, node, are_small, (Divider *[]){divide_narrowly, divide_whole}, results);
  }
}

DagValue dag_build_division(Dag *dag, DagNode node, bool is_exact) {
  bool wants_remainder = node.op == DAG_UREM || node.op == DAG_SREM;
  int64_t divisor;
  if (dag_match_constant(dag, node.b, &divisor))
    return is_exact && divisor && !wants_remainder ? dag_divide_exactly(dag, node.op, node.a, divisor)
                                                   : dag_make(dag, node);
  DagOp both = node.op == DAG_UDIV || node.op == DAG_UREM ? DAG_UDIVREM : DAG_SDIVREM;
  if (!dag->optimizes || dag_action(dag, both, node.type) != DAG_LEGAL) return dag_make(dag, node);

  Division *latest = &dag->builder->division;
  node.op = both;
  if (latest->block != dag->maker->source || memcmp(&latest->node, &node, sizeof node) != 0) {
    *latest = (Division){.node = node, .block = dag->maker->source};
    (node.type == TYPE_I64 && dag->target->divides_words_slowly ? divide_words : divide_whole)(dag, node,
                                                                                               latest->results);
  }
  return latest->results[wants_remainder];
}

/* ---- Whether there is a remainder ---- */

static bool match_divisor(Dag *dag, IrValue name, int64_t *divisor) {
  if (!ir_as_constant(dag->source, name)) return false;
  Value value = dag_value(dag, name);
  for (uint32_t i = 1; i < value.count; i++)
    if (value.parts[i] != value.parts[0]) return false;
  const IrType *lane = ir_scalar_type(value.type);
  return type_is_integer(value_exact_type(dag, lane)) && dag_match_splat(dag, value.parts[0], divisor);
}

/* Multiplying by the inverse of an odd number maps its multiples, and nothing else, to their quotients. A rotation then
 * does the same for the twos, since it makes anything large that lacks them (Granlund and Montgomery 1994). Signed
 * quotients are first moved up to start from zero. */
ValueHandle dag_build_divisibility(Dag *dag, const IrInst *comparison) {
  const IrInst *remainder = ir_inst(dag->source, comparison->operands[0]);
  const IrConstant *other = ir_as_constant(dag->source, comparison->operands[1]);
  int64_t divisor;
  if (!dag->optimizes || !ir_is_equality(comparison->detail) || !other || !ir_constant_is_zero(other) ||
      dag->builder->use_counts[comparison->operands[0]] != 1 || !match_divisor(dag, remainder->operands[1], &divisor) ||
      divisor <= 0 || is_power_of_two((uint64_t)divisor))
    return 0;
  bool is_signed = remainder->op == IR_SREM;
  unsigned twos = lowest_bit((uint64_t)divisor);
  uint64_t most = low_bits(ir_scalar_type(remainder->type)->bits - is_signed) / (uint64_t)divisor;
  Value image = value_binary_constant(dag, DAG_MUL, dag_value(dag, remainder->operands[0]),
                                      (int64_t)dag_inverse((uint64_t)divisor >> twos));
  if (is_signed) image = value_binary_constant(dag, DAG_ADD, image, (int64_t)(most << twos));
  if (twos) image = value_binary_constant(dag, DAG_ROTR, image, twos);
  return dag_pack(dag, value_compare_constant(dag, comparison->detail == IR_EQ ? IR_ULE : IR_UGT, image,
                                              (int64_t)(most << is_signed)));
}
