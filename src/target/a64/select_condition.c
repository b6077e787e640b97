/* Selects comparisons, and the branches and choices that depend on them. */
#include "target/a64/select.h"

enum { LONGEST_CHAIN = 4 };

enum { FLAG_V = 1, FLAG_C = 2, FLAG_Z = 4, FLAG_N = 8 };

/* Flags under which each condition holds. */
static const uint8_t satisfying_flags[] = {[ARM_EQ] = FLAG_Z, [ARM_HS] = FLAG_C, [ARM_MI] = FLAG_N, [ARM_VS] = FLAG_V,
                                           [ARM_HI] = FLAG_C, [ARM_LT] = FLAG_N, [ARM_LE] = FLAG_Z};

static ArmCondition compare_floats(Selector *selector, const DagNode *node) {
  MachineType type = dag_type(selector->dag, node->a);
  if (select_is_constant(selector, node->b, 0))
    SELECT_ADD(selector, A64_FCMP_ZERO, type, select_use(selector, node->a));
  else
    SELECT_ADD(selector, A64_FCMP, type, select_use(selector, node->a), select_use(selector, node->b));
  if (node->detail == IR_FONE || node->detail == IR_FUEQ) { /* Makes unordered look like equal. */
    MirInst *again =
        SELECT_ADD(selector, A64_FCCMP, type, select_use(selector, node->a), select_use(selector, node->b));
    again->condition = ARM_VC;
    again->scale = FLAG_Z;
  }
  return arm_condition(node->detail);
}

/* A value that is zero if and only if the given one is, under `mask`: extensions and masks are looked through. */
static DagValue strip_masks(const Selector *selector, DagValue value, uint64_t *mask) {
  *mask = low_bits(type_bits(dag_type(selector->dag, value)));
  for (unsigned step = 0; step < 3 && !select_is_wanted(selector, value); step++) {
    int64_t constant;
    const DagNode *node = select_match_with_constant(selector, value, DAG_AND, &constant);
    if (node) {
      *mask &= (uint64_t)constant;
    } else {
      node = select_match_free(selector, value, DAG_ZERO_EXTEND);
      if (!node || (dag_op(selector->dag, node->a) == DAG_LOAD && !is_power_of_two(*mask))) break;
      *mask &= low_bits(type_bits(dag_type(selector->dag, node->a)));
    }
    value = node->a;
  }
  return value;
}

static bool tests_zero(const Selector *selector, const DagNode *compare) {
  return ir_is_equality(compare->detail) && select_is_constant(selector, compare->b, 0);
}

static bool test_bits(Selector *selector, DagValue value) {
  uint64_t mask;
  DagValue source = strip_masks(selector, value, &mask);
  MachineType type = mask > UINT32_MAX ? TYPE_I64 : TYPE_I32;
  if (source != value && a64_logical_bits(mask, type) >= 0) {
    SELECT_ADD(selector, A64_TST_I, type, select_use(selector, source))->immediate = (int64_t)mask;
    return true;
  }
  const DagNode *both = select_match(selector, value, DAG_AND);
  if (both) SELECT_ADD(selector, A64_TST, both->type, select_use(selector, both->a), select_use(selector, both->b));
  return both;
}

/* (x & mask) == mask */
static bool test_all_bits(Selector *selector, const DagNode *node) {
  const DagNode *both = ir_is_equality(node->detail) ? select_match(selector, node->a, DAG_AND) : NULL;
  int64_t mask;
  if (!both || both->b != node->b ||
      (dag_match_constant(selector->dag, node->b, &mask) && a64_logical_bits((uint64_t)mask, both->type) >= 0 &&
       a64_is_arithmetic((uint64_t)mask)))
    return false;
  SELECT_ADD(selector, A64_BICS, both->type, mir_def(select_temporary(selector, both->type)),
             select_use(selector, node->b), select_use(selector, both->a));
  return true;
}

/* For a constant that is no immediate, but whose neighbour is. */
static bool compare_neighbour(Selector *selector, const DagNode *node, ArmCondition *condition) {
  IrPredicate predicate = node->detail;
  int64_t constant;
  if (!dag_match_constant(selector->dag, node->b, &constant) || constant < 0x1000 || constant > INT32_MAX ||
      !ir_step_to_neighbour(&predicate, type_bits(dag_type(selector->dag, node->a)), &constant) ||
      !a64_is_arithmetic((uint64_t)constant))
    return false;
  SELECT_ADD(selector, A64_CMP_I, dag_type(selector->dag, node->a), select_use(selector, node->a))->immediate =
      constant;
  *condition = arm_condition(predicate);
  return true;
}

