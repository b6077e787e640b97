/* Selects integer arithmetic, folding shifts, extensions and multiplications into it, and finding bit fields.
 * I8 and I16 use the 32-bit instructions. */
#include "target/a64/select.h"

enum { WITH_IMMEDIATE = A64_ADD_I - A64_ADD, WITH_EXTENSION = A64_ADD_E - A64_ADD };

static const DagNode *match_extension(const Selector *selector, DagValue value) {
  const DagNode *node = select_match_free(selector, value, DAG_ZERO_EXTEND);
  return node ? node : select_match_free(selector, value, DAG_SIGN_EXTEND);
}

/* A load can extend what it reads. */
static bool extends_for_free(const Selector *selector, const DagNode *extension) {
  return dag_op(selector->dag, extension->a) == DAG_LOAD &&
         (extension->op == DAG_ZERO_EXTEND || selector->dag->info[extension->a].uses == 1);
}

/* The instructions for an operation on bits. */
static const struct {
  uint16_t on_registers, with_immediate, with_inverse;
  uint8_t in_operand; /* A64Shift */
} forms[] = {
    [DAG_AND] = {A64_AND, A64_AND_I, A64_BIC, 0},       [DAG_OR] = {A64_ORR, A64_ORR_I, A64_ORN, 0},
    [DAG_XOR] = {A64_EOR, A64_EOR_I, A64_EON, 0},       [DAG_SHL] = {A64_LSLV, A64_LSL, 0, A64_SHIFT_LSL},
    [DAG_LSHR] = {A64_LSRV, A64_LSR, 0, A64_SHIFT_LSR}, [DAG_ASHR] = {A64_ASRV, A64_ASR, 0, A64_SHIFT_ASR},
    [DAG_ROTR] = {A64_RORV, 0, 0, A64_SHIFT_ROR},
};

A64Shifted a64_match_shifted(const Selector *selector, DagValue value, bool may_extend) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value);
  A64Shifted shifted = {.value = value};
  int64_t count;
  bool is_shift =
      node->op == DAG_SHL || ((node->op == DAG_LSHR || node->op == DAG_ASHR) && !type_is_narrow(node->type));
  if (is_shift && !select_is_wanted(selector, value) && select_match_with_constant(selector, value, node->op, &count) &&
      (uint64_t)count < type_bits(node->type))
    shifted = (A64Shifted){node->a, false, forms[node->op].in_operand, (uint8_t)count};
  if (!may_extend || shifted.mode != A64_SHIFT_LSL || shifted.amount > 4 || select_is_wanted(selector, shifted.value))
    return shifted;
  const DagNode *extension = match_extension(selector, shifted.value);
  if (!extension || extends_for_free(selector, extension) || !select_is_near(selector, shifted.value)) return shifted;
  unsigned mode = (extension->op == DAG_SIGN_EXTEND ? A64_SXTB : A64_UXTB) + a64_log_size(dag_type(dag, extension->a));
  return (A64Shifted){extension->a, true, (uint8_t)mode, shifted.amount};
}

static MirInst *add_binary(Selector *selector, A64Opcode opcode, MachineType type, Vreg result, MirOperand left,
                           A64Shifted right) {
  MirOperand operands[] = {mir_def(result), left, select_use(selector, right.value)};
  MirInst *inst = select_add_with(selector, opcode, type, operands + !result, 2 + (result != 0));
  inst->form = right.mode;
  inst->scale = right.amount;
  return inst;
}

