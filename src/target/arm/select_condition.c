/* Selects comparisons, and what reads their flags: branches, choices, and instructions that run on a condition. */
#include "target/arm/select.h"

/* For each condition, a bit for each of the 16 states of the flags in which it holds. */
enum { N = 0xff00, Z = 0xf0f0, C = 0xcccc, V = 0xaaaa, ALL = 0xffff };
static const uint16_t holds_in[ARM_ALWAYS] = {
    Z,
    ALL ^ Z,
    C,
    ALL ^ C,
    N,
    ALL ^ N,
    V,
    ALL ^ V,
    C & ~Z,
    ALL ^ (C & ~Z),
    ALL ^ N ^ V,
    N ^ V,
    ALL ^ (Z | (N ^ V)),
    Z | (N ^ V),
};

/* One instruction that sets the flags, and the condition that is then wanted. */
typedef struct Test {
  ArmOperation operation;
  ArmCondition condition;
} Test;

static Test test_against_zero(const Selector *selector, DagValue value, ArmCondition condition) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value);
  if (node->op == DAG_AND && select_can_absorb(selector, value))
    return (Test){arm_match_binary(selector, ARM_TST, arm_masked_operand(selector, node), node->b), condition};
  if (node->op == DAG_ZERO_EXTEND && dag_type(dag, node->a) == TYPE_I8 && dag_op(dag, node->a) != DAG_LOAD &&
      arm_is_equality(condition) && select_can_absorb(selector, value))
    return (Test){{ARM_TST, node->a, {arm_immediate(0xff), 0, 0}}, condition};
  if (node->op == DAG_SIGN_EXTEND && !arm_is_equality(condition) && !select_can_absorb_load(selector, node->a) &&
      select_can_absorb(selector, value)) {
    uint32_t sign = arm_immediate(1u << (type_bits(dag_type(dag, node->a)) - 1));
    return (Test){{ARM_TST, node->a, {sign, 0, 0}}, condition == ARM_MI ? ARM_NE : ARM_EQ};
  }
  return (Test){{ARM_CMP, value, {arm_immediate(0), 0, 0}}, condition};
}

/* For a constant that is no immediate, but whose neighbour is. */
static bool test_neighbour(DagValue left, int64_t constant, IrPredicate predicate, Test *test) {
  if (!ir_step_to_neighbour(&predicate, 32, &constant)) return false;
  uint32_t neighbour = (uint32_t)constant, bits = arm_immediate(neighbour);
  *test = (Test){{bits ? ARM_CMP : ARM_CMN, left, {bits ? bits : arm_immediate(-neighbour), 0, 0}},
                 arm_condition(predicate)};
  return test->operation.right.bits;
}

static Test test_integers(const Selector *selector, const DagNode *compare) {
  IrPredicate predicate = compare->detail;
  int64_t constant = 1;
  bool has_constant = dag_match_constant(selector->dag, compare->b, &constant);
  if (constant == 0 && ir_is_equality(predicate))
    return test_against_zero(selector, compare->a, arm_condition(predicate));
  if (ir_tests_sign(predicate, constant)) return test_against_zero(selector, compare->a, constant ? ARM_PL : ARM_MI);

  Test test = {arm_match_binary(selector, ARM_CMP, compare->a, compare->b), arm_condition(predicate)}, other;
  if (test.operation.right.bits) return test;
  if (has_constant && test_neighbour(compare->a, constant, predicate, &other)) return other;
  other = (Test){{ARM_CMP, compare->b, arm_match_shifter(selector, compare->a)},
                 arm_condition(ir_swap_predicate(predicate))};
  return other.operation.right.bits ? other : test;
}

static Test test_overflow(const Selector *selector, const DagNode *node) {
  bool adds = node->op == DAG_UADD_OVERFLOW || node->op == DAG_SADD_OVERFLOW;
  ArmCondition condition = node->op == DAG_UADD_OVERFLOW ? ARM_HS : node->op == DAG_USUB_OVERFLOW ? ARM_LO : ARM_VS;
  return (Test){arm_match_binary(selector, adds ? ARM_CMN : ARM_CMP, node->a, node->b), condition};
}

