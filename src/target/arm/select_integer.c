/* Selects integer arithmetic, bit fields and extensions. */
#include "target/arm/select.h"

/* Bits `first` and up of a value. */
typedef struct BitField {
  DagValue value;
  unsigned first, width;
} BitField;

static bool match_shift_by_constant(const Dag *dag, DagValue value, DagOp op, unsigned *count) {
  int64_t constant;
  if (dag_op(dag, value) != op || !dag_match_constant(dag, dag_node(dag, value)->b, &constant)) return false;
  *count = (unsigned)constant & 31;
  return true;
}

/* The low `width` bits of a value, which may be the result of a shift to the right. */
static BitField match_low_bits(const Selector *selector, DagValue value, unsigned width) {
  const Dag *dag = selector->dag;
  DagValue shift = arm_peel(dag, value);
  unsigned count;
  if ((match_shift_by_constant(dag, shift, DAG_LSHR, &count) ||
       match_shift_by_constant(dag, shift, DAG_ASHR, &count)) &&
      count + width <= 32 && select_can_sink(selector, shift))
    return (BitField){dag_node(dag, shift)->a, count, width};
  return (BitField){value, 0, width};
}

static bool is_whole_bytes(BitField field) { return (field.width == 8 || field.width == 16) && field.first % 8 == 0; }

static void add_extraction(Selector *selector, BitField field, bool is_signed) {
  bool by_bytes = field.first == 0 && is_whole_bytes(field);
  ArmOp op = (by_bytes ? field.width == 8 ? ARM_SXTB : ARM_SXTH : ARM_SBFX) + !is_signed;
  MirInst *inst = ARM_SELECT(selector, op, mir_def(selector->root), select_use(selector, field.value));
  inst->immediate = by_bytes ? 0 : arm_bit_range(field.first, field.width);
  if (!is_signed && !field.first) select_note_extension(selector, inst, field.width);
}

static void select_extension(Selector *selector, const DagNode *node) {
  const Dag *dag = selector->dag;
  bool is_signed = node->op == DAG_SIGN_EXTEND;
  unsigned width = type_bits(dag_type(dag, node->a));
  if (select_can_absorb_load(selector, node->a)) {
    ArmOp op = width == 8 ? is_signed ? ARM_LDRSB : ARM_LDRB : is_signed ? ARM_LDRSH : ARM_LDRH;
    arm_select_load(selector, op, dag_node(dag, node->a));
  } else if (!is_signed && select_match(selector, node->a, DAG_BSWAP)) { /* The extension may then be needless. */
    Vreg low = select_temporary(selector, TYPE_I32);
    select_note_extension(
        selector, ARM_SELECT(selector, ARM_UXTH, mir_def(low), select_use(selector, dag_node(dag, node->a)->a)), width);
    ARM_SELECT(selector, ARM_REV16, mir_def(selector->root), mir_use(low));
  } else {
    add_extraction(selector, match_low_bits(selector, node->a, width), is_signed);
  }
}

/* An extension that would take an instruction of its own. */
static bool match_extension(const Selector *selector, DagValue value, BitField *field, bool *is_signed) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value);
  int64_t mask;
  *is_signed = node->op == DAG_SIGN_EXTEND;
  if (node->op == DAG_SIGN_EXTEND || node->op == DAG_ZERO_EXTEND) {
    if (dag_op(dag, node->a) == DAG_LOAD || dag_op(dag, node->a) == DAG_COMPARE) return false;
    *field = match_low_bits(selector, node->a, type_bits(dag_type(dag, node->a)));
  } else if (node->op == DAG_AND && dag_match_constant(dag, node->b, &mask) && (mask == 0xff || mask == 0xffff)) {
    *field = match_low_bits(selector, node->a, mask == 0xff ? 8 : 16);
  } else {
    return false;
  }
  return is_whole_bytes(*field) && select_can_absorb(selector, value);
}

/* Whether a multiplier is (2^a + 1) or (2^a - 1), times a power of two. Then `odd` multiplies by the first. */
static bool match_multiplier(const Dag *dag, const DagNode *multiply, ArmOperation *odd, unsigned *twos) {
  int64_t constant;
  if (!dag_match_constant(dag, multiply->b, &constant) || constant < 3) return false;
  *twos = lowest_bit((uint64_t)constant);
  uint64_t factor = (uint64_t)constant >> *twos;
  bool adds = is_power_of_two(factor - 1);
  if (!adds && !is_power_of_two(factor + 1)) return false;
  uint32_t shift = arm_shift(0, ARM_LSL, lowest_bit(adds ? factor - 1 : factor + 1));
  *odd = (ArmOperation){adds ? ARM_ADD : ARM_RSB, multiply->a, {shift, multiply->a, 0}};
  return true;
}

