/* Selection of comparisons and of what depends on them. The flags never outlive a node, so each branch or choice
 * makes its own comparison again, unless one shortly before it is the same. */
#include "target/x64/select.h"

static X64Condition integer_condition(IrPredicate predicate) {
  static const uint8_t conditions[] = {
      [IR_EQ] = IF_EQUAL,  [IR_NE] = IF_NOT_EQUAL,       [IR_UGT] = IF_ABOVE,   [IR_UGE] = IF_ABOVE_OR_EQUAL,
      [IR_ULT] = IF_BELOW, [IR_ULE] = IF_BELOW_OR_EQUAL, [IR_SGT] = IF_GREATER, [IR_SGE] = IF_GREATER_OR_EQUAL,
      [IR_SLT] = IF_LESS,  [IR_SLE] = IF_LESS_OR_EQUAL,
  };
  return (X64Condition)conditions[predicate];
}

/* A load may be folded only through nodes that nothing else uses. */
static X64Operand operand_of(Selector *selector, DagValue value, unsigned size, bool is_sole_use) {
  bool may_fold = is_sole_use || dag_is_leaf(dag_op(selector->dag, value));
  return may_fold ? x64_source(selector, value, size) : x64_place(selector, value, size);
}

static void add_with_immediate(Selector *selector, X64Opcode opcode, MachineType type, X64Operand m,
                               int64_t immediate) {
  x64_add(selector, opcode, type, NO_RESULT, 0, m, 0)->immediate = sign_extend((uint64_t)immediate, type_bits(type));
}

static void add_self_test(Selector *selector, MachineType type, DagValue value, bool is_sole_use) {
  if (is_sole_use && x64_is_in_memory(selector, value, type_size(type))) {
    add_with_immediate(selector, X64_CMP_IMMEDIATE, type, x64_source(selector, value, type_size(type)), 0);
  } else {
    Vreg vreg = select_value(selector, value);
    x64_add(selector, X64_TEST, type, NO_RESULT, vreg, x64_in_register(vreg), 0);
  }
}

static X64Condition add_bit_test(Selector *selector, MachineType type, DagValue value, DagValue bit) {
  Vreg number = select_value(selector, bit);
  x64_add(selector, X64_BT, x64_widened(type), NO_RESULT, number, x64_in_register(select_value(selector, value)), 0);
  return IF_BELOW;
}

/* Tests no more bytes than the mask has bits in. Returns the condition under which one is set. */
static X64Condition test_mask(Selector *selector, DagValue value, uint64_t mask, bool is_sole_use) {
  MachineType type = dag_type(selector->dag, value);
  unsigned skipped = lowest_bit(mask) / 8;
  if (is_sole_use && fits_unsigned(mask >> 8 * skipped, 8) && x64_is_in_memory(selector, value, skipped + 1)) {
    X64Operand byte = x64_source(selector, value, skipped + 1);
    if (byte.offset <= INT32_MAX - (int32_t)skipped) {
      byte.offset += (int32_t)skipped;
      add_with_immediate(selector, X64_TEST_IMMEDIATE, TYPE_I8, byte, (int64_t)(mask >> 8 * skipped));
      return IF_NOT_EQUAL;
    }
  }
  type = fits_unsigned(mask, 8) ? TYPE_I8 : fits_unsigned(mask, 32) ? TYPE_I32 : type;
  if (type == TYPE_I64 && is_power_of_two(mask)) {
    add_with_immediate(selector, X64_BT_IMMEDIATE, type, x64_place(selector, value, 8), lowest_bit(mask));
    return IF_BELOW;
  }
  X64Operand m = operand_of(selector, value, type_size(type), is_sole_use);
  if (type != TYPE_I64 || fits_signed((int64_t)mask, 32))
    add_with_immediate(selector, X64_TEST_IMMEDIATE, type, m, (int64_t)mask);
  else
    x64_add(selector, X64_TEST, type, NO_RESULT, select_constant(selector, type, (int64_t)mask), m, 0);
  return IF_NOT_EQUAL;
}

