/* Selection of scalar integer arithmetic. */
#include "target/x64/select.h"

static Vreg temporary(Selector *selector, MachineType type) { return select_temporary(selector, x64_widened(type)); }

/* Adds `result = OP m`. */
static MirInst *add_unary(Selector *selector, X64Opcode opcode, MachineType type, Vreg result, X64Operand m) {
  return x64_add(selector, opcode, type, m.form == FORM_VALUE ? mir_def_hinted(result, 1) : mir_def(result), 0, m, 0);
}

/* Adds `result = a OP b` for an instruction of the ADD family or IMUL, with whichever operand is in memory as m. */
static MirInst *add_arithmetic(Selector *selector, X64Opcode opcode, MachineType type, Vreg result, DagValue a,
                               DagValue b) {
  unsigned size = type_size(type);
  int64_t immediate;
  if (x64_match_immediate(selector->dag, b, &immediate)) {
    if (opcode != X64_IMUL)
      return x64_add_in_place(selector, opcode + X64_WITH_IMMEDIATE, type, result, select_value(selector, a),
                              immediate);
    MirInst *inst = add_unary(selector, X64_IMUL_IMMEDIATE, type, result, x64_source(selector, a, size));
    inst->immediate = immediate;
    return inst;
  }
  bool swaps = (x64_descriptions[opcode].traits & COMMUTES) && x64_is_in_memory(selector, a, size) &&
               !x64_is_in_memory(selector, b, size);
  Vreg source = select_value(selector, swaps ? b : a);
  return x64_add_binary(selector, opcode, type, result, source, x64_source(selector, swaps ? a : b, size));
}

static void add_lea(Selector *selector, MachineType type, Vreg result, Vreg base, Vreg index, unsigned scale) {
  X64Operand address = {.form = FORM_MEMORY | FORM_INDEX | (base ? FORM_BASE : 0), .base = base, .index = index};
  address.scale = (uint8_t)scale;
  x64_add(selector, X64_LEA, type, mir_def_hinted(result, 1), 0, address, 0);
}

static void add_shift_left(Selector *selector, MachineType type, Vreg result, Vreg source, unsigned count) {
  if (count == 1)
    x64_add(selector, X64_ADD, type, mir_def_hinted(result, 1), source, x64_in_register(source), 0);
  else if (count == 2 || count == 3)
    add_lea(selector, type, result, 0, source, count);
  else
    x64_add_in_place(selector, X64_SHL, type, result, source, count);
}

/* Adds `root = value ± carry`, if that is what `other` is. The carry may come on top of another term. */
static bool select_with_carry(Selector *selector, X64Opcode opcode, MachineType type, DagValue value, DagValue other) {
  DagValue carry = x64_match_carry(selector, other);
  if (!carry) return false;
  const DagNode *inner = select_match(selector, value, opcode == X64_ADC ? DAG_ADD : DAG_SUB);
  x64_select_carry(selector, carry);
  if (inner)
    add_arithmetic(selector, opcode, type, selector->root, inner->a, inner->b);
  else
    x64_add_in_place(selector, opcode + X64_WITH_IMMEDIATE, type, selector->root, select_value(selector, value), 0);
  return true;
}

/* In h × 33 + c, the two additions need not both wait for the shift. */
static bool select_hash_step(Selector *selector, MachineType type, DagValue product, DagValue term) {
  const DagNode *node = select_match(selector, product, DAG_MUL);
  int64_t factor;
  if (!node || !x64_match_immediate(selector->dag, node->b, &factor) || factor < 15 || !x64_is_in_loop(selector))
    return false;
  bool adds = is_power_of_two((uint64_t)factor - 1);
  if (!adds && !is_power_of_two((uint64_t)factor + 1)) return false;
  Vreg source = select_value(selector, node->a), sum = temporary(selector, type), shifted = temporary(selector, type);
  x64_add_binary(selector, adds ? X64_ADD : X64_SUB, type, sum, select_value(selector, term), x64_in_register(source));
  add_shift_left(selector, type, shifted, source, lowest_bit((uint64_t)factor + (adds ? -1 : 1)));
  x64_add_binary(selector, X64_ADD, type, selector->root, shifted, x64_in_register(sum));
  return true;
}