/* The half of a register that a factor is, signed; or none, if `value` is 0. */
typedef struct Halfword {
  DagValue value;
  bool is_top;
} Halfword;

static Halfword match_halfword(const Selector *selector, DagValue value) {
  const Dag *dag = selector->dag;
  int64_t count;
  const DagNode *shift = select_match_with_constant(selector, value, DAG_ASHR, &count);
  if (shift && count == 16) {
    const DagNode *raised = select_match_with_constant(selector, shift->a, DAG_SHL, &count);
    return raised && count == 16 ? (Halfword){raised->a, false} : (Halfword){shift->a, true};
  }
  const DagNode *extension = select_match_free(selector, value, DAG_SIGN_EXTEND);
  if (extension && dag_type(dag, extension->a) == TYPE_I16 && dag_op(dag, extension->a) != DAG_LOAD)
    return (Halfword){extension->a, false};
  return (Halfword){dag_sign_copies(dag, value) >= 16 ? value : 0, false};
}

/* Defines the root as a product; if `addend` is not 0, as that plus or minus the product. */
static void add_product(Selector *selector, const DagNode *multiply, DagValue addend, bool subtracts) {
  ArmOperation odd;
  unsigned twos;
  if (match_multiplier(selector->dag, multiply, &odd, &twos)) {
    Vreg partial = addend || twos ? select_temporary(selector, TYPE_I32) : selector->root;
    arm_add_operation(selector, &odd, partial, 0);
    if (partial == selector->root) return;
    MirInst *last = addend ? ARM_SELECT(selector, subtracts ? ARM_SUB : ARM_ADD, mir_def(selector->root),
                                        select_use(selector, addend), mir_use(partial))
                           : ARM_SELECT(selector, ARM_MOV, mir_def(selector->root), mir_use(partial));
    last->immediate = arm_shift(0, ARM_LSL, twos);
    return;
  }
  Halfword left = match_halfword(selector, multiply->a), right = match_halfword(selector, multiply->b);
  bool by_halves = left.value && right.value && !subtracts, swaps = by_halves && right.is_top;
  DagValue factors[2] = {by_halves ? left.value : multiply->a, by_halves ? right.value : multiply->b};
  MirOperand operands[4] = {mir_def(selector->root), select_use(selector, factors[swaps]),
                            select_use(selector, factors[!swaps])};
  if (addend) operands[3] = select_use(selector, addend);
  ArmOp op =
      subtracts ? ARM_MLS : (by_halves ? ARM_SMULBB + 2 * (left.is_top + right.is_top) : ARM_MUL) + (addend != 0);
  arm_add(selector, op, addend ? 4 : 3, operands);
}

/* `addend` plus or minus `term`, where the term needs no instruction of its own. */
static bool select_accumulation(Selector *selector, DagValue addend, DagValue term, bool subtracts) {
  const Dag *dag = selector->dag;
  if (dag_op(dag, addend) == DAG_CONSTANT) return false;
  if (dag_op(dag, term) == DAG_MUL && select_can_absorb(selector, term)) {
    add_product(selector, dag_node(dag, term), addend, subtracts);
    return true;
  }
  BitField field;
  bool is_signed;
  if (subtracts || !match_extension(selector, term, &field, &is_signed)) return false;
  ARM_SELECT(selector, (field.width == 8 ? ARM_SXTAB : ARM_SXTAH) + !is_signed, mir_def(selector->root),
             select_use(selector, addend), select_use(selector, field.value))
      ->immediate = arm_rotation(field.first / 8);
  return true;
}

static bool is_run_of_ones(uint32_t bits) { return bits && is_power_of_two(((uint64_t)bits >> lowest_bit(bits)) + 1); }

static bool select_mask(Selector *selector, const DagNode *node) {
  int64_t constant;
  if (!dag_match_constant(selector->dag, node->b, &constant)) return false;
  uint32_t mask = (uint32_t)constant;
  if ((mask == UINT8_MAX || mask == UINT16_MAX) && select_can_absorb_load(selector, node->a)) {
    arm_select_load(selector, mask == UINT8_MAX ? ARM_LDRB : ARM_LDRH, dag_node(selector->dag, node->a));
    return true;
  }
  bool is_immediate = arm_immediate(mask) || arm_immediate(~mask);
  if (mask & 1 && ~mask && is_run_of_ones(mask)) {
    BitField field = match_low_bits(selector, node->a, count_bits(mask));
    if (is_immediate && !field.first) return false;
    add_extraction(selector, field, false);
    return true;
  }
  if (is_immediate || !is_run_of_ones(~mask)) return false;
  ARM_SELECT(selector, ARM_BFC, mir_def_tied(selector->root, 1), select_use(selector, node->a))->immediate =
      arm_bit_range(lowest_bit(~mask), count_bits(~mask));
  return true;
}