/* Whether the root had better work a truth value out again than be given it. */
static bool can_redo(const Selector *selector, DagValue truth) {
  return truth == selector->root || select_can_sink(selector, truth);
}

static bool is_integer_compare(const Selector *selector, DagValue truth) {
  const DagNode *node = dag_node(selector->dag, truth);
  return node->op == DAG_COMPARE && ir_is_integer_predicate(node->detail) && can_redo(selector, truth);
}

static Test match_test(const Selector *selector, DagValue truth) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, truth);
  if (is_integer_compare(selector, truth)) return test_integers(selector, node);
  if (node->op == DAG_RESULT && dag_op_has(dag_op(dag, node->a), DAG_OP_CHECKED_SUM) &&
      select_can_sink(selector, node->a))
    return test_overflow(selector, dag_node(dag, node->a));
  if (node->op == DAG_AND && select_is_constant(selector, node->b, 1) && can_redo(selector, truth)) truth = node->a;
  return (Test){{ARM_TST, truth, {arm_immediate(1), 0, 0}}, ARM_NE};
}

static MirInst *add_test(Selector *selector, const Test *test) {
  return arm_add_operation(selector, &test->operation, 0, 0);
}

static ArmCondition add_float_compare(Selector *selector, const DagNode *compare) {
  MirOperand operands[2] = {select_use(selector, compare->a)};
  bool against_zero = select_is_constant(selector, compare->b, 0);
  if (!against_zero) operands[1] = select_use(selector, compare->b);
  MirInst *inst = arm_add(selector, ARM_FLOAT_COMPARE, against_zero ? 1 : 2, operands);
  inst->type = dag_type(selector->dag, compare->a);
  inst->immediate = compare->detail == IR_FUEQ || compare->detail == IR_FONE;
  return arm_condition(compare->detail);
}

/* Subtracting with a borrow leaves Z for the high half alone, so the predicate must be one that does not read it. */
static ArmCondition add_pair_compare(Selector *selector, const DagNode *compare) {
  const DagValue *left = &selector->dag->lists.items[compare->a], *right = left + 2;
  IrPredicate predicate = compare->detail;
  bool exchanges = !ir_asks_only_if_less(predicate);
  if (exchanges) predicate = ir_swap_predicate(predicate), left += 2, right -= 2;
  ArmOperation low = arm_match_binary(selector, ARM_SUBS, left[0], right[0]);
  ArmOperation high = arm_match_binary(selector, ARM_SBCS, left[1], right[1]);
  if (low.op != ARM_RSBS) low.op = low.op == ARM_SUBS ? ARM_CMP : ARM_CMN;
  arm_add_operation(selector, &low, low.op == ARM_RSBS ? select_temporary(selector, TYPE_I32) : 0, 0);
  arm_add_operation(selector, &high, select_temporary(selector, TYPE_I32), 0);
  return arm_condition(predicate);
}

/* Both of two comparisons, or either. The second is skipped when the first decides, so the flags of the first must
 * then give the second's condition that same answer. */
static bool match_chain(const Selector *selector, DagValue truth, Test chain[2]) {
  const DagNode *node = dag_node(selector->dag, truth);
  if ((node->op != DAG_AND && node->op != DAG_OR) || !can_redo(selector, truth) ||
      !is_integer_compare(selector, node->a) || !is_integer_compare(selector, node->b))
    return false;
  Test tests[2] = {match_test(selector, node->a), match_test(selector, node->b)};
  for (unsigned first = 0; first < 2; first++) {
    chain[0] = tests[first], chain[1] = tests[!first];
    uint16_t early = holds_in[chain[0].condition], late = holds_in[chain[1].condition];
    if (!(node->op == DAG_AND ? late & ~early : early & ~late)) return true;
  }
  return false;
}