void a64_select_arithmetic(Selector *selector, A64Opcode opcode, MachineType type, Vreg result, DagValue left,
                           DagValue right) {
  static const uint16_t opposites[] = {A64_SUB, A64_SUBS, A64_ADD, A64_ADDS, A64_CMP, A64_CMN};
  int64_t constant;
  if (dag_match_constant(selector->dag, right, &constant)) {
    uint64_t size = constant < 0 ? -(uint64_t)constant : (uint64_t)constant;
    if (a64_is_arithmetic(size)) {
      MirOperand operands[] = {mir_def(result), select_use(selector, left)};
      A64Opcode chosen = constant < 0 ? opposites[opcode - A64_ADD] : opcode;
      select_add_with(selector, chosen + WITH_IMMEDIATE, type, operands + !result, 1 + (result != 0))->immediate =
          (int64_t)size;
      return;
    }
  }
  A64Shifted shifted = a64_match_shifted(selector, right, !select_is_constant(selector, left, 0));
  if (shifted.value == right && (opcode == A64_ADD || opcode == A64_ADDS || opcode == A64_CMN)) {
    A64Shifted other = a64_match_shifted(selector, left, true);
    if (other.value != left) {
      shifted = other;
      left = right;
    }
  }
  MirOperand first = shifted.is_extended ? select_use(selector, left) : a64_use_or_zero(selector, left);
  add_binary(selector, opcode + (shifted.is_extended ? WITH_EXTENSION : 0), type, result, first, shifted);
}

/* The I32 that an I64 extends in the given way, as a virtual register's source; or 0. */
static DagValue narrow_factor(const Selector *selector, DagValue value, DagOp extension) {
  const DagNode *node = select_match_free(selector, value, extension);
  if (node && dag_type(selector->dag, node->a) == TYPE_I32)
    return dag_op(selector->dag, node->a) == DAG_LOAD && selector->dag->info[value].uses > 1 ? value : node->a;
  int64_t constant;
  return dag_match_constant(selector->dag, value, &constant) && fits_unsigned((uint64_t)constant, 31) ? value : 0;
}

/* `addend` may be 0. */
static void select_product(Selector *selector, const DagNode *product, DagValue addend) {
  static const struct {
    DagOp extension;
    uint16_t alone, adding;
  } forms[] = {{DAG_SIGN_EXTEND, A64_SMULL, A64_SMADDL}, {DAG_ZERO_EXTEND, A64_UMULL, A64_UMADDL}};
  DagValue a = product->a, b = product->b;
  A64Opcode opcode = addend ? A64_MADD : A64_MUL;
  for (size_t i = 0; product->type == TYPE_I64 && i < COUNT_OF(forms); i++) {
    DagValue narrow_a = narrow_factor(selector, product->a, forms[i].extension),
             narrow_b = narrow_factor(selector, product->b, forms[i].extension);
    if (!narrow_a || !narrow_b) continue;
    a = narrow_a;
    b = narrow_b;
    opcode = addend ? forms[i].adding : forms[i].alone;
  }
  MirOperand operands[] = {a64_result(selector), select_use(selector, a), select_use(selector, b),
                           addend ? select_use(selector, addend) : a64_zero()};
  select_add_with(selector, opcode, product->type, operands, addend ? 4 : 3);
}

/* Whether a factor is a power of two plus or minus one, times a power of two, with at most two steps in all. */
static bool is_cheap_factor(int64_t factor) {
  if (factor < 3 || factor > INT32_MAX) return false;
  return is_power_of_two((uint64_t)(factor >> lowest_bit((uint64_t)factor)) - 1) ||
         is_power_of_two((uint64_t)factor + 1);
}

static void select_multiply(Selector *selector, const DagNode *node) {
  int64_t constant;
  if (!dag_match_constant(selector->dag, node->b, &constant) || !is_cheap_factor(constant) ||
      (!is_power_of_two((uint64_t)constant - 1) && match_extension(selector, node->a))) {
    select_product(selector, node, 0);
    return;
  }
  unsigned twos = lowest_bit((uint64_t)constant);
  uint64_t odd = (uint64_t)constant >> twos;
  MirOperand source = select_use(selector, node->a);
  Vreg partial = is_power_of_two((uint64_t)constant - 1) ? selector->root : select_temporary(selector, node->type);
  if (!is_power_of_two(odd - 1)) {
    SELECT_ADD(selector, A64_LSL, node->type, mir_def(partial), source)->scale = (uint8_t)lowest_bit(odd + 1);
    SELECT_ADD(selector, A64_SUB, node->type, a64_result(selector), mir_use(partial), source);
    return;
  }
  SELECT_ADD(selector, A64_ADD, node->type, mir_def(partial), source, source)->scale = (uint8_t)lowest_bit(odd - 1);
  if (twos) SELECT_ADD(selector, A64_LSL, node->type, a64_result(selector), mir_use(partial))->scale = (uint8_t)twos;
}