static X64Condition test_and(Selector *selector, const DagNode *node, bool is_sole_use) {
  const Dag *dag = selector->dag;
  MachineType type = (MachineType)node->type;
  int64_t constant;
  if (dag_match_constant(dag, node->b, &constant) && constant) {
    const DagNode *shift = constant == 1 ? select_match(selector, node->a, DAG_LSHR) : NULL;
    if (shift && dag_op(dag, shift->b) != DAG_CONSTANT) return add_bit_test(selector, type, shift->a, shift->b);
    const DagNode *bit = select_match(selector, node->a, DAG_SHL);
    if (bit && select_is_constant(selector, bit->a, 1)) return add_bit_test(selector, type, node->b, bit->b);
    return test_mask(selector, node->a, (uint64_t)constant & low_bits(type_bits(type)), is_sole_use);
  }
  for (unsigned turn = 0; turn < 2; turn++) {
    const DagNode *bit = select_match(selector, turn ? node->a : node->b, DAG_SHL);
    if (bit && select_is_constant(selector, bit->a, 1))
      return add_bit_test(selector, type, turn ? node->b : node->a, bit->b);
  }
  bool swaps = x64_is_in_memory(selector, node->a, type_size(type));
  Vreg source = select_value(selector, swaps ? node->b : node->a);
  x64_add(selector, X64_TEST, type, NO_RESULT, source,
          operand_of(selector, swaps ? node->a : node->b, type_size(type), is_sole_use), 0);
  return IF_NOT_EQUAL;
}

/* Returns the condition under which an integer is not zero. */
static X64Condition test_nonzero(Selector *selector, DagValue value, bool is_sole_use) {
  const DagNode *conjunction = select_match(selector, value, DAG_AND);
  if (conjunction) return test_and(selector, conjunction, is_sole_use);
  add_self_test(selector, dag_type(selector->dag, value), value, is_sole_use);
  return IF_NOT_EQUAL;
}

static X64Condition compare_with_immediate(Selector *selector, IrPredicate predicate, DagValue value, int64_t immediate,
                                           bool is_sole_use) {
  MachineType type = dag_type(selector->dag, value);
  if (ir_is_signed_predicate(predicate) && immediate == (ir_asks_only_if_less(predicate) ? 1 : -1))
    ir_step_to_neighbour(&predicate, type_bits(type), &immediate); /* To zero. */
  /* What fits 31 bits compares the same in 32, without a prefix. */
  if (type == TYPE_I64 && immediate > 0 && fits_unsigned(~dag_known_zeros(selector->dag, value), 31)) type = TYPE_I32;
  if (immediate) {
    add_with_immediate(selector, X64_CMP_IMMEDIATE, type, operand_of(selector, value, type_size(type), is_sole_use),
                       immediate);
    return integer_condition(predicate);
  }
  if (predicate == IR_NE) return test_nonzero(selector, value, is_sole_use);
  if (predicate == IR_EQ) return x64_negate(test_nonzero(selector, value, is_sole_use));
  add_self_test(selector, type, value, is_sole_use);
  return predicate == IR_SLT ? IF_SIGN : predicate == IR_SGE ? IF_NO_SIGN : integer_condition(predicate);
}

