/* Selection of loads, stores and atomics. Every aligned access of up to 8 bytes, or 16 with AVX, is atomic, and ordered
 * enough for all but a sequentially consistent store. */
#include "target/x64/select.h"

static IrOrdering ordering_of(const DagNode *node) { return (IrOrdering)(node->detail & DAG_ORDERING_MASK); }

/* Sixteen bytes at once. A load exchanges zero for zero. A store repeats until the exchange succeeds, so it expects
 * nothing in particular, but its address must outlast %rax and %rdx. */
static void select_atomic_pair(Selector *selector, const DagNode *node) {
  const DagValue *operands;
  uint32_t given = dag_operands(selector->dag, node, &operands);
  bool stores = node->op == DAG_STORE_PAIR, loads = node->op == DAG_LOAD_PAIR;
  Vreg expected[2], desired[2];
  for (unsigned i = 0; i < 2; i++) {
    expected[i] = loads ? select_constant(selector, TYPE_I64, 0) : select_value(selector, operands[1 + i]);
    desired[i] = loads ? expected[i] : select_value(selector, operands[given - 2 + i]);
  }
  X64Operand address = {.form = FORM_MEMORY | FORM_BASE | FORM_LOCKED, .base = select_value(selector, operands[0])};
  unsigned count = stores ? 4 : 6;
  MirInst *inst = x64_add(selector, stores ? X64_WIDE_STORE : X64_CMPXCHG16B, TYPE_I64, NO_RESULT, 0, address, count);
  MirOperand *more = x64_more(inst, count);
  for (unsigned i = 0; i < 2; i++) {
    more[i] = mir_use_fixed(desired[i], i ? RCX : RBX);
    more[2 + i] = stores ? mir_def_early_fixed(select_temporary(selector, TYPE_I64), i ? RDX : RAX)
                         : mir_def_fixed(selector->root + i, i ? RDX : RAX);
    if (!stores) more[4 + i] = mir_use_fixed(expected[i], i ? RDX : RAX);
  }
  if (node->op == DAG_EXCHANGE_PAIR && select_is_wanted(selector, selector->root + 2))
    x64_add_set(selector, selector->root + 2, IF_EQUAL);
}

/* Loads and stores. */

void x64_select_load(Selector *selector, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  X64Operand address = x64_address(selector, node->a);
  if (type == TYPE_F80) {
    x64_load_x87(selector, node, address);
    return;
  }
  x64_add(selector, x64_load_instruction(type, node->detail & DAG_ALIGNED), x64_widened(type), mir_def(selector->root),
          0, address, 0);
}

/* Whether a value is a load from the root's own address that nothing else needs. */
static bool is_updated(const Selector *selector, const DagNode *store, DagValue value) {
  const DagNode *load = dag_node(selector->dag, value);
  if (load->op != DAG_LOAD || !select_can_absorb_load(selector, value)) return false;
  const DagNode *ours = dag_node(selector->dag, store->a), *theirs = dag_node(selector->dag, load->a);
  return ours == theirs ||
         (ours->op == DAG_ADD && theirs->op == DAG_ADD && ours->a == theirs->a && ours->b == theirs->b);
}

static void add_update(Selector *selector, X64Opcode opcode, MachineType type, X64Operand address, DagValue operand) {
  int64_t immediate;
  if (!x64_match_immediate(selector->dag, operand, &immediate))
    x64_add(selector, opcode + X64_TO_MEMORY, type, NO_RESULT, select_value(selector, operand), address, 0);
  else if (opcode == X64_ADD && (immediate == 1 || immediate == -1))
    x64_add(selector, immediate == 1 ? X64_INC : X64_DEC, type, NO_RESULT, 0, address, 0);
  else
    x64_add(selector, opcode + X64_WITH_IMMEDIATE, type, NO_RESULT, 0, address, 0)->immediate = immediate;
}

static bool select_read_modify_write(Selector *selector, const DagNode *store) {
  static const uint16_t opcodes[UINT8_MAX + 1] = {
      [DAG_ADD] = X64_ADD, [DAG_SUB] = X64_SUB, [DAG_AND] = X64_AND, [DAG_OR] = X64_OR, [DAG_XOR] = X64_XOR};
  const DagNode *node = dag_node(selector->dag, store->b);
  if (!opcodes[node->op] || !type_is_integer((MachineType)node->type) || (store->detail & ~DAG_ALIGNED) ||
      !select_match(selector, store->b, (DagOp)node->op))
    return false;
  DagValue operand = is_updated(selector, store, node->a)                          ? node->b
                     : node->op != DAG_SUB && is_updated(selector, store, node->b) ? node->a
                                                                                   : 0;
  if (operand)
    add_update(selector, opcodes[node->op], (MachineType)node->type, x64_address(selector, store->a), operand);
  return operand != 0;
}

/* A value in the other bank of registers whose first bytes a stored one is, or 0. */
static DagValue match_other_bank(const Selector *selector, DagValue value) {
  const DagNode *node = dag_node(selector->dag, value);
  bool is_first_part = node->op == DAG_BITCAST || (node->op == DAG_EXTRACT_LANE && !node->detail);
  if (!is_first_part || type_is_narrow(node->type) || select_is_wanted(selector, value)) return 0;
  return select_can_sink(selector, value) ? node->a : 0;
}

static MachineType in_other_bank(MachineType type) {
  return type_is_integer(type) ? type - TYPE_I32 + TYPE_F32 : type - TYPE_F32 + TYPE_I32;
}