/* The comparison that a value extends, if the root is the only user of both; otherwise 0. */
static DagValue match_truth(const Selector *selector, DagValue value) {
  const DagNode *extension = select_match(selector, value, DAG_ZERO_EXTEND);
  if (extension) value = extension->a;
  return select_match(selector, value, DAG_COMPARE) ? value : 0;
}

/* x + 1, or -1, on a condition. */
static bool select_counting(Selector *selector, const DagNode *node) {
  bool negates = node->op == DAG_SUB;
  if (negates && !select_is_constant(selector, node->a, 0)) return false;
  for (unsigned side = negates; side < 2; side++) {
    DagValue truth = match_truth(selector, node->operands[side]);
    if (!truth) continue;
    ArmCondition condition = a64_select_condition(selector, truth);
    MirOperand other = a64_use_or_zero(selector, node->operands[!side]);
    SELECT_ADD(selector, negates ? A64_CSINV : A64_CSINC, node->type, a64_result(selector), other, other)->condition =
        condition ^ 1;
    return true;
  }
  return false;
}

static void select_sum(Selector *selector, const DagNode *node) {
  if (select_counting(selector, node)) return;
  const DagNode *product = select_match(selector, node->b, DAG_MUL);
  bool adds_constant = dag_op(selector->dag, node->b) == DAG_CONSTANT;
  if (product && node->op == DAG_SUB)
    SELECT_ADD(selector, A64_MSUB, node->type, a64_result(selector), select_use(selector, product->a),
               select_use(selector, product->b), a64_use_or_zero(selector, node->a));
  else if (product)
    select_product(selector, product, node->a);
  else if (node->op == DAG_ADD && !adds_constant && select_match(selector, node->a, DAG_MUL))
    select_product(selector, dag_node(selector->dag, node->a), node->b);
  else
    a64_select_arithmetic(selector, node->op == DAG_ADD ? A64_ADD : A64_SUB, node->type, selector->root, node->a,
                          node->b);
}

static MirInst *add_bit_field(Selector *selector, A64Opcode opcode, MachineType type, DagValue source, uint64_t start,
                              uint64_t width) {
  MirInst *inst = SELECT_ADD(selector, opcode, type, a64_result(selector), select_use(selector, source));
  inst->scale = (uint8_t)start;
  inst->immediate = (int64_t)width;
  return inst;
}

static unsigned low_mask_width(int64_t constant, MachineType type) {
  uint64_t mask = (uint64_t)constant & low_bits(type_bits(type));
  return mask && !(mask & (mask + 1)) ? count_bits(mask) : 0;
}

static bool select_masked_shift(Selector *selector, const DagNode *node, int64_t mask) {
  int64_t count;
  unsigned bits = type_bits(node->type), width = low_mask_width(mask, node->type);
  const DagNode *shift = select_match_with_constant(selector, node->a, DAG_LSHR, &count);
  if (shift && width && (uint64_t)count < bits) {
    add_bit_field(selector, A64_UBFX, node->type, shift->a, (uint64_t)count, MIN(width, bits - (unsigned)count));
    return true;
  }
  shift = select_match_with_constant(selector, node->a, DAG_SHL, &count);
  if (!shift || (uint64_t)count >= bits) return false;
  width = low_mask_width((int64_t)(((uint64_t)mask & low_bits(bits)) >> count), node->type);
  if (width) add_bit_field(selector, A64_UBFIZ, node->type, shift->a, (uint64_t)count, width);
  return width;
}