static void select_add_or_lea(Selector *selector, const DagNode *node, MachineType type) {
  unsigned size = type_size(type);
  X64Operand address;
  bool adds_constant = dag_op(selector->dag, node->b) == DAG_CONSTANT;
  if (!adds_constant &&
      (select_with_carry(selector, X64_ADC, type, node->a, node->b) ||
       select_with_carry(selector, X64_ADC, type, node->b, node->a) ||
       select_hash_step(selector, type, node->a, node->b) || select_hash_step(selector, type, node->b, node->a)))
    return;
  bool reads_memory =
      !adds_constant && (x64_is_in_memory(selector, node->a, size) || x64_is_in_memory(selector, node->b, size));
  if (!reads_memory && x64_match_lea(selector, &address)) {
    x64_add(selector, X64_LEA, type, mir_def(selector->root), 0, address, 0);
    return;
  }
  MirInst *inst = add_arithmetic(selector, X64_ADD, type, selector->root, node->a, node->b);
  if (!(inst->form & FORM_MEMORY)) inst->operands[0].constraint = MIR_HINTED;
  if (adds_constant && inst->immediate < 0) x64_share_flags(selector);
}

static void select_subtract(Selector *selector, const DagNode *node, MachineType type) {
  if (select_with_carry(selector, X64_SBB, type, node->a, node->b)) return;
  if (select_is_constant(selector, node->a, 0)) {
    x64_add_in_place(selector, X64_NEG, type, selector->root, select_value(selector, node->b), 0);
    return;
  }
  add_arithmetic(selector, X64_SUB, type, selector->root, node->a, node->b);
  x64_share_flags(selector);
}

static bool is_lea_factor(uint64_t factor) { return factor == 3 || factor == 5 || factor == 9; }

/* Two steps of a cycle each are quicker than imul's three. */
static bool multiply_by_steps(Selector *selector, MachineType type, DagValue value, uint64_t factor) {
  Vreg result = selector->root;
  unsigned shift = lowest_bit(factor);
  uint64_t odd = factor >> shift, first = odd % 9 == 0 ? 9 : odd % 5 == 0 ? 5 : 3;
  bool is_product = odd % first == 0 && (shift ? odd == first : odd == first || is_lea_factor(odd / first));
  if (!is_product && (shift || !is_power_of_two(factor - 1))) return false;

  Vreg source = select_value(selector, value), step = factor == first ? result : temporary(selector, type);
  if (!is_product) {
    add_shift_left(selector, type, step, source, lowest_bit(factor - 1));
    x64_add_binary(selector, X64_ADD, type, result, step, x64_in_register(source));
    return true;
  }
  add_lea(selector, type, step, source, source, lowest_bit(first - 1));
  if (shift)
    add_shift_left(selector, type, result, step, shift);
  else if (step != result)
    add_lea(selector, type, result, step, step, lowest_bit(odd / first - 1));
  return true;
}

/* These take more bytes than imul, so they are kept for loops. */
static bool multiply_by_longer_steps(Selector *selector, MachineType type, DagValue value, uint64_t factor) {
  unsigned shift = lowest_bit(factor - 1);
  bool is_two_leas = shift && shift <= 3 && is_lea_factor((factor - 1) >> shift);
  if (!x64_is_in_loop(selector) || (!is_two_leas && !is_power_of_two(factor + 1))) return false;
  Vreg source = select_value(selector, value), step = temporary(selector, type);
  if (is_two_leas) {
    add_lea(selector, type, step, source, source, lowest_bit(((factor - 1) >> shift) - 1));
    add_lea(selector, type, selector->root, source, step, shift);
  } else {
    add_shift_left(selector, type, step, source, lowest_bit(factor + 1));
    x64_add_binary(selector, X64_SUB, type, selector->root, step, x64_in_register(source));
  }
  return true;
}

static void select_multiply(Selector *selector, const DagNode *node, MachineType type) {
  int64_t factor;
  if (!x64_match_immediate(selector->dag, node->b, &factor) || factor < 3 ||
      (!multiply_by_steps(selector, type, node->a, (uint64_t)factor) &&
       !multiply_by_longer_steps(selector, type, node->a, (uint64_t)factor)))
    add_arithmetic(selector, X64_IMUL, type, selector->root, node->a, node->b);
}