static ArmCondition add_flags(Selector *selector, DagValue truth) {
  const DagNode *node = dag_node(selector->dag, truth);
  if (node->op == DAG_COMPARE && ir_is_float_predicate(node->detail) && can_redo(selector, truth))
    return add_float_compare(selector, node);
  if (node->op == DAG_COMPARE_PAIR && can_redo(selector, truth)) return add_pair_compare(selector, node);
  Test chain[2];
  if (match_chain(selector, truth, chain)) {
    add_test(selector, &chain[0]);
    add_test(selector, &chain[1])->condition =
        node->op == DAG_AND ? chain[0].condition : arm_opposite(chain[0].condition);
    return chain[1].condition;
  }
  Test test = match_test(selector, truth);
  MirInst *inst = add_test(selector, &test);
  if (arm_is_equality(test.condition) || test.condition == ARM_MI || test.condition == ARM_PL)
    inst->form = ARM_FOR_SIGN_OR_ZERO;
  return test.condition;
}

ArmCondition arm_select_flags(Selector *selector, DagValue truth) {
  const DagNode *node = dag_node(selector->dag, truth);
  bool is_negation = node->op == DAG_XOR && select_is_constant(selector, node->b, 1) && can_redo(selector, truth);
  return is_negation ? arm_opposite(add_flags(selector, node->a)) : add_flags(selector, truth);
}

static bool match_constant_move(const Dag *dag, DagValue value, ArmOperation *move, int32_t *bits) {
  int64_t constant;
  if (!dag_match_constant(dag, value, &constant)) return false;
  *bits = (int32_t)((uint64_t)constant & low_bits(type_bits(dag_type(dag, value))));
  *move = (ArmOperation){0};
  move->op = arm_move_constant((uint32_t)*bits, &move->right.bits);
  return move->op != ARM_MOVT;
}

/* One instruction that gives a value. Returns false if that is only a copy of it. */
static bool match_alternative(const Selector *selector, DagValue value, ArmOperation *operation) {
  int32_t bits;
  if (match_constant_move(selector->dag, value, operation, &bits)) return true;
  if (select_can_absorb(selector, value) && arm_match_operation(selector, value, operation) &&
      (operation->right.bits || dag_op(selector->dag, operation->right.value) != DAG_CONSTANT))
    return true;
  *operation = (ArmOperation){ARM_MOV, 0, {0, value, 0}};
  return false;
}

static void add_constant_choice(Selector *selector, Vreg result, ArmCondition condition, ArmOperation chosen,
                                int32_t otherwise) {
  MirInst *inst = arm_add_operation(selector, &chosen, result, 0);
  inst->condition = condition;
  inst->form = ARM_ELSE_CONSTANT;
  inst->offset = otherwise;
}

static ArmOperation move_of(int32_t constant) {
  ArmOperation move = {0};
  move.op = arm_move_constant((uint32_t)constant, &move.right.bits);
  return move;
}

/* Defines the root as `if_true` or 0. */
static void select_truth(Selector *selector, DagValue truth, int32_t if_true) {
  add_constant_choice(selector, selector->root, arm_select_flags(selector, truth), move_of(if_true), 0);
}

static void select_choice(Selector *selector, const DagNode *node) {
  ArmCondition condition = arm_select_flags(selector, node->a);
  ArmOperation if_true = {ARM_MOV, 0, {0, node->b, 0}}, if_false;
  DagValue otherwise = node->c;
  if (type_is_integer(node->type)) {
    int32_t bits;
    bool is_computed = match_alternative(selector, node->b, &if_true);
    if (is_computed && match_constant_move(selector->dag, node->c, &if_false, &bits)) {
      add_constant_choice(selector, selector->root, condition, if_true, bits);
      return;
    }
    if (match_alternative(selector, node->c, &if_false)) {
      if (match_constant_move(selector->dag, node->b, &(ArmOperation){0}, &bits)) {
        add_constant_choice(selector, selector->root, arm_opposite(condition), if_false, bits);
        return;
      }
      if (!is_computed) if_true = if_false, otherwise = node->b, condition = arm_opposite(condition);
    }
  }
  arm_add_operation(selector, &if_true, selector->root, select_use(selector, otherwise).vreg)->condition = condition;
}