static X64Condition compare_integers(Selector *selector, const DagNode *node, bool is_sole_use) {
  MachineType type = dag_type(selector->dag, node->a);
  IrPredicate predicate = (IrPredicate)node->detail;
  unsigned size = type_size(type);
  int64_t immediate;
  if (x64_match_immediate(selector->dag, node->b, &immediate))
    return compare_with_immediate(selector, predicate, node->a, immediate, is_sole_use);
  if (ir_is_equality(predicate) && dag_match_constant(selector->dag, node->b, &immediate) &&
      (immediate == INT64_MIN || immediate == INT64_MAX)) {
    /* Only these overflow in one more step, and they would take ten bytes to make. */
    add_with_immediate(selector, X64_CMP_IMMEDIATE, type, operand_of(selector, node->a, size, is_sole_use),
                       immediate < 0 ? 1 : -1);
    return predicate == IR_EQ ? IF_OVERFLOW : IF_NO_OVERFLOW;
  }
  bool swaps = is_sole_use && x64_is_in_memory(selector, node->a, size) && !x64_is_in_memory(selector, node->b, size);
  Vreg source = select_value(selector, swaps ? node->b : node->a);
  x64_add(selector, X64_CMP, type, NO_RESULT, source,
          operand_of(selector, swaps ? node->a : node->b, size, is_sole_use), 0);
  return integer_condition(swaps ? ir_swap_predicate(predicate) : predicate);
}

/* An unordered comparison sets the flags of "below" and "equal" at once, and parity. */
static X64Condition compare_floats(Selector *selector, const DagNode *node, bool is_sole_use) {
  static const uint8_t conditions[] = {
      [IR_FOEQ] = IF_ORDERED_EQUAL,  [IR_FOGT] = IF_ABOVE,
      [IR_FOGE] = IF_ABOVE_OR_EQUAL, [IR_FONE] = IF_NOT_EQUAL,
      [IR_FORD] = IF_NO_PARITY,      [IR_FUNO] = IF_PARITY,
      [IR_FUEQ] = IF_EQUAL,          [IR_FULT] = IF_BELOW,
      [IR_FULE] = IF_BELOW_OR_EQUAL, [IR_FUNE] = IF_UNORDERED_OR_UNEQUAL,
  };
  const Dag *dag = selector->dag;
  IrPredicate predicate = (IrPredicate)node->detail;
  MachineType type = dag_type(dag, node->a);
  DagValue a = node->a, b = node->b;
  if (predicate == IR_FOLT || predicate == IR_FOLE || predicate == IR_FUGT || predicate == IR_FUGE) {
    a = node->b;
    b = node->a;
    predicate = ir_swap_predicate(predicate);
  }
  if ((predicate == IR_FORD || predicate == IR_FUNO) && select_is_constant(selector, b, 0)) b = a;
  if (type == TYPE_F80) {
    x64_compare_x87(selector, a, b, is_sole_use);
  } else {
    Vreg source = select_value(selector, a);
    x64_add(selector, type == TYPE_F32 ? X64_UCOMISS : X64_UCOMISD, type, NO_RESULT, source,
            operand_of(selector, b, type_size(type), is_sole_use && a != b), 0);
  }
  return (X64Condition)conditions[predicate];
}

/* Subtracts one pair of words from the other, which leaves only "less" to be read from the flags. */
static X64Condition compare_pairs(Selector *selector, const DagNode *node, bool is_sole_use) {
  IrPredicate predicate = (IrPredicate)node->detail;
  bool swaps = !ir_asks_only_if_less(predicate);
  const DagValue *words = selector->dag->lists.items + node->a, *a = words + 2 * swaps, *b = words + 2 * !swaps;
  Vreg low = select_value(selector, a[0]), high = select_value(selector, a[1]);
  x64_add(selector, X64_CMP, TYPE_I64, NO_RESULT, low, operand_of(selector, b[0], 8, is_sole_use), 0);
  Vreg difference = select_temporary(selector, TYPE_I64);
  x64_add_binary(selector, X64_SBB, TYPE_I64, difference, high, operand_of(selector, b[1], 8, is_sole_use));
  return integer_condition(swaps ? ir_swap_predicate(predicate) : predicate);
}

static X64Condition compare(Selector *selector, const DagNode *node, bool is_sole_use) {
  if (node->op == DAG_COMPARE_PAIR) return compare_pairs(selector, node, is_sole_use);
  return ir_is_integer_predicate(node->detail) ? compare_integers(selector, node, is_sole_use)
                                               : compare_floats(selector, node, is_sole_use);
}