/* Extensions. */

static void add_zero_extension(Selector *selector, Vreg result, X64Operand m, unsigned size) {
  MirInst *inst = add_unary(selector, size == 1 ? X64_MOVZB : size == 2 ? X64_MOVZW : X64_MOV, TYPE_I32, result, m);
  if (m.form == FORM_VALUE) select_note_extension(selector, inst, 8 * size);
}

static Vreg zero_extended(Selector *selector, DagValue value) {
  unsigned size = type_size(dag_type(selector->dag, value));
  Vreg result = temporary(selector, TYPE_I32);
  add_zero_extension(selector, result, x64_place(selector, value, size), size);
  return result;
}

static void select_zero_extension(Selector *selector, const DagNode *node) {
  unsigned size = type_size(dag_type(selector->dag, node->a));
  if (size == 1 && x64_select_wide_truth(selector, node->a)) return;
  add_zero_extension(selector, selector->root, x64_source(selector, node->a, size), size);
}

static void select_sign_extension(Selector *selector, const DagNode *node, MachineType type) {
  unsigned size = type_size(dag_type(selector->dag, node->a));
  X64Opcode opcode = size == 1 ? X64_MOVSB : size == 2 ? X64_MOVSW : X64_MOVSL;
  add_unary(selector, opcode, type, selector->root, x64_source(selector, node->a, size));
}

/* Shifts. */

/* The processor takes a count modulo 32 or 64, so a mask that does the same is dropped. */
static Vreg shift_count(Selector *selector, DagValue count, MachineType type) {
  const Dag *dag = selector->dag;
  int64_t needed = type == TYPE_I64 ? 63 : 31, mask;
  for (;;) {
    const DagNode *node = dag_node(dag, count);
    bool keeps_count = node->op == DAG_ZERO_EXTEND || node->op == DAG_TRUNCATE ||
                       (node->op == DAG_AND && dag_match_constant(dag, node->b, &mask) && (mask & needed) == needed);
    if (!keeps_count || select_is_wanted(selector, count) || !select_can_sink(selector, count)) break;
    count = node->a;
  }
  return select_value(selector, count);
}

static void select_shift(Selector *selector, const DagNode *node) {
  static const uint16_t opcodes[] = {
      [DAG_SHL] = X64_SHL, [DAG_LSHR] = X64_SHR, [DAG_ASHR] = X64_SAR, [DAG_ROTL] = X64_ROL, [DAG_ROTR] = X64_ROR};
  static const uint16_t without_flags[] = {[DAG_SHL] = X64_SHLX, [DAG_LSHR] = X64_SHRX, [DAG_ASHR] = X64_SARX};
  MachineType type = (MachineType)node->type;
  X64Opcode opcode = (X64Opcode)opcodes[node->op];
  int64_t count = 0;
  bool is_constant = dag_match_constant(selector->dag, node->b, &count);
  if (is_constant) count &= type_bits(type) - 1;
  Vreg result = selector->root;
  Vreg source =
      opcode == X64_SHR && type_is_narrow(type) ? zero_extended(selector, node->a) : select_value(selector, node->a);
  if (opcode == X64_SHL || opcode == X64_SHR) type = x64_widened(type);
  DagValue widest = opcode == X64_SHL ? result : node->a;
  if (is_constant && count < 32 && (opcode == X64_SHL || opcode == X64_SHR) &&
      dag_known_zeros(selector->dag, widest) >> 32 == UINT32_MAX)
    type = TYPE_I32;

  bool has_bmi2 = !type_is_narrow(type) && x64_has(selector->dag, FEATURE_BMI2);
  if (is_constant && opcode == X64_SHL) {
    add_shift_left(selector, type, result, source, (unsigned)count);
  } else if (is_constant && has_bmi2 && dag_op_has(node->op, DAG_OP_ROTATION)) {
    add_unary(selector, X64_RORX, type, result, x64_in_register(source))->immediate =
        (opcode == X64_ROL ? -count : count) & (type_bits(type) - 1);
  } else if (is_constant) {
    x64_add_in_place(selector, opcode, type, result, source, count);
  } else if (has_bmi2 && dag_op_has(node->op, DAG_OP_SHIFT)) {
    x64_add(selector, without_flags[node->op], type, mir_def_hinted(result, 2), shift_count(selector, node->b, type),
            x64_in_register(source), 0);
  } else {
    Vreg amount = shift_count(selector, node->b, type);
    MirInst *inst = x64_add(selector, opcode + X64_BY_REGISTER, type, mir_def_tied(result, 1), source, NO_OPERAND, 1);
    *x64_more(inst, 1) = mir_use_fixed(amount, RCX);
  }
}