/* (x & ~field) | y, where y fills only the field, and is shifted into place or starts at the lowest bit. */
static bool select_insertion(Selector *selector, MachineType type, DagValue outer, DagValue inner) {
  const Dag *dag = selector->dag;
  int64_t mask, count = 0;
  const DagNode *kept = select_match(selector, outer, DAG_AND);
  if (!kept || !dag_match_constant(dag, kept->b, &mask)) return false;
  uint64_t all = low_bits(type_bits(type)), field = ~(uint64_t)mask & all;
  if (!field || ~dag_known_zeros(dag, inner) & all & ~field) return false;
  unsigned start = lowest_bit(field), width = low_mask_width((int64_t)(field >> start), type);
  const DagNode *masking = select_match_with_constant(selector, inner, DAG_AND, &mask);
  if (masking && !(field & ~(uint64_t)mask)) inner = masking->a;
  const DagNode *shift = select_match_with_constant(selector, inner, start ? DAG_SHL : DAG_LSHR, &count);
  if (shift && (start ? count != start : (uint64_t)count > type_bits(type) - width)) shift = NULL;
  if (!width || (start && !shift) || dag_is_leaf(dag_op(dag, inner))) return false;
  MirInst *inst = SELECT_ADD(selector, start ? A64_BFI : A64_BFXIL, type, mir_def_tied(selector->root, 2),
                             select_use(selector, shift ? shift->a : inner), select_use(selector, kept->a));
  inst->scale = shift ? (uint8_t)count : 0;
  inst->immediate = width;
  return true;
}

static bool select_logic_immediate(Selector *selector, const DagNode *node, int64_t constant) {
  if (node->op == DAG_AND && (constant == UINT8_MAX || constant == UINT16_MAX) &&
      select_can_absorb_load(selector, node->a)) {
    DagNode narrower = *dag_node(selector->dag, node->a);
    narrower.type = constant == UINT8_MAX ? TYPE_I8 : TYPE_I16;
    a64_select_load(selector, A64_LDR, &narrower);
    return true;
  }
  if (node->op == DAG_AND && select_masked_shift(selector, node, constant)) return true;
  if (node->op == DAG_XOR && constant == -1) {
    SELECT_ADD(selector, A64_MVN, node->type, a64_result(selector), select_use(selector, node->a));
    return true;
  }
  if (a64_logical_bits((uint64_t)constant, node->type) < 0) constant &= (int64_t)low_bits(type_bits(node->type));
  if (a64_logical_bits((uint64_t)constant, node->type) < 0) return false;
  SELECT_ADD(selector, forms[node->op].with_immediate, node->type, a64_result(selector), select_use(selector, node->a))
      ->immediate = constant;
  return true;
}

/* Logic can also rotate its second operand. */
static A64Shifted match_logic_operand(const Selector *selector, DagValue value) {
  int64_t count;
  const DagNode *rotation = select_match_with_constant(selector, value, DAG_ROTR, &count);
  if (!rotation || select_is_wanted(selector, value)) return a64_match_shifted(selector, value, false);
  return (A64Shifted){rotation->a, false, A64_SHIFT_ROR, (uint8_t)(count & (type_bits(rotation->type) - 1))};
}

static void select_logic(Selector *selector, const DagNode *node) {
  int64_t constant;
  if (dag_match_constant(selector->dag, node->b, &constant) && select_logic_immediate(selector, node, constant)) return;
  if (node->op == DAG_OR && (select_insertion(selector, node->type, node->a, node->b) ||
                             select_insertion(selector, node->type, node->b, node->a)))
    return;
  DagValue left = node->a, right = node->b;
  if (!select_match_not(selector, right) &&
      (select_match_not(selector, left) || match_logic_operand(selector, right).value == right)) {
    left = node->b;
    right = node->a;
  }
  DagValue inverted = select_match_not(selector, right);
  add_binary(selector, inverted ? forms[node->op].with_inverse : forms[node->op].on_registers, node->type,
             selector->root, select_use(selector, left), match_logic_operand(selector, inverted ? inverted : right));
}