/* Whether nothing runs between an overflow operation and the root, which may then do it instead. */
static bool is_just_before(const Selector *selector, DagValue node) {
  const Dag *dag = selector->dag;
  if (selector->root - node > 8 || dag->info[node].block != dag->info[selector->root].block) return false;
  for (DagValue between = node + 2; between < selector->root; between++)
    if (!dag_is_leaf(dag_op(dag, between)) && (dag->info[between].uses || (dag_node(dag, between)->flags & DAG_PINNED)))
      return false;
  return true;
}

X64Condition x64_select_flags(Selector *selector, DagValue truth) {
  const Dag *dag = selector->dag;
  bool is_negated = false, is_sole_use = true;
  const DagNode *node = dag_node(dag, truth);
  while (node->op == DAG_XOR && select_is_constant(selector, node->b, 1) && select_can_sink(selector, truth)) {
    is_negated = !is_negated;
    is_sole_use &= dag->info[truth].uses == 1;
    node = dag_node(dag, truth = node->a);
  }

  X64Condition condition;
  if (node->op == DAG_COMPARE && select_can_sink(selector, truth) &&
      (dag_op(dag, node->b) == DAG_CONSTANT || select_is_near(selector, truth))) {
    condition = compare(selector, node, is_sole_use && dag->info[truth].uses == 1);
  } else if (select_match(selector, truth, DAG_COMPARE_PAIR)) {
    condition = compare_pairs(selector, node, is_sole_use);
  } else if (node->op == DAG_RESULT && dag_checks_overflow(dag_op(dag, node->a)) && is_just_before(selector, node->a)) {
    condition = x64_select_overflow(selector, node->a);
    select_absorb(selector, node->a);
  } else if (is_sole_use && select_match(selector, truth, (DagOp)X64_NODE_FLAG_OF)) {
    condition = x64_select_vector_test(selector, node);
  } else {
    condition = test_nonzero(selector, truth, is_sole_use);
  }
  return is_negated ? x64_negate(condition) : condition;
}

void x64_add_set(Selector *selector, Vreg result, X64Condition condition) {
  if (!x64_takes_two_tests(condition)) {
    x64_add(selector, X64_SET, TYPE_I8, mir_def(result), 0, NO_OPERAND, 0)->condition = condition;
    return;
  }
  bool is_equal = condition == IF_ORDERED_EQUAL;
  Vreg by_zero = select_temporary(selector, TYPE_I8), by_parity = select_temporary(selector, TYPE_I8);
  x64_add_set(selector, by_zero, is_equal ? IF_EQUAL : IF_NOT_EQUAL);
  x64_add_set(selector, by_parity, is_equal ? IF_NO_PARITY : IF_PARITY);
  x64_add_binary(selector, is_equal ? X64_AND : X64_OR, TYPE_I32, result, by_zero, x64_in_register(by_parity));
}

/* setcc writes one byte, and so waits for the rest of its register. Clearing that first ends the wait too. */
bool x64_select_wide_truth(Selector *selector, DagValue truth) {
  const DagNode *node = select_match_free(selector, truth, DAG_COMPARE);
  if (!node || node->detail == IR_FOEQ || node->detail == IR_FUNE || select_is_wanted(selector, truth) ||
      !select_is_near(selector, truth))
    return false;
  Vreg zero = select_temporary(selector, TYPE_I32);
  x64_add(selector, X64_XOR, TYPE_I32, mir_def(zero), 0, NO_OPERAND, 0);
  X64Condition condition = compare(selector, node, selector->dag->info[truth].uses == 1);
  x64_add_in_place(selector, X64_SET, TYPE_I32, selector->root, zero, 0)->condition = condition;
  x64_share_flags(selector);
  return true;
}