static void select_funnel_shift(Selector *selector, const DagNode *node, MachineType type) {
  bool is_left = node->op == DAG_FSHL;
  int64_t count = 0;
  bool is_constant = dag_match_constant(selector->dag, node->c, &count);
  Vreg shifted = select_value(selector, is_left ? node->a : node->b),
       filler = select_value(selector, is_left ? node->b : node->a);
  Vreg amount = is_constant ? 0 : shift_count(selector, node->c, type);
  X64Opcode opcode = (X64Opcode)((is_left ? X64_SHLD : X64_SHRD) + (is_constant ? 0 : X64_BY_REGISTER));
  MirInst *inst = x64_add(selector, opcode, type, mir_def_tied(selector->root, 2), filler, NO_OPERAND, 2 - is_constant);
  inst->operands[2] = mir_use(shifted);
  if (is_constant)
    inst->immediate = count & (type_bits(type) - 1);
  else
    inst->operands[3] = mir_use_fixed(amount, RCX);
}

/* Logic. */

/* The x of ~x. */
static DagValue match_not(const Selector *selector, DagValue value) {
  return select_match(selector, value, DAG_XOR) ? select_match_not(selector, value) : 0;
}

/* The n of 1 << n. */
static DagValue match_bit(const Selector *selector, DagValue value) {
  const DagNode *node = select_match(selector, value, DAG_SHL);
  return node && select_is_constant(selector, node->a, 1) ? node->b : 0;
}

static void add_bit_change(Selector *selector, X64Opcode opcode, MachineType type, DagValue value, DagValue bit) {
  Vreg source = select_value(selector, value), number = shift_count(selector, bit, type);
  MirInst *inst = x64_add(selector, opcode, type, mir_def_tied(selector->root, 2), number, NO_OPERAND, 1);
  inst->operands[2] = mir_use(source);
}

/* Shorter than making a mask of 64 bits, though worse than using one that is kept in a register. */
static void shift_out_and_back(Selector *selector, X64Opcode out, X64Opcode back, DagValue value, unsigned count) {
  Vreg shifted = temporary(selector, TYPE_I64);
  x64_add_in_place(selector, out, TYPE_I64, shifted, select_value(selector, value), count);
  x64_add_in_place(selector, back, TYPE_I64, selector->root, shifted, count);
}

static void select_mask(Selector *selector, const DagNode *node, MachineType type, int64_t constant) {
  uint64_t mask = (uint64_t)constant & low_bits(type_bits((MachineType)node->type));
  unsigned size = mask == UINT8_MAX ? 1 : mask == UINT16_MAX ? 2 : mask == UINT32_MAX ? 4 : 0;
  bool is_kept = x64_is_in_loop(selector) || selector->dag->info[node->b].uses > 3;
  if (size)
    add_zero_extension(selector, selector->root, x64_source(selector, node->a, size), size);
  else if (fits_unsigned(mask, 32))
    x64_add_in_place(selector, X64_AND_IMMEDIATE, TYPE_I32, selector->root, select_value(selector, node->a),
                     (int32_t)mask);
  else if (!is_kept && is_power_of_two(mask + 1))
    shift_out_and_back(selector, X64_SHL, X64_SHR, node->a, 64 - count_bits(mask));
  else if (!is_kept && !fits_signed(constant, 32) && is_power_of_two(-mask))
    shift_out_and_back(selector, X64_SHR, X64_SHL, node->a, 64 - count_bits(mask));
  else
    add_arithmetic(selector, X64_AND, type, selector->root, node->a, node->b);
}

