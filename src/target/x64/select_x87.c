/* Selection of x87 operations. An F80 lives in a vector register like any other float, and visits the x87 stack,
 * by way of memory, only for the length of one expression. That keeps the stack out of register allocation. */
#include "target/x64/select.h"

enum { CONTROL_WORD = 16, TRUNCATING_WORD = 18, SCRATCH_BYTES = 20, ROUND_TOWARD_ZERO = 0xc00 };

/* Of the nodes that are absorbed. Each level of them needs at most one more of the stack's eight places. */
enum { MOST_LEVELS = 5 };

static const uint16_t loads[] = {[TYPE_I64] = X64_FILDLL, X64_FLDS, X64_FLDL, X64_FLDT};
static const uint16_t binary_operations[DAG_FIRST_TARGET_OP] = {
    [DAG_FADD] = X64_FADDP, [DAG_FSUB] = X64_FSUBP, [DAG_FMUL] = X64_FMULP, [DAG_FDIV] = X64_FDIVP};

static X64Operand scratch(Selector *selector, int32_t offset) {
  if (!selector->scratch_slot) selector->scratch_slot = dag_add_slot(selector->dag, SCRATCH_BYTES, 16);
  return (X64Operand){
      .form = FORM_MEMORY, .symbol = MIR_SLOT, .symbol_index = selector->scratch_slot, .offset = offset};
}

static void access_scratch(Selector *selector, X64Opcode opcode, int32_t offset) {
  x64_add(selector, opcode, TYPE_VOID, NO_RESULT, 0, scratch(selector, offset), 0);
}

static void push_register(Selector *selector, DagValue value) {
  MachineType type = dag_type(selector->dag, value);
  Vreg source = select_value(selector, value);
  if (type == TYPE_I32) {
    Vreg narrow = source;
    source = select_temporary(selector, type = TYPE_I64);
    x64_add(selector, X64_MOVSL, type, mir_def(source), 0, x64_in_register(narrow), 0);
  }
  x64_add(selector, x64_store_instruction(type, true), type, NO_RESULT, source, scratch(selector, 0), 0);
  access_scratch(selector, loads[type], 0);
}

static bool is_x87_operation(const DagNode *node) {
  if (node->type != TYPE_F80 || dag_is_target_op(node->op)) return false;
  return binary_operations[node->op] || node->op == DAG_FSQRT || node->op == DAG_FLOAT_TO_FLOAT ||
         node->op == DAG_SIGNED_TO_FLOAT;
}

static void push(Selector *selector, DagValue value, unsigned levels);

static void compute(Selector *selector, const DagNode *node, unsigned levels) {
  push(selector, node->a, levels);
  if (binary_operations[node->op]) {
    push(selector, node->b, levels);
    select_add(selector, binary_operations[node->op], TYPE_VOID, 0);
  } else if (node->op == DAG_FSQRT) {
    select_add(selector, X64_FSQRT, TYPE_VOID, 0);
  }
}

static bool can_compute(const Selector *selector, DagValue value) {
  return is_x87_operation(dag_node(selector->dag, value)) && !select_is_wanted(selector, value) &&
         select_can_absorb(selector, value);
}

static void push(Selector *selector, DagValue value, unsigned levels) {
  const DagNode *node = dag_node(selector->dag, value);
  if (node->op == DAG_WIDE_CONSTANT)
    x64_add(selector, X64_FLDT, TYPE_VOID, NO_RESULT, 0,
            (X64Operand){.form = FORM_MEMORY, .symbol = MIR_POOL, .symbol_index = node->a}, 0);
  else if (levels && node->op == DAG_LOAD && node->type != TYPE_I32 && !select_is_wanted(selector, value) &&
           select_can_absorb_load(selector, value))
    x64_add(selector, loads[node->type], TYPE_VOID, NO_RESULT, 0, x64_address(selector, node->a), 0);
  else if (levels && can_compute(selector, value))
    compute(selector, node, levels - 1);
  else
    push_register(selector, value);
}