static ArmCondition compare(Selector *selector, const DagNode *node) {
  MachineType type = dag_type(selector->dag, node->a);
  if (!type_is_integer(type)) return compare_floats(selector, node);
  if (tests_zero(selector, node) && test_bits(selector, node->a)) return arm_condition(node->detail);
  if (test_all_bits(selector, node)) return arm_condition(node->detail);
  ArmCondition condition;
  if (compare_neighbour(selector, node, &condition)) return condition;
  bool swaps =
      dag_op(selector->dag, node->b) != DAG_CONSTANT && a64_match_shifted(selector, node->a, true).value != node->a;
  a64_select_arithmetic(selector, A64_CMP, type, 0, swaps ? node->b : node->a, swaps ? node->a : node->b);
  return arm_condition(swaps ? ir_swap_predicate(node->detail) : node->detail);
}

/* A subtraction with borrow gives only "less" and "not less". */
static ArmCondition compare_pairs(Selector *selector, const DagNode *node) {
  const DagValue *halves = &selector->dag->lists.items[node->a];
  IrPredicate predicate = node->detail;
  bool swaps = !ir_asks_only_if_less(predicate);
  const DagValue *left = halves + (swaps ? 2 : 0), *right = halves + (swaps ? 0 : 2);
  SELECT_ADD(selector, A64_CMP, TYPE_I64, a64_use_or_zero(selector, left[0]), a64_use_or_zero(selector, right[0]));
  SELECT_ADD(selector, A64_SBCS, TYPE_I64, mir_def(select_temporary(selector, TYPE_I64)),
             a64_use_or_zero(selector, left[1]), a64_use_or_zero(selector, right[1]));
  return arm_condition(swaps ? ir_swap_predicate(predicate) : predicate);
}

/* With no `result`, only sets the flags. */
static ArmCondition add_checked(Selector *selector, const DagNode *node, Vreg result) {
  static const uint8_t overflows[] = {
      [DAG_UADD_OVERFLOW] = ARM_HS,
      [DAG_SADD_OVERFLOW] = ARM_VS,
      [DAG_USUB_OVERFLOW] = ARM_LO,
      [DAG_SSUB_OVERFLOW] = ARM_VS,
  };
  bool adds = node->op == DAG_UADD_OVERFLOW || node->op == DAG_SADD_OVERFLOW;
  A64Opcode opcode = result ? (adds ? A64_ADDS : A64_SUBS) : (adds ? A64_CMN : A64_CMP);
  a64_select_arithmetic(selector, opcode, node->type, result, node->a, node->b);
  return overflows[node->op];
}

/* One that takes a single instruction. */
static const DagNode *match_plain_compare(const Selector *selector, DagValue value) {
  const DagNode *node = select_match(selector, value, DAG_COMPARE);
  return node && node->detail != IR_FONE && node->detail != IR_FUEQ ? node : NULL;
}

/* Compares only if the flags so far leave the AND or OR undecided, and otherwise sets them to its answer. */
static ArmCondition compare_next(Selector *selector, const DagNode *node, ArmCondition so_far, bool is_and) {
  MachineType type = dag_type(selector->dag, node->a);
  ArmCondition condition = arm_condition(node->detail);
  int64_t constant;
  MirInst *inst;
  if (type_is_integer(type) && dag_match_constant(selector->dag, node->b, &constant) && constant > -32 &&
      constant < 32) {
    inst = SELECT_ADD(selector, constant < 0 ? A64_CCMN_I : A64_CCMP_I, type, select_use(selector, node->a));
    inst->immediate = constant < 0 ? -constant : constant;
  } else {
    inst = SELECT_ADD(selector, type_is_integer(type) ? A64_CCMP : A64_FCCMP, type, select_use(selector, node->a),
                      select_use(selector, node->b));
  }
  inst->condition = is_and ? so_far : arm_opposite(so_far);
  inst->scale = satisfying_flags[is_and ? arm_opposite(condition) : condition];
  return condition;
}