static bool is_comparison(const Dag *dag, DagValue value) {
  return dag_op(dag, value) == DAG_COMPARE || dag_op(dag, value) == DAG_COMPARE_PAIR;
}

/* The comparison that a value is, perhaps zero-extended, if the root is its only user; otherwise 0. */
static DagValue match_sole_comparison(const Selector *selector, DagValue value) {
  const Dag *dag = selector->dag;
  DagValue truth = dag_op(dag, value) == DAG_ZERO_EXTEND ? dag_node(dag, value)->a : value;
  return is_comparison(dag, truth) && dag->info[value].uses == 1 && select_can_absorb(selector, truth) ? truth : 0;
}

static const ArmOp plain_ops[] = {
    [DAG_ADD] = ARM_ADD, [DAG_SUB] = ARM_SUB, [DAG_AND] = ARM_AND, [DAG_OR] = ARM_ORR, [DAG_XOR] = ARM_EOR};

/* Where an operand is 0 or 1, the operation can run on that condition instead. */
static bool select_with_truth(Selector *selector, const DagNode *node, DagValue other, DagValue operand) {
  DagValue truth = match_sole_comparison(selector, operand);
  if (!truth || dag_op(selector->dag, other) == DAG_CONSTANT) return false;
  ArmCondition condition = arm_select_flags(selector, truth);
  ArmOperation operation = {plain_ops[node->op], other, {arm_immediate(1), 0, 0}};
  if (node->op == DAG_AND && is_comparison(selector->dag, other))
    operation = move_of(0), condition = arm_opposite(condition);
  if (operation.op == ARM_AND)
    add_constant_choice(selector, selector->root, condition, operation, 0);
  else
    arm_add_operation(selector, &operation, selector->root, select_use(selector, other).vreg)->condition = condition;
  return true;
}

/* Likewise where it is a choice between something and the 0 that would change nothing. */
static bool select_with_choice(Selector *selector, const DagNode *node, DagValue other, DagValue operand) {
  const DagNode *choice = node->op == DAG_AND ? NULL : select_match(selector, operand, DAG_SELECT);
  if (!choice || dag_op(selector->dag, other) == DAG_CONSTANT) return false;
  bool is_inverted = select_is_constant(selector, choice->b, 0);
  if (!is_inverted && !select_is_constant(selector, choice->c, 0)) return false;
  ArmCondition condition = arm_select_flags(selector, choice->a);
  ArmOperation operation = arm_match_binary(selector, plain_ops[node->op], other, is_inverted ? choice->c : choice->b);
  arm_add_operation(selector, &operation, selector->root, select_value(selector, other))->condition =
      is_inverted ? arm_opposite(condition) : condition;
  return true;
}

static bool select_with_operand(Selector *selector, const DagNode *node, DagValue other, DagValue operand) {
  DagOp op = dag_op(selector->dag, operand);
  if (op == DAG_SELECT) return select_with_choice(selector, node, other, operand);
  return (op == DAG_ZERO_EXTEND || is_comparison(selector->dag, operand)) &&
         select_with_truth(selector, node, other, operand);
}

static bool select_on_truths(Selector *selector, const DagNode *node) {
  Test chain[2];
  if (node->type == TYPE_I8 && match_chain(selector, selector->root, chain)) {
    select_truth(selector, selector->root, 1);
    return true;
  }
  if (node->op == DAG_SUB && select_is_constant(selector, node->a, 0) && match_sole_comparison(selector, node->b)) {
    select_truth(selector, match_sole_comparison(selector, node->b), -1);
    return true;
  }
  return select_with_operand(selector, node, node->a, node->b) ||
         (node->op != DAG_SUB && select_with_operand(selector, node, node->b, node->a));
}