/* In the two pieces that the x87 stores: one load of both would have to wait until they reached the cache. */
static void load_pieces(Selector *selector, Vreg result, X64Operand address) {
  Vreg fraction = select_temporary(selector, TYPE_F80);
  x64_add(selector, X64_MOVQ, TYPE_F80, mir_def(fraction), 0, address, 0);
  x64_add_binary(selector, X64_PINSRW, TYPE_F80, result, fraction, x64_further(selector, address, 8))->immediate = 4;
}

/* The x87 converts to integers in its current rounding mode, so that is changed for the while. */
static void pop_integer(Selector *selector) {
  Vreg control = select_temporary(selector, TYPE_I32), truncating = select_temporary(selector, TYPE_I32);
  access_scratch(selector, X64_FNSTCW, CONTROL_WORD);
  x64_add(selector, X64_MOVZW, TYPE_I32, mir_def(control), 0, scratch(selector, CONTROL_WORD), 0);
  x64_add_in_place(selector, X64_OR_IMMEDIATE, TYPE_I32, truncating, control, ROUND_TOWARD_ZERO);
  x64_add(selector, X64_MOV_TO, TYPE_I16, NO_RESULT, truncating, scratch(selector, TRUNCATING_WORD), 0);
  access_scratch(selector, X64_FLDCW, TRUNCATING_WORD);
  access_scratch(selector, X64_FISTPLL, 0);
  access_scratch(selector, X64_FLDCW, CONTROL_WORD);
}

static void pop(Selector *selector, DagValue value) {
  static const uint16_t stores[] = {[TYPE_F32] = X64_FSTPS, X64_FSTPL, X64_FSTPT};
  MachineType type = dag_type(selector->dag, value);
  if (type_is_integer(type))
    pop_integer(selector);
  else
    access_scratch(selector, stores[type], 0);
  if (type == TYPE_F80)
    load_pieces(selector, value, scratch(selector, 0));
  else
    x64_add(selector, x64_load_instruction(type, true), type, mir_def(value), 0, scratch(selector, 0), 0);
}

void x64_select_x87(Selector *selector, const DagNode *node) {
  compute(selector, node, MOST_LEVELS);
  pop(selector, selector->root);
}

/* An F80 is ten bytes in memory, whatever it has in a register. A volatile access takes them all at once. */

void x64_load_x87(Selector *selector, const DagNode *load, X64Operand address) {
  if (!(load->detail & DAG_VOLATILE)) {
    load_pieces(selector, selector->root, address);
    return;
  }
  x64_add(selector, X64_FLDT, TYPE_VOID, NO_RESULT, 0, address, 0);
  pop(selector, selector->root);
}

void x64_store_x87(Selector *selector, const DagNode *store, X64Operand address, DagValue value) {
  if (store->detail & DAG_VOLATILE || can_compute(selector, value)) {
    push(selector, value, MOST_LEVELS);
    x64_add(selector, X64_FSTPT, TYPE_VOID, NO_RESULT, 0, address, 0);
    return;
  }
  Vreg whole = select_value(selector, value), exponent = select_temporary(selector, TYPE_I32);
  x64_add(selector, X64_MOVSD_TO, TYPE_F80, NO_RESULT, whole, address, 0);
  x64_add(selector, X64_PEXTRW, TYPE_I32, mir_def(exponent), 0, x64_in_register(whole), 0)->immediate = 4;
  x64_add(selector, X64_MOV_TO, TYPE_I16, NO_RESULT, exponent, x64_further(selector, address, 8), 0);
}

void x64_compare_x87(Selector *selector, DagValue a, DagValue b, bool is_sole_use) {
  unsigned levels = is_sole_use && a != b ? MOST_LEVELS : 0;
  push(selector, b, levels);
  push(selector, a, levels);
  select_add(selector, X64_FUCOMIP, TYPE_VOID, 0);
  select_add(selector, X64_FPOP, TYPE_VOID, 0); /* Leaves the flags alone. */
}

void x64_receive_x87(Selector *selector, Register special, DagValue value) {
  (void)special;
  if (select_is_wanted(selector, value))
    pop(selector, value);
  else
    select_add(selector, X64_FPOP, TYPE_VOID, 0);
}

void x64_send_x87(Selector *selector, Register special, DagValue value) {
  (void)special;
  push(selector, value, 0);
}