void x64_select_store(Selector *selector, const DagNode *node) {
  const Dag *dag = selector->dag;
  if (select_read_modify_write(selector, node)) return;
  MachineType type = dag_type(dag, node->b);
  X64Operand address = x64_address(selector, node->a);
  DagValue value = node->b, part;
  int64_t bits;
  if (ordering_of(node) == IR_SEQ_CST && type_is_integer(type)) {
    Vreg old = select_temporary(selector, type);
    x64_add_binary(selector, X64_XCHG, type, old, select_value(selector, value), address);
    return;
  }
  if (dag_match_constant(dag, value, &bits)) {
    MachineType integer = type_is_integer(type) ? type : in_other_bank(type);
    bits = sign_extend((uint64_t)bits, type_bits(integer));
    if (fits_signed(bits, 32))
      x64_add(selector, X64_MOV_IMMEDIATE, integer, NO_RESULT, 0, address, 0)->immediate = bits;
    else
      x64_add(selector, X64_MOV_TO, integer, NO_RESULT, select_constant(selector, integer, bits), address, 0);
  } else if (x64_has(dag, FEATURE_MOVBE) && select_match(selector, value, DAG_BSWAP)) {
    x64_add(selector, X64_MOVBE_TO, type, NO_RESULT, select_value(selector, dag_node(dag, value)->a), address, 0);
  } else if (type == TYPE_F80) {
    x64_store_x87(selector, node, address, value);
  } else {
    if ((part = match_other_bank(selector, value))) type = in_other_bank(type);
    x64_add(selector, x64_store_instruction(type, node->detail & DAG_ALIGNED), type, NO_RESULT,
            select_value(selector, part ? part : value), address, 0);
  }
  if (ordering_of(node) == IR_SEQ_CST) select_add(selector, X64_MFENCE, TYPE_VOID, 0);
}

static void select_masked_access(Selector *selector, const DagNode *node) {
  MachineType type = dag_type(selector->dag, node->b);
  Vreg mask = select_value(selector, node->b);
  if (node->op == DAG_MASKED_LOAD) {
    X64Operand address = x64_address(selector, node->a);
    x64_add(selector, x64_by_precision(X64_VMASKMOVPS, type), type, mir_def(selector->root), mask, address, 0);
    return;
  }
  Vreg value = select_value(selector, node->a);
  X64Operand address = x64_address(selector, node->c);
  *x64_more(x64_add(selector, x64_by_precision(X64_VMASKMOVPS_TO, type), type, NO_RESULT, value, address, 1), 1) =
      mir_use(mask);
}

static void select_atomic_update(Selector *selector, const DagNode *node) {
  static const uint16_t opcodes[] = {[IR_UPDATE_ADD] = X64_ADD,
                                     [IR_UPDATE_SUB] = X64_SUB,
                                     [IR_UPDATE_AND] = X64_AND,
                                     [IR_UPDATE_OR] = X64_OR,
                                     [IR_UPDATE_XOR] = X64_XOR};
  MachineType type = (MachineType)node->type;
  Vreg result = selector->root;
  X64Opcode opcode = (X64Opcode)opcodes[node->c];
  X64Operand address = x64_address(selector, node->a);
  if (opcode) address.form |= FORM_LOCKED; /* xchg always is. */
  if (opcode && !select_is_wanted(selector, result)) {
    add_update(selector, opcode, type, address, node->b);
    return;
  }
  Vreg operand = select_value(selector, node->b);
  if (opcode == X64_SUB) {
    Vreg negated = select_temporary(selector, type);
    x64_add_in_place(selector, X64_NEG, x64_widened(type), negated, operand, 0);
    operand = negated;
  }
  if (!opcode || opcode == X64_ADD || opcode == X64_SUB) {
    x64_add_binary(selector, opcode ? X64_XADD : X64_XCHG, type, result, operand, address);
    return;
  }
  MirOperand updated = mir_def_early(select_temporary(selector, type));
  MirInst *loop = x64_add(selector, X64_ATOMIC_LOOP, type, mir_def_early_fixed(result, RAX), operand, address, 1);
  *x64_more(loop, 1) = updated;
  loop->immediate = opcode;
}

static void select_compare_exchange(Selector *selector, const DagNode *node) {
  X64Operand address = x64_address(selector, node->a);
  Vreg expected = select_value(selector, node->b), desired = select_value(selector, node->c);
  address.form |= FORM_LOCKED;
  MirOperand *more =
      x64_more(x64_add(selector, X64_CMPXCHG, (MachineType)node->type, NO_RESULT, desired, address, 2), 2);
  more[0] = mir_use_fixed(expected, RAX);
  more[1] = mir_def_fixed(selector->root, RAX);
  if (select_is_wanted(selector, selector->root + 1)) x64_add_set(selector, selector->root + 1, IF_EQUAL);
}

void x64_select_memory(Selector *selector, const DagNode *node) {
  static const uint16_t prefetches[] = {X64_PREFETCHNTA, X64_PREFETCHT2, X64_PREFETCHT1, X64_PREFETCHT0};
  switch (node->op) {
  case DAG_LOAD_PAIR:
  case DAG_STORE_PAIR:
  case DAG_EXCHANGE_PAIR: select_atomic_pair(selector, node); break;
  case DAG_MASKED_LOAD:
  case DAG_MASKED_STORE: select_masked_access(selector, node); break;
  case DAG_ATOMIC_UPDATE: select_atomic_update(selector, node); break;
  case DAG_COMPARE_EXCHANGE: select_compare_exchange(selector, node); break;
  case DAG_PREFETCH:
    x64_add(selector, prefetches[node->c & 3], TYPE_I8, NO_RESULT, 0, x64_address(selector, node->a), 0);
    break;
  default:
    if (ordering_of(node) == IR_SEQ_CST) select_add(selector, X64_MFENCE, TYPE_VOID, 0);
  }
}