/* Whether a truth value is an AND or OR with a comparison on one side; if so, returns the other side. */
static DagValue match_chain(const Selector *selector, DagValue value, const DagNode **last) {
  const DagNode *node = select_match(selector, value, DAG_AND);
  if (!node) node = select_match(selector, value, DAG_OR);
  if (!node) return 0;
  for (unsigned side = 2; side--;) {
    DagValue other = node->operands[!side];
    *last = match_plain_compare(selector, node->operands[side]);
    if (*last && dag_known_zeros(selector->dag, other) >= 0xfe) return other;
  }
  return 0;
}

/* A value whose lowest bit is a truth value. */
static DagValue with_lowest_bit(const Selector *selector, DagValue truth) {
  int64_t mask;
  const DagNode *masking = select_match_with_constant(selector, truth, DAG_AND, &mask);
  return masking && mask == 1 && !select_is_wanted(selector, truth) ? masking->a : truth;
}

/* Returns false, having added nothing, if the value can only be tested in its register. */
static bool recompute(Selector *selector, DagValue value, unsigned depth, ArmCondition *condition) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value), *last;
  DagValue rest = depth < LONGEST_CHAIN ? match_chain(selector, value, &last) : 0;
  if (rest) {
    ArmCondition so_far = ARM_NE;
    if (!recompute(selector, rest, depth + 1, &so_far))
      SELECT_ADD(selector, A64_TST_I, TYPE_I32, select_use(selector, with_lowest_bit(selector, rest)))->immediate = 1;
    *condition = compare_next(selector, last, so_far, node->op == DAG_AND);
  } else if (node->op == DAG_XOR && select_is_constant(selector, node->b, 1) && depth < LONGEST_CHAIN &&
             select_can_sink(selector, value)) {
    if (!recompute(selector, node->a, depth + 1, condition)) return false;
    *condition = arm_opposite(*condition);
  } else if (node->op == DAG_RESULT && dag_op_has(dag_op(dag, node->a), DAG_OP_CHECKED_SUM) &&
             select_can_sink(selector, node->a)) {
    *condition = add_checked(selector, dag_node(dag, node->a), 0);
  } else if ((node->op == DAG_COMPARE || node->op == DAG_COMPARE_PAIR) && select_can_sink(selector, value) &&
             select_is_near(selector, value)) {
    *condition = node->op == DAG_COMPARE ? compare(selector, node) : compare_pairs(selector, node);
  } else {
    return false;
  }
  return true;
}

ArmCondition a64_select_condition(Selector *selector, DagValue value) {
  ArmCondition condition = ARM_NE;
  if (!recompute(selector, value, 0, &condition))
    SELECT_ADD(selector, A64_TST_I, TYPE_I32, select_use(selector, with_lowest_bit(selector, value)))->immediate = 1;
  return condition;
}

void a64_set_if(Selector *selector, Vreg result, ArmCondition condition) {
  SELECT_ADD(selector, A64_CSINC, TYPE_I32, mir_def(result), a64_zero(), a64_zero())->condition =
      arm_opposite(condition);
}

static void branch_on_register(Selector *selector, A64Test test, DagValue value, unsigned bit, ArmCondition condition) {
  MirInst *branch = SELECT_ADD(selector, MIR_BRANCH, TYPE_VOID, select_use(selector, value));
  branch->form = test;
  branch->scale = (uint8_t)bit;
  branch->condition = condition;
}

static bool branch_on_comparison(Selector *selector, const DagNode *node) {
  MachineType type = dag_type(selector->dag, node->a);
  int64_t constant;
  if (dag_match_constant(selector->dag, node->b, &constant) && ir_tests_sign(node->detail, constant)) {
    branch_on_register(selector, A64_TEST_BIT, node->a, type_bits(type) - 1, constant ? ARM_EQ : ARM_NE);
    return true;
  }
  if (!tests_zero(selector, node)) return false;
  uint64_t mask;
  DagValue source = strip_masks(selector, node->a, &mask);
  if (is_power_of_two(mask))
    branch_on_register(selector, A64_TEST_BIT, source, lowest_bit(mask), arm_condition(node->detail));
  else if (mask == UINT32_MAX || mask == UINT64_MAX)
    branch_on_register(selector, mask == UINT64_MAX ? A64_TEST_DOUBLE_WORD : A64_TEST_WORD, source, 0,
                       arm_condition(node->detail));
  else if (dag_op(selector->dag, node->a) == DAG_ZERO_EXTEND && source == dag_node(selector->dag, node->a)->a)
    branch_on_register(selector, A64_TEST_WORD, node->a, 0, arm_condition(node->detail)); /* It may cost nothing. */
  else
    return false;
  return true;
}