DagValue x64_match_carry(const Selector *selector, DagValue value) {
  const Dag *dag = selector->dag;
  if (dag_op(dag, value) == DAG_ZERO_EXTEND) {
    /* An address may have taken the sum apart. The truth value then has a second reader, and must be kept. */
    if (!select_can_absorb(selector, value) || select_is_wanted(selector, value)) return 0;
    value = dag_node(dag, value)->a;
  }
  const DagNode *node = dag_node(dag, value);
  if (node->op == DAG_RESULT) {
    unsigned op = dag_op(dag, node->a);
    return op == DAG_UADD_OVERFLOW || op == DAG_USUB_OVERFLOW || op == X64_NODE_WITH_CARRY ? value : 0;
  }
  if (node->op != DAG_COMPARE) return 0;
  bool is_below = node->detail == IR_ULT || (node->detail == IR_UGT && dag_op(dag, node->b) != DAG_CONSTANT);
  return is_below && select_can_absorb(selector, value) ? value : 0;
}

void x64_select_carry(Selector *selector, DagValue truth) {
  const DagNode *node = dag_node(selector->dag, truth);
  if (node->op != DAG_COMPARE || !x64_match_carry(selector, truth)) {
    add_with_immediate(selector, X64_BT_IMMEDIATE, TYPE_I32, x64_in_register(select_value(selector, truth)), 0);
    return;
  }
  MachineType type = dag_type(selector->dag, node->a);
  DagValue less = node->operands[node->detail == IR_UGT], greater = node->operands[node->detail == IR_ULT];
  int64_t immediate;
  if (x64_match_immediate(selector->dag, greater, &immediate)) {
    add_with_immediate(selector, X64_CMP_IMMEDIATE, type, x64_source(selector, less, type_size(type)), immediate);
    return;
  }
  Vreg source = select_value(selector, less);
  x64_add(selector, X64_CMP, type, NO_RESULT, source, x64_source(selector, greater, type_size(type)), 0);
}

MirInst *x64_add_cmov(Selector *selector, MachineType type, Vreg result, X64Condition condition, X64Operand if_so,
                      Vreg if_not) {
  MirInst *inst = x64_add_binary(selector, type_is_integer(type) ? X64_CMOV : X64_CHOOSE, type, result, if_not, if_so);
  inst->condition = condition;
  return inst;
}

void x64_select_compare(Selector *selector, const DagNode *node) {
  x64_add_set(selector, selector->root, compare(selector, node, true));
  x64_share_flags(selector);
}

static void add_blend(Selector *selector, MachineType type, Vreg mask, DagValue if_set, DagValue if_clear) {
  bool only_set = select_is_constant(selector, if_clear, 0);
  bool only_clear = !only_set && select_is_constant(selector, if_set, 0);
  if (!only_set && !only_clear && x64_has(selector->dag, FEATURE_AVX)) {
    Vreg source = select_value(selector, if_clear), chosen = select_value(selector, if_set);
    MirInst *inst = x64_add(selector, type == TYPE_F32 ? X64_VBLENDVPS : X64_VBLENDVPD, type,
                            mir_def_hinted(selector->root, 1), source, x64_in_register(chosen), 1);
    *x64_more(inst, 1) = mir_use(mask);
    return;
  }
  Vreg set = only_set ? selector->root : select_temporary(selector, type);
  Vreg clear = only_clear ? selector->root : select_temporary(selector, type);
  if (!only_clear)
    x64_add_binary(selector, X64_ANDPS, type, set, select_value(selector, if_set), x64_in_register(mask));
  if (!only_set)
    x64_add_binary(selector, X64_ANDNPS, type, clear, mask, x64_in_register(select_value(selector, if_clear)));
  if (!only_set && !only_clear) x64_add_binary(selector, X64_ORPS, type, selector->root, clear, x64_in_register(set));
}

/* A choice between floats by a comparison of floats needs no flags: it is a minimum, a maximum or a blend. Those
 * raise "invalid" even for a quiet NaN. */