/* The instructions that do `a & f(b)` at once. */
static bool select_and_with(Selector *selector, MachineType type, DagValue a, DagValue b) {
  const Dag *dag = selector->dag;
  Vreg result = selector->root;
  DagValue inverse = match_not(selector, b), bit = inverse ? match_bit(selector, inverse) : 0;
  const DagNode *sum = select_match(selector, b, DAG_ADD), *difference = select_match(selector, b, DAG_SUB);
  bool has_bmi = x64_has(dag, FEATURE_BMI);
  if (sum && !select_is_constant(selector, sum->b, -1)) sum = NULL;

  if (bit) {
    add_bit_change(selector, X64_BTR, type, a, bit);
  } else if (has_bmi && sum && sum->a == a) {
    add_unary(selector, X64_BLSR, type, result, x64_place(selector, a, type_size(type)));
  } else if (has_bmi && difference && difference->b == a && select_is_constant(selector, difference->a, 0)) {
    add_unary(selector, X64_BLSI, type, result, x64_place(selector, a, type_size(type)));
  } else if (x64_has(dag, FEATURE_BMI2) && sum && (bit = match_bit(selector, sum->a))) {
    Vreg count = select_value(selector, bit);
    x64_add(selector, X64_BZHI, type, mir_def(result), count, x64_source(selector, a, type_size(type)), 0);
  } else if (has_bmi && inverse) {
    Vreg source = select_value(selector, inverse);
    x64_add_binary(selector, X64_ANDN, type, result, source, x64_source(selector, a, type_size(type)));
  } else {
    return false;
  }
  return true;
}

static void select_and(Selector *selector, const DagNode *node, MachineType type) {
  int64_t constant;
  if (dag_match_constant(selector->dag, node->b, &constant))
    select_mask(selector, node, type, constant);
  else if (type_is_narrow(node->type) ||
           (!select_and_with(selector, type, node->a, node->b) && !select_and_with(selector, type, node->b, node->a)))
    add_arithmetic(selector, X64_AND, type, selector->root, node->a, node->b);
}

static void select_or(Selector *selector, const DagNode *node, MachineType type) {
  DagValue bit;
  if (node->flags & DAG_DISJOINT)
    select_add_or_lea(selector, node, type);
  else if ((bit = match_bit(selector, node->b)))
    add_bit_change(selector, X64_BTS, type, node->a, bit);
  else if ((bit = match_bit(selector, node->a)))
    add_bit_change(selector, X64_BTS, type, node->b, bit);
  else
    add_arithmetic(selector, X64_OR, type, selector->root, node->a, node->b);
}

/* bsr gives the number of the highest bit; both scans set the zero flag, and no result, if there is none. */
static void add_scan(Selector *selector, const DagNode *count, Vreg position) {
  MachineType type = (MachineType)count->type;
  bool is_leading = count->op == DAG_CTLZ;
  X64Operand m = x64_in_register(select_value(selector, count->a));
  Vreg found = count->detail ? position : temporary(selector, type);
  /* So they wait for what their register held, which had better be their operand. */
  add_unary(selector, is_leading ? X64_BSR : X64_BSF, type, found, m)->operands[0] = mir_def_tied(found, 1);
  if (count->detail) return;
  Vreg none = select_constant(selector, type, is_leading ? 2 * type_bits(type) - 1 : type_bits(type));
  x64_add_cmov(selector, type, position, IF_EQUAL, x64_in_register(none), found);
}

/* The leading zeros, with all the bits of a position flipped, are what bsr gives. */
static bool select_logarithm(Selector *selector, DagValue zeros, DagValue flipped) {
  const DagNode *count = select_match(selector, zeros, DAG_CTLZ);
  if (!count || x64_has(selector->dag, FEATURE_LZCNT) ||
      !select_is_constant(selector, flipped, type_bits(count->type) - 1))
    return false;
  add_scan(selector, count, selector->root);
  return true;
}

static void select_xor(Selector *selector, const DagNode *node, MachineType type) {
  const DagNode *sum = x64_has(selector->dag, FEATURE_BMI) ? select_match(selector, node->a, DAG_ADD) : NULL;
  if (select_is_constant(selector, node->b, -1))
    x64_add_in_place(selector, X64_NOT, type, selector->root, select_value(selector, node->a), 0);
  else if (sum && sum->a == node->b && select_is_constant(selector, sum->b, -1))
    add_unary(selector, X64_BLSMSK, type, selector->root, x64_place(selector, node->b, type_size(type)));
  else if (!select_logarithm(selector, node->a, node->b))
    add_arithmetic(selector, X64_XOR, type, selector->root, node->a, node->b);
}