/* Defines the root as a comparison's 0 or 1. */
static void select_comparison(Selector *selector, DagValue truth) {
  const DagNode *node = dag_node(selector->dag, truth);
  bool is_with_zero = node->op == DAG_COMPARE && select_is_constant(selector, node->b, 0);
  if (is_with_zero && node->detail == IR_SLT) {
    arm_add_operation(selector, &(ArmOperation){ARM_MOV, 0, {arm_shift(0, ARM_LSR, 31), node->a, 0}}, selector->root,
                      0);
  } else if (is_with_zero && node->detail == IR_EQ) {
    Vreg zeros = select_temporary(selector, TYPE_I32);
    ARM_SELECT(selector, ARM_CLZ, mir_def(zeros), select_use(selector, node->a));
    ARM_SELECT(selector, ARM_MOV, mir_def(selector->root), mir_use(zeros))->immediate = arm_shift(0, ARM_LSR, 5);
  } else if (node->op == DAG_COMPARE && node->detail == IR_NE && dag_op(selector->dag, node->a) != DAG_AND) {
    Vreg difference = select_temporary(selector, TYPE_I32);
    ArmOperation subtraction = arm_match_binary(selector, ARM_SUBS, node->a, node->b), one = move_of(1);
    arm_add_operation(selector, &subtraction, difference, 0);
    arm_add_operation(selector, &one, selector->root, difference)->condition = ARM_NE;
  } else {
    select_truth(selector, truth, 1);
  }
}

static void select_overflow(Selector *selector, const DagNode *node) {
  Vreg root = selector->root;
  Test test = test_overflow(selector, node);
  bool wants_flag = select_is_wanted(selector, root + 1), adds = test.operation.op == ARM_CMN;
  test.operation.op = wants_flag ? adds ? ARM_ADDS : ARM_SUBS : adds ? ARM_ADD : ARM_SUB;
  arm_add_operation(selector, &test.operation, root, 0);
  if (wants_flag) add_constant_choice(selector, root + 1, test.condition, move_of(1), 0);
}

static void select_absolute(Selector *selector, const DagNode *node) {
  ArmOperation operation = {ARM_CMP, node->a, {arm_immediate(0), 0, 0}};
  arm_add_operation(selector, &operation, 0, 0)->form = ARM_FOR_SIGN_OR_ZERO;
  operation.op = ARM_RSB;
  arm_add_operation(selector, &operation, selector->root, select_use(selector, node->a).vreg)->condition = ARM_MI;
}

bool arm_select_conditional(Selector *selector, const DagNode *node) {
  switch (node->op) {
  case DAG_BRANCH: {
    ArmCondition condition = arm_select_flags(selector, node->a);
    select_add(selector, MIR_BRANCH, TYPE_VOID, 0)->condition = condition;
    return true;
  }
  case DAG_COMPARE:
  case DAG_COMPARE_PAIR: select_comparison(selector, selector->root); return true;
  case DAG_ZERO_EXTEND:
    if (!is_comparison(selector->dag, node->a) || !select_can_sink(selector, node->a)) return false;
    select_comparison(selector, node->a);
    return true;
  case DAG_SELECT: select_choice(selector, node); return true;
  case DAG_ABS: select_absolute(selector, node); return true;
  case DAG_UADD_OVERFLOW:
  case DAG_SADD_OVERFLOW:
  case DAG_USUB_OVERFLOW:
  case DAG_SSUB_OVERFLOW: select_overflow(selector, node); return true;
  case DAG_ADD:
  case DAG_SUB:
  case DAG_AND:
  case DAG_OR:
  case DAG_XOR: return select_on_truths(selector, node);
  default: return false;
  }
}