static void select_constant_shift(Selector *selector, const DagNode *node, unsigned count) {
  unsigned bits = type_bits(node->type);
  int64_t inner_count = 0;
  const DagNode *inner = node->op == DAG_SHL ? match_extension(selector, node->a)
                                             : select_match_with_constant(selector, node->a, DAG_SHL, &inner_count);
  A64Opcode extract = node->op == DAG_LSHR ? A64_UBFX : A64_SBFX;
  if (node->op == DAG_SHL && inner && !extends_for_free(selector, inner))
    add_bit_field(selector, inner->op == DAG_SIGN_EXTEND ? A64_SBFIZ : A64_UBFIZ, node->type, inner->a, count,
                  MIN(type_bits(dag_type(selector->dag, inner->a)), bits - count));
  else if (node->op != DAG_SHL && inner && (uint64_t)inner_count <= count)
    add_bit_field(selector, extract, node->type, inner->a, count - (uint64_t)inner_count, bits - count);
  else if (node->op != DAG_SHL && bits < 32)
    add_bit_field(selector, extract, node->type, node->a, count, bits - count);
  else
    add_bit_field(selector, forms[node->op].with_immediate, node->type, node->a, count, 0);
}

static void add_extraction(Selector *selector, MachineType type, DagValue high, DagValue low, int64_t count) {
  SELECT_ADD(selector, A64_EXTR, type, a64_result(selector), select_use(selector, high), select_use(selector, low))
      ->scale = (uint8_t)(count & (type_bits(type) - 1));
}

/* The instructions take their count modulo the register's width. */
static void select_shift(Selector *selector, const DagNode *node) {
  unsigned bits = type_bits(node->type);
  int64_t constant;
  if (dag_match_constant(selector->dag, node->b, &constant)) {
    if (node->op == DAG_ROTR)
      add_extraction(selector, node->type, node->a, node->a, constant);
    else
      select_constant_shift(selector, node, (unsigned)constant & (bits - 1));
    return;
  }
  DagValue count = node->b;
  const DagNode *wrapper = match_extension(selector, count);
  if (wrapper) count = wrapper->a;
  wrapper = select_match_with_constant(selector, count, DAG_AND, &constant);
  if (wrapper && !(~constant & (a64_width(node->type) - 1))) count = wrapper->a;
  Vreg source = select_value(selector, node->a);
  if (bits < 32 && node->op != DAG_SHL) {
    Vreg extended = select_temporary(selector, TYPE_I32);
    MirInst *extension =
        SELECT_ADD(selector, node->op == DAG_LSHR ? A64_UBFX : A64_SBFX, TYPE_I32, mir_def(extended), mir_use(source));
    extension->immediate = bits;
    if (node->op == DAG_LSHR) select_note_extension(selector, extension, bits);
    source = extended;
  }
  SELECT_ADD(selector, forms[node->op].on_registers, node->type, a64_result(selector), mir_use(source),
             select_use(selector, count));
}

/* Extending before the swap is as good, and needless after a load. */
static void select_swapped_halfword(Selector *selector, const DagNode *swap) {
  Vreg low = select_temporary(selector, TYPE_I32);
  MirInst *extension = SELECT_ADD(selector, A64_UBFX, TYPE_I32, mir_def(low), select_use(selector, swap->a));
  extension->immediate = 16;
  select_note_extension(selector, extension, 16);
  SELECT_ADD(selector, A64_REV16, TYPE_I32, a64_result(selector), mir_use(low));
}