static void select_count_zeros(Selector *selector, const DagNode *node, MachineType type) {
  bool is_leading = node->op == DAG_CTLZ;
  /* Where tzcnt is unknown it runs as bsf, which is the same unless the operand is zero. */
  if (is_leading ? x64_has(selector->dag, FEATURE_LZCNT) : node->detail || x64_has(selector->dag, FEATURE_BMI)) {
    add_unary(selector, is_leading ? X64_LZCNT : X64_TZCNT, type, selector->root,
              x64_source(selector, node->a, type_size(type)));
    return;
  }
  Vreg position = is_leading ? temporary(selector, type) : selector->root;
  add_scan(selector, node, position);
  if (is_leading)
    x64_add_in_place(selector, X64_XOR_IMMEDIATE, TYPE_I32, selector->root, position, type_bits(type) - 1);
}

static void select_absolute(Selector *selector, const DagNode *node, MachineType type) {
  Vreg source = select_value(selector, node->a), negated = temporary(selector, type);
  x64_add_in_place(selector, X64_NEG, type, negated, source, 0);
  x64_add_cmov(selector, type, selector->root, IF_SIGN, x64_in_register(source), negated);
}

/* Two results. */

/* A multiplication or division of %rax by m, into %rax and %rdx. A result that is 0 is not wanted. */
static void add_wide(Selector *selector, X64Opcode opcode, const DagNode *node, Vreg low, Vreg high) {
  MachineType type = (MachineType)node->type;
  bool divides = opcode == X64_DIV || opcode == X64_IDIV;
  /* A constant factor has to be put in a register anyway, and it may as well be %rax. */
  bool swaps = !divides && dag_op(selector->dag, node->b) == DAG_CONSTANT;
  Vreg first = select_value(selector, swaps ? node->b : node->a);
  X64Operand m = x64_source(selector, swaps ? node->a : node->b, type_size(type));
  if (!low) low = temporary(selector, type);
  if (!high) high = temporary(selector, type);
  if (opcode == X64_MUL_WIDE && node->op != DAG_UMUL_OVERFLOW && x64_has(selector->dag, FEATURE_BMI2)) {
    MirOperand *more = x64_more(x64_add(selector, X64_MULX, type, mir_def(high), 0, m, 2), 2);
    more[0] = mir_use_fixed(first, RDX);
    more[1] = mir_def(low);
    return;
  }
  MirOperand *more = x64_more(x64_add(selector, opcode, type, NO_RESULT, 0, m, 3), 3);
  more[0] = mir_use_fixed(first, RAX);
  more[1] = mir_def_fixed(low, RAX);
  more[2] = divides ? mir_def_early_fixed(high, RDX) : mir_def_fixed(high, RDX);
}

X64Condition x64_select_overflow(Selector *selector, DagValue value) {
  const DagNode *node = dag_node(selector->dag, value);
  MachineType type = (MachineType)node->type;
  switch (node->op) {
  case DAG_UADD_OVERFLOW:
  case DAG_SADD_OVERFLOW: add_arithmetic(selector, X64_ADD, type, value, node->a, node->b); break;
  case DAG_USUB_OVERFLOW:
  case DAG_SSUB_OVERFLOW: add_arithmetic(selector, X64_SUB, type, value, node->a, node->b); break;
  case DAG_SMUL_OVERFLOW: add_arithmetic(selector, X64_IMUL, type, value, node->a, node->b); break;
  default: add_wide(selector, X64_MUL_WIDE, node, value, 0);
  }
  X64Condition condition = node->op == DAG_UADD_OVERFLOW || node->op == DAG_USUB_OVERFLOW ? IF_BELOW : IF_OVERFLOW;
  if (select_is_wanted(selector, value + 1)) x64_add_set(selector, value + 1, condition);
  return condition;
}

static void select_pair(Selector *selector, const DagNode *node, MachineType type) {
  const DagValue *parts = selector->dag->lists.items + node->a;
  bool adds = node->op == DAG_ADD_PAIR;
  add_arithmetic(selector, adds ? X64_ADD : X64_SUB, type, selector->root, parts[0], parts[2]);
  if (select_is_wanted(selector, selector->root + 1))
    add_arithmetic(selector, adds ? X64_ADC : X64_SBB, type, selector->root + 1, parts[1], parts[3]);
}