static bool match_masked(const Selector *selector, DagValue value, uint32_t *mask) {
  const DagNode *node = dag_node(selector->dag, value);
  int64_t constant;
  if (node->op != DAG_AND || !dag_match_constant(selector->dag, node->b, &constant)) return false;
  *mask = (uint32_t)constant;
  return select_can_absorb(selector, value);
}

/* (whole & ~field) | (part << first & field) */
static bool select_insertion(Selector *selector, DagValue whole, DagValue part) {
  const Dag *dag = selector->dag;
  uint32_t kept, field, all = (uint32_t)low_bits(type_bits(dag_type(dag, whole)));
  if (!match_masked(selector, whole, &kept) || !match_masked(selector, part, &field)) return false;
  field &= all;
  if ((~kept & all) != field || !is_run_of_ones(field)) return false;
  DagValue source = dag_node(dag, part)->a;
  unsigned first = lowest_bit(field), count;
  if (first) {
    if (!match_shift_by_constant(dag, source, DAG_SHL, &count) || count != first || !select_can_sink(selector, source))
      return false;
    source = dag_node(dag, source)->a;
  }
  ARM_SELECT(selector, ARM_BFI, mir_def_tied(selector->root, 2), select_use(selector, source),
             select_use(selector, dag_node(dag, whole)->a))
      ->immediate = arm_bit_range(first, count_bits(field));
  return true;
}

/* A shift to the right of a shift to the left, or of an extension. */
static bool select_shifted_field(Selector *selector, const DagNode *node) {
  const Dag *dag = selector->dag;
  const DagNode *inner = dag_node(dag, node->a);
  bool is_signed = node->op == DAG_ASHR;
  unsigned right, left;
  if (!match_shift_by_constant(dag, selector->root, node->op, &right) || !right) return false;
  BitField field;
  if (match_shift_by_constant(dag, node->a, DAG_SHL, &left) && left <= right) {
    field = (BitField){inner->a, right - left, 32 - right};
  } else if (inner->op == (is_signed ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND) && dag_op(dag, inner->a) != DAG_LOAD &&
             right < type_bits(dag_type(dag, inner->a))) {
    field = (BitField){inner->a, right, type_bits(dag_type(dag, inner->a)) - right};
  } else {
    return false;
  }
  if (!select_can_sink(selector, node->a)) return false;
  add_extraction(selector, field, is_signed);
  return true;
}

/* Two immediates take no more instructions than movw and movt alone would. */
static bool select_in_two_steps(Selector *selector, const ArmOperation *operation) {
  int64_t constant;
  ArmOp op = operation->op;
  if ((op != ARM_ADD && op != ARM_AND && op != ARM_ORR && op != ARM_EOR) || operation->right.bits ||
      !dag_match_constant(selector->dag, operation->right.value, &constant) || (uint32_t)constant < 0x10000 ||
      dag_type(selector->dag, selector->root) != TYPE_I32)
    return false;
  uint32_t bits = (uint32_t)constant;
  if (op == ARM_AND) op = ARM_BIC, bits = ~bits;
  if (op == ARM_ADD && constant < 0) op = ARM_SUB, bits = -bits;
  if (!bits) return false;
  uint32_t low = bits & 0xffu << (lowest_bit(bits) & ~1u), high = arm_immediate(bits - low);
  if (!high) return false;
  Vreg partial = select_temporary(selector, TYPE_I32);
  arm_add_operation(selector, &(ArmOperation){op, operation->left, {arm_immediate(low), 0, 0}}, partial, 0);
  ARM_SELECT(selector, op, mir_def(selector->root), mir_use(partial))->immediate = high;
  return true;
}

/* Whether one pair of operands is a wide product that nothing else uses. */
static bool match_wide_product(const Selector *selector, const DagValue pair[2]) {
  unsigned op = dag_op(selector->dag, pair[0]);
  return (op == ARM_NODE_SMULL || op == ARM_NODE_UMULL) && pair[1] == pair[0] + 1 &&
         selector->dag->info[pair[0]].uses == 2 && selector->dag->info[pair[1]].uses == 1 &&
         select_can_sink(selector, pair[0]) && select_is_near(selector, pair[0]);
}