static void select_branch(Selector *selector, DagValue value) {
  const DagNode *node = select_match_free(selector, value, DAG_COMPARE);
  if (node && branch_on_comparison(selector, node)) return;
  ArmCondition condition;
  if (!recompute(selector, value, 0, &condition)) {
    branch_on_register(selector, A64_TEST_BIT, with_lowest_bit(selector, value), 0, ARM_NE);
    return;
  }
  MirInst *branch = select_add(selector, MIR_BRANCH, TYPE_VOID, 0);
  branch->form = A64_TEST_FLAGS;
  branch->condition = condition;
}

/* What a conditional instruction can do to its second choice on the way. Returns A64_CSEL for nothing. */
static A64Opcode match_choice(const Selector *selector, DagValue *value) {
  if (select_is_constant(selector, *value, 1) || select_is_constant(selector, *value, -1)) {
    A64Opcode opcode = select_is_constant(selector, *value, 1) ? A64_CSINC : A64_CSINV;
    *value = 0;
    return opcode;
  }
  const DagNode *node = select_match(selector, *value, dag_op(selector->dag, *value));
  if (!node) return A64_CSEL;
  if (node->op == DAG_SUB && select_is_constant(selector, node->a, 0)) {
    *value = node->b;
    return A64_CSNEG;
  }
  bool increments = node->op == DAG_ADD && select_is_constant(selector, node->b, 1);
  if (!increments && !(node->op == DAG_XOR && select_is_constant(selector, node->b, -1))) return A64_CSEL;
  *value = node->a;
  return increments ? A64_CSINC : A64_CSINV;
}

static void select_select(Selector *selector, const DagNode *node) {
  ArmCondition condition = a64_select_condition(selector, node->a);
  DagValue first = node->b, second = node->c;
  if (type_size(node->type) > 8) {
    Vreg word = select_temporary(selector, TYPE_I64), mask = select_temporary(selector, TYPE_V2I64);
    SELECT_ADD(selector, A64_CSINV, TYPE_I64, mir_def(word), a64_zero(), a64_zero())->condition =
        arm_opposite(condition);
    SELECT_ADD(selector, A64_V_DUP, TYPE_V2I64, mir_def(mask), mir_use(word));
    SELECT_ADD(selector, A64_V_BSL, TYPE_V2I64, mir_def_tied(selector->root, 3), select_use(selector, first),
               select_use(selector, second), mir_use(mask));
    return;
  }
  if (!type_is_integer(node->type)) {
    SELECT_ADD(selector, A64_FCSEL, node->type, a64_result(selector), select_use(selector, first),
               select_use(selector, second))
        ->condition = condition;
    return;
  }
  A64Opcode opcode = match_choice(selector, &second);
  if (opcode == A64_CSEL) {
    opcode = match_choice(selector, &first);
    second = first;
    first = node->c;
    condition = arm_opposite(condition);
  }
  SELECT_ADD(selector, opcode, node->type, a64_result(selector), a64_use_or_zero(selector, first),
             second ? a64_use_or_zero(selector, second) : a64_zero())
      ->condition = condition;
}

bool a64_select_choice(Selector *selector, const DagNode *node) {
  DagValue root = selector->root;
  switch (node->op) {
  case DAG_BRANCH: select_branch(selector, node->a); break;
  case DAG_SELECT: select_select(selector, node); break;
  case DAG_COMPARE: a64_set_if(selector, root, compare(selector, node)); break;
  case DAG_COMPARE_PAIR: a64_set_if(selector, root, compare_pairs(selector, node)); break;
  case DAG_ABS:
    SELECT_ADD(selector, A64_CMP_I, node->type, select_use(selector, node->a));
    SELECT_ADD(selector, A64_CSNEG, node->type, a64_result(selector), select_use(selector, node->a),
               select_use(selector, node->a))
        ->condition = ARM_PL;
    break;
  default:
    if (!dag_op_has(node->op, DAG_OP_CHECKED_SUM)) return false;
    ArmCondition overflow = add_checked(selector, node, root);
    if (select_is_wanted(selector, root + 1)) a64_set_if(selector, root + 1, overflow);
  }
  return true;
}