static void select_carrying(Selector *selector, const DagNode *node, MachineType type) {
  x64_select_carry(selector, node->c);
  add_arithmetic(selector, node->detail ? X64_SBB : X64_ADC, type, selector->root, node->a, node->b);
  if (select_is_wanted(selector, selector->root + 1)) x64_add_set(selector, selector->root + 1, IF_BELOW);
  x64_share_flags(selector);
}

static void select_byte_swap(Selector *selector, const DagNode *node, MachineType type) {
  if (x64_has(selector->dag, FEATURE_MOVBE) && x64_is_in_memory(selector, node->a, type_size(type)))
    add_unary(selector, X64_MOVBE, type, selector->root, x64_source(selector, node->a, type_size(type)));
  else
    x64_add_in_place(selector, X64_BSWAP, type, selector->root, select_value(selector, node->a), 0);
}

void x64_select_integer(Selector *selector, const DagNode *node) {
  MachineType type = x64_widened((MachineType)node->type);
  Vreg root = selector->root;
  switch (node->op) {
  case DAG_ADD: select_add_or_lea(selector, node, type); break;
  case DAG_SUB: select_subtract(selector, node, type); break;
  case DAG_MUL: select_multiply(selector, node, type); break;
  case DAG_AND: select_and(selector, node, type); break;
  case DAG_OR: select_or(selector, node, type); break;
  case DAG_XOR: select_xor(selector, node, type); break;
  case DAG_SHL:
  case DAG_LSHR:
  case DAG_ASHR:
  case DAG_ROTL:
  case DAG_ROTR: select_shift(selector, node); break;
  case DAG_FSHL:
  case DAG_FSHR: select_funnel_shift(selector, node, type); break;
  case DAG_ZERO_EXTEND: select_zero_extension(selector, node); break;
  case DAG_SIGN_EXTEND: select_sign_extension(selector, node, type); break;
  case DAG_ABS: select_absolute(selector, node, type); break;
  case DAG_CTLZ:
  case DAG_CTTZ: select_count_zeros(selector, node, type); break;
  case DAG_CTPOP: add_unary(selector, X64_POPCNT, type, root, x64_source(selector, node->a, type_size(type))); break;
  case DAG_BSWAP: select_byte_swap(selector, node, type); break;
  case X64_NODE_WITH_CARRY: select_carrying(selector, node, type); break;
  case DAG_UDIV: add_wide(selector, X64_DIV, node, root, 0); break;
  case DAG_SDIV: add_wide(selector, X64_IDIV, node, root, 0); break;
  case DAG_UREM: add_wide(selector, X64_DIV, node, 0, root); break;
  case DAG_SREM: add_wide(selector, X64_IDIV, node, 0, root); break;
  case DAG_UDIVREM: add_wide(selector, X64_DIV, node, root, root + 1); break;
  case DAG_SDIVREM: add_wide(selector, X64_IDIV, node, root, root + 1); break;
  case DAG_UMULH: add_wide(selector, X64_MUL_WIDE, node, 0, root); break;
  case DAG_SMULH: add_wide(selector, X64_IMUL_WIDE, node, 0, root); break;
  case DAG_UMUL_WIDE: add_wide(selector, X64_MUL_WIDE, node, root, root + 1); break;
  case DAG_SMUL_WIDE: add_wide(selector, X64_IMUL_WIDE, node, root, root + 1); break;
  case DAG_ADD_PAIR:
  case DAG_SUB_PAIR: select_pair(selector, node, type); break;
  case DAG_UADD_OVERFLOW:
  case DAG_SADD_OVERFLOW:
  case DAG_USUB_OVERFLOW:
  case DAG_SSUB_OVERFLOW:
  case DAG_UMUL_OVERFLOW:
  case DAG_SMUL_OVERFLOW:
    x64_select_overflow(selector, root);
    x64_share_flags(selector);
    break;
  default: trap_bug(selector->function->arena->trap, "x86-64 cannot select integer operation %d", node->op);
  }
}