static void select_words(Selector *selector, const DagNode *node) {
  const DagValue *operands = &selector->dag->lists.items[node->a];
  Vreg root = selector->root;
  bool adds = node->op == DAG_ADD_PAIR || node->op == DAG_ADD_WORDS;
  for (unsigned side = 0; node->op == DAG_ADD_PAIR && side < 4; side += 2) {
    if (!match_wide_product(selector, operands + side)) continue;
    const DagNode *product = dag_node(selector->dag, operands[side]);
    ARM_SELECT(selector, product->op == ARM_NODE_SMULL ? ARM_SMLAL : ARM_UMLAL, mir_def_tied(root, 4),
               mir_def_tied(root + 1, 5), select_use(selector, product->a), select_use(selector, product->b),
               select_use(selector, operands[2 - side]), select_use(selector, operands[3 - side]));
    return;
  }
  uint32_t count = node->b / 2, last = count - 1;
  while (last && !select_is_wanted(selector, root + last)) last--;
  for (uint32_t i = 0; i <= last; i++) {
    ArmOp op = i ? adds ? ARM_ADC : ARM_SBC : adds ? ARM_ADD : ARM_SUB;
    ArmOperation word =
        arm_match_binary(selector, i < last ? op + ARM_ANDS - ARM_AND : op, operands[i], operands[count + i]);
    arm_add_operation(selector, &word, root + i, 0);
  }
}

static void select_wide_product(Selector *selector, const DagNode *node) {
  Vreg root = selector->root;
  MirOperand left = select_use(selector, node->a), right = select_use(selector, node->b);
  if (!select_is_wanted(selector, root + 1))
    ARM_SELECT(selector, ARM_MUL, mir_def(root), left, right);
  else if (node->op == ARM_NODE_SMULL && !select_is_wanted(selector, root))
    ARM_SELECT(selector, ARM_SMMUL, mir_def(root + 1), left, right);
  else
    ARM_SELECT(selector, node->op == ARM_NODE_SMULL ? ARM_SMULL : ARM_UMULL, mir_def(root), mir_def(root + 1), left,
               right);
}

static void select_saturation(Selector *selector, const DagNode *node) {
  bool subtracts = node->op == DAG_USUB_SAT || node->op == DAG_SSUB_SAT;
  bool is_unsigned = node->op == DAG_UADD_SAT || node->op == DAG_USUB_SAT;
  ArmOp narrow = (subtracts ? ARM_QSUB8 : ARM_QADD8) + (node->type == TYPE_I16 ? 2 : 0) + is_unsigned;
  arm_add_plain(selector, node->type != TYPE_I32 ? narrow : subtracts ? ARM_QSUB : ARM_QADD, 2);
}

static bool select_special_form(Selector *selector, const DagNode *node) {
  switch (node->op) {
  case DAG_ADD:
    return select_accumulation(selector, node->a, node->b, false) ||
           select_accumulation(selector, node->b, node->a, false);
  case DAG_SUB: return select_accumulation(selector, node->a, node->b, true);
  case DAG_AND: return select_mask(selector, node);
  case DAG_OR: return select_insertion(selector, node->a, node->b) || select_insertion(selector, node->b, node->a);
  case DAG_LSHR:
  case DAG_ASHR: return select_shifted_field(selector, node);
  default: return false;
  }
}

bool arm_select_integer(Selector *selector, const DagNode *node) {
  switch (node->op) {
  case DAG_ZERO_EXTEND:
  case DAG_SIGN_EXTEND: select_extension(selector, node); break;
  case DAG_MUL: add_product(selector, node, 0, false); break;
  case ARM_NODE_SMULL:
  case ARM_NODE_UMULL: select_wide_product(selector, node); break;
  case DAG_ADD_PAIR:
  case DAG_SUB_PAIR:
  case DAG_ADD_WORDS:
  case DAG_SUB_WORDS: select_words(selector, node); break;
  case DAG_SDIV: arm_add_plain(selector, ARM_SDIV, 2); break;
  case DAG_UDIV: arm_add_plain(selector, ARM_UDIV, 2); break;
  case ARM_NODE_USAT: arm_add_plain(selector, ARM_USAT, 1)->immediate = node->detail; break;
  case DAG_CTLZ: arm_add_plain(selector, ARM_CLZ, 1); break;
  case DAG_BITREVERSE: arm_add_plain(selector, ARM_RBIT, 1); break;
  case DAG_BSWAP: arm_add_plain(selector, node->type == TYPE_I16 ? ARM_REV16 : ARM_REV, 1); break;
  case DAG_UADD_SAT:
  case DAG_SADD_SAT:
  case DAG_USUB_SAT:
  case DAG_SSUB_SAT: select_saturation(selector, node); break;
  default: {
    ArmOperation operation;
    if (select_special_form(selector, node)) break;
    if (!arm_match_operation(selector, selector->root, &operation)) return false;
    if (!select_in_two_steps(selector, &operation)) arm_add_operation(selector, &operation, selector->root, 0);
  }
  }
  return true;
}