static void select_extension(Selector *selector, const DagNode *node) {
  const Dag *dag = selector->dag;
  const DagNode *source = dag_node(dag, node->a);
  bool is_signed = node->op == DAG_SIGN_EXTEND;
  unsigned bits = type_bits(source->type);
  if (select_can_absorb_load(selector, node->a))
    a64_select_load(selector, !is_signed ? A64_LDR : node->type == TYPE_I64 ? A64_LDRS_X : A64_LDRS_W, source);
  else if (!is_signed && bits == 16 && select_match(selector, node->a, DAG_BSWAP))
    select_swapped_halfword(selector, source);
  else if (is_signed)
    add_bit_field(selector, A64_SBFX, node->type, node->a, 0, bits);
  else if (bits < 32)
    select_note_extension(selector, add_bit_field(selector, A64_UBFX, TYPE_I32, node->a, 0, bits), bits);
  else
    select_note_extension(
        selector, SELECT_ADD(selector, A64_MOV, TYPE_I32, a64_result(selector), select_use(selector, node->a)), bits);
}

static void select_high_product(Selector *selector, const DagNode *node) {
  bool is_signed = node->op == DAG_SMULH;
  MirOperand a = select_use(selector, node->a), b = select_use(selector, node->b);
  if (node->type == TYPE_I64) {
    SELECT_ADD(selector, is_signed ? A64_SMULH : A64_UMULH, TYPE_I64, a64_result(selector), a, b);
    return;
  }
  Vreg product = select_temporary(selector, TYPE_I64);
  SELECT_ADD(selector, is_signed ? A64_SMULL : A64_UMULL, TYPE_I64, mir_def(product), a, b);
  SELECT_ADD(selector, A64_LSR, TYPE_I64, a64_result(selector), mir_use(product))->scale = 32;
}

static void select_words(Selector *selector, const DagNode *node) {
  static const uint16_t opcodes[2][3] = {{A64_SUBS, A64_SBCS, A64_SBC}, {A64_ADDS, A64_ADCS, A64_ADC}};
  const DagValue *words = &selector->dag->lists.items[node->a];
  bool adds = node->op == DAG_ADD_PAIR || node->op == DAG_ADD_WORDS;
  for (uint32_t i = 0, count = node->b / 2; i < count; i++)
    SELECT_ADD(selector, opcodes[adds][(i > 0) + (i + 1 == count)], TYPE_I64, mir_def(selector->root + i),
               a64_use_or_zero(selector, words[i]), a64_use_or_zero(selector, words[count + i]));
}

bool a64_select_integer(Selector *selector, const DagNode *node) {
  switch (node->op) {
  case DAG_ADD:
  case DAG_SUB: select_sum(selector, node); break;
  case DAG_MUL: select_multiply(selector, node); break;
  case DAG_AND:
  case DAG_OR:
  case DAG_XOR: select_logic(selector, node); break;
  case DAG_SHL:
  case DAG_LSHR:
  case DAG_ASHR:
  case DAG_ROTR: select_shift(selector, node); break;
  case DAG_FSHL:
  case DAG_FSHR: {
    int64_t count = dag_integer(dag_node(selector->dag, node->c)) & 63;
    add_extraction(selector, node->type, node->a, node->b, node->op == DAG_FSHL ? -count : count);
    break;
  }
  case DAG_ZERO_EXTEND:
  case DAG_SIGN_EXTEND: select_extension(selector, node); break;
  case DAG_UMULH:
  case DAG_SMULH: select_high_product(selector, node); break;
  case DAG_ADD_PAIR:
  case DAG_SUB_PAIR:
  case DAG_ADD_WORDS:
  case DAG_SUB_WORDS: select_words(selector, node); break;
  case DAG_BSWAP:
    SELECT_ADD(selector, A64_REV16 + node->type - TYPE_I16, node->type, a64_result(selector),
               select_use(selector, node->a));
    break;
  case DAG_CTTZ: {
    Vreg reversed = select_temporary(selector, node->type);
    SELECT_ADD(selector, A64_RBIT, node->type, mir_def(reversed), select_use(selector, node->a));
    SELECT_ADD(selector, A64_CLZ, node->type, a64_result(selector), mir_use(reversed));
    break;
  }
  default: return false;
  }
  return true;
}