static bool choose_by_mask(Selector *selector, const DagNode *node) {
  enum { EQUAL, LESS, AT_MOST, UNORDERED };
  MachineType type = (MachineType)node->type;
  const DagNode *test = select_match_free(selector, node->a, DAG_COMPARE);
  if (!test || !select_is_near(selector, node->a) || dag_type(selector->dag, test->a) != type) return false;
  IrPredicate predicate = (IrPredicate)test->detail;
  DagValue a = test->a, b = test->b, if_true = node->b, if_false = node->c;
  if (predicate == IR_FONE || predicate == IR_FUEQ) return false;
  if ((ir_relations(predicate) & IR_UNORDERED_FLOATS && predicate != IR_FUNO) || predicate == IR_FORD) {
    predicate = ir_negate_predicate(predicate);
    if_true = node->c;
    if_false = node->b;
  }
  if (predicate == IR_FOGT || predicate == IR_FOGE) {
    predicate = ir_swap_predicate(predicate);
    a = test->b;
    b = test->a;
  }
  unsigned variant = type - TYPE_F32, size = type_size(type);
  bool is_sole_use = selector->dag->info[node->a].uses == 1;
  if (predicate == IR_FOLT && ((if_true == a && if_false == b) || (if_true == b && if_false == a))) {
    Vreg source = select_value(selector, if_true);
    x64_add_binary(selector, (if_true == a ? X64_MINSS : X64_MAXSS) + variant, type, selector->root, source,
                   operand_of(selector, if_false, size, is_sole_use));
    return true;
  }
  Vreg mask = select_temporary(selector, type), source = select_value(selector, a);
  x64_add_binary(selector, X64_CMPSS + variant, type, mask, source, operand_of(selector, b, size, is_sole_use))
      ->immediate = predicate == IR_FOEQ   ? EQUAL
                    : predicate == IR_FOLT ? LESS
                    : predicate == IR_FOLE ? AT_MOST
                                           : UNORDERED;
  add_blend(selector, type, mask, if_true, if_false);
  return true;
}

/* Whether overwriting a value's register with the result is likely to cost no move. */
static bool is_expendable(const Selector *selector, DagValue value) {
  return dag_is_leaf(dag_op(selector->dag, value)) || !select_is_wanted(selector, value);
}

void x64_select_choice(Selector *selector, const DagNode *node) {
  MachineType type = x64_widened((MachineType)node->type);
  if ((type == TYPE_F32 || type == TYPE_F64) && !selector->dag->is_strict && choose_by_mask(selector, node)) return;
  bool swaps = is_expendable(selector, node->b) && !is_expendable(selector, node->c);
  /* Either may be the overflow bit itself, which must be asked for before its operation is selected. */
  X64Operand choices[2] = {x64_place(selector, node->b, type_size(type)),
                           x64_place(selector, node->c, type_size(type))};
  X64Condition condition = x64_select_flags(selector, node->a);
  if (x64_takes_two_tests(condition)) swaps = condition == IF_ORDERED_EQUAL;
  if (swaps) condition = x64_negate(condition);

  X64Operand if_so = choices[swaps];
  Vreg if_not = choices[!swaps].base;
  if (!type_is_integer(type)) if_so.may_be_spilled = false;
  if (condition == IF_UNORDERED_OR_UNEQUAL && type_is_integer(type)) {
    Vreg if_ordered = select_temporary(selector, type);
    x64_add_cmov(selector, type, if_ordered, IF_NOT_EQUAL, if_so, if_not);
    condition = IF_PARITY;
    if_not = if_ordered;
  }
  x64_add_cmov(selector, type, selector->root, condition, if_so, if_not);
  x64_share_flags(selector);
}

void x64_select_branch(Selector *selector, const DagNode *node) {
  X64Condition condition = x64_select_flags(selector, node->a);
  select_add(selector, MIR_BRANCH, TYPE_VOID, 0)->condition = condition;
}
