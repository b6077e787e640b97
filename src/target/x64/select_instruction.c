/* Selection of single instructions on vector registers: their operands, and the nodes that name their own. */
#include "target/x64/select.h"

/* Whether an instruction's m can only be a register. From one, insertps picks a lane that it would not from memory;
 * and what has no VEX form needs alignment even with AVX. */
static bool takes_no_memory(X64Opcode opcode) {
  const X64Description *row = &x64_descriptions[opcode];
  return row->shape == SHAPE_VM_BYTE || opcode == X64_MOVSS_INTO || opcode == X64_MOVSD_INTO ||
         opcode == X64_PMOVMSKB || opcode == X64_MOVMSKPS || opcode == X64_MOVMSKPD || opcode == X64_PEXTRW ||
         opcode == X64_INSERTPS || row->feature == FEATURE_SHA;
}

static unsigned bytes_read(const Selector *selector, X64Opcode opcode, MachineType type, DagValue value) {
  return x64_width(opcode, type_size(type_is_long(type) ? type : dag_type(selector->dag, value)));
}

X64Operand x64_source_for(Selector *selector, X64Opcode opcode, MachineType type, DagValue value) {
  if (takes_no_memory(opcode)) return x64_in_register(select_value(selector, value));
  return x64_source(selector, value, bytes_read(selector, opcode, type, value));
}

MirInst *x64_add_unary(Selector *selector, X64Opcode opcode, MachineType type, Vreg result, X64Operand m) {
  MirOperand definition = mir_def(result);
  if (x64_descriptions[opcode].shape == SHAPE_VM_BYTE && !x64_has(selector->dag, FEATURE_AVX))
    definition = mir_def_tied(result, 1);
  else if (m.form == FORM_VALUE && !type_is_integer((MachineType)mir_vreg(selector->function, m.base)->type) &&
           !type_is_integer((MachineType)mir_vreg(selector->function, result)->type))
    definition = mir_def_hinted(result, 1);
  return x64_add(selector, opcode, type, definition, 0, m, 0);
}

MirInst *x64_select_unary(Selector *selector, X64Opcode opcode, MachineType type, DagValue operand) {
  if (x64_descriptions[opcode].shape == SHAPE_MR_BYTE)
    return x64_add(selector, opcode, type, mir_def(selector->root), select_value(selector, operand), NO_OPERAND, 0);
  return x64_add_unary(selector, opcode, type, selector->root, x64_source_for(selector, opcode, type, operand));
}

MirInst *x64_select_binary(Selector *selector, X64Opcode opcode, MachineType type, DagValue a, DagValue b) {
  unsigned size = bytes_read(selector, opcode, type, b);
  bool swaps = (x64_descriptions[opcode].traits & COMMUTES) && x64_is_in_memory(selector, a, size) &&
               !x64_is_in_memory(selector, b, size);
  Vreg source = select_value(selector, swaps ? b : a);
  return x64_add_binary(selector, opcode, type, selector->root, source,
                        x64_source_for(selector, opcode, type, swaps ? a : b));
}

/* Fused multiplication and addition. */

/* For an instruction that reads its result's register as well as v and m. */
static void select_overwriting(Selector *selector, X64Opcode opcode, MachineType type, DagValue overwritten, DagValue v,
                               DagValue m) {
  Vreg old = select_value(selector, overwritten), source = select_value(selector, v);
  MirInst *inst =
      x64_add(selector, opcode, type, mir_def(selector->root), source, x64_source_for(selector, opcode, type, m), 1);
  *x64_more(inst, 1) = mir_use(old);
  inst->operands[0] = mir_def_tied(selector->root, (uint8_t)(inst->operand_count - 1));
}

static bool take_negation(const Selector *selector, DagValue *value) {
  const DagNode *node = select_match(selector, *value, DAG_FNEG);
  if (!node) return false;
  *value = node->a;
  return true;
}

/* Which term to overwrite: best one that is in a register and dies here, and next one that has to be loaded. */
static unsigned choose_overwritten(const Selector *selector, const DagValue terms[3], unsigned size) {
  unsigned best = 2, best_rank = 0;
  for (unsigned i = 3; i--;) {
    bool is_free = !dag_is_leaf(dag_op(selector->dag, terms[i])) && x64_is_expendable(selector, terms[i]);
    unsigned rank = x64_is_in_memory(selector, terms[i], size) ? 1 : is_free ? 2 : 0;
    if (rank <= best_rank) continue;
    best = i;
    best_rank = rank;
  }
  return best;
}

void x64_select_fused(Selector *selector, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  unsigned size = type_size(type), signs = 0;
  DagValue terms[3] = {node->a, node->b, node->c};
  for (unsigned i = 0; i < 3; i++)
    if (take_negation(selector, &terms[i])) signs ^= i < 2 ? X64_NEGATED_PRODUCT : X64_NEGATED_ADDEND;
  unsigned overwritten = choose_overwritten(selector, terms, size), m;
  X64Opcode first;
  if (overwritten == 2) {
    first = X64_VFMADD231PS;
    m = x64_is_in_memory(selector, terms[0], size) ? 0 : 1;
  } else {
    m = x64_is_in_memory(selector, terms[!overwritten], size) ? !overwritten : 2;
    first = m == 2 ? X64_VFMADD213PS : X64_VFMADD132PS;
  }
  select_overwriting(selector, x64_by_precision(first + signs, type), type, terms[overwritten],
                     terms[3 - overwritten - m], terms[m]);
}

/* The target's own nodes. */

/* An instruction is long if its result is, or an operand that it narrows. */
static MachineType type_with(const Selector *selector, const DagNode *node, DagValue operand) {
  MachineType type = dag_type(selector->dag, operand);
  return type_is_long(type) ? type : (MachineType)node->type;
}

static void select_ternary(Selector *selector, const DagNode *node) {
  const DagValue *operands = selector->dag->lists.items + node->a;
  X64Opcode opcode = (X64Opcode)node->c;
  MachineType type = (MachineType)node->type;
  if (x64_descriptions[opcode].feature == FEATURE_FMA) {
    select_overwriting(selector, opcode, type, operands[0], operands[1], operands[2]);
    return;
  }
  bool has_x = x64_descriptions[opcode].shape == SHAPE_RVMX; /* Otherwise the third is in %xmm0. */
  Vreg source = select_value(selector, operands[0]), third = select_value(selector, operands[2]);
  MirOperand result = has_x ? mir_def_hinted(selector->root, 1) : mir_def_tied(selector->root, 1);
  MirInst *inst =
      x64_add(selector, opcode, type, result, source, x64_source_for(selector, opcode, type, operands[1]), 1);
  *x64_more(inst, 1) = has_x ? mir_use(third) : mir_use_fixed(third, XMM0);
}

/* A gather overwrites its mask, and its three vector registers must differ. */
static void select_gather(Selector *selector, const DagNode *node) {
  const DagValue *operands = selector->dag->lists.items + node->a;
  X64Operand address = {.form = FORM_MEMORY | FORM_BASE | FORM_INDEX, .scale = node->detail};
  Vreg kept = select_value(selector, operands[0]), mask = select_value(selector, operands[3]);
  Vreg spent = select_temporary(selector, (MachineType)node->type);
  address.base = select_value(selector, operands[1]);
  address.index = select_value(selector, operands[2]);
  MirInst *inst = x64_add(selector, node->c, type_with(selector, node, operands[2]), mir_def_tied(selector->root, 1),
                          kept, address, 2);
  inst->operands[3].role = MIR_LASTING_USE;
  inst->operands[4] = mir_use(mask);
  inst->operands[5] = mir_def_tied(spent, 4);
}

static void select_counter(Selector *selector, const DagNode *node) {
  Vreg number = select_value(selector, node->a);
  MirOperand *operands = select_add(selector, node->c, TYPE_VOID, 3)->operands;
  operands[0] = mir_def_fixed(selector->root, RAX);
  operands[1] = mir_def_fixed(selector->root + 1, RDX);
  operands[2] = mir_use_fixed(number, RCX);
}

static void select_byte_store(Selector *selector, const DagNode *node) {
  Vreg bytes = select_value(selector, node->a), mask = select_value(selector, node->b),
       address = select_value(selector, node->c);
  MirInst *inst = x64_add(selector, X64_MASKMOVDQU, TYPE_V16I8, NO_RESULT, bytes, x64_in_register(mask), 1);
  *x64_more(inst, 1) = mir_use_fixed(address, RDI);
}

static void select_string_search(Selector *selector, const DagNode *node) {
  const DagValue *arguments = selector->dag->lists.items + node->a;
  bool has_lengths = node->b == 4;
  Vreg source = select_value(selector, arguments[0]), other = select_value(selector, arguments[node->b / 2]);
  Vreg lengths[2] = {0};
  for (unsigned i = 0; has_lengths && i < 2; i++) lengths[i] = select_value(selector, arguments[2 * i + 1]);
  MirInst *inst = x64_add(selector, node->c & UINT16_MAX, TYPE_V16I8, NO_RESULT, source, x64_in_register(other),
                          has_lengths ? 3 : 1);
  inst->immediate = node->detail;
  inst->operands[2] = mir_def_fixed(selector->root, node->type == TYPE_I32 ? RCX : XMM0);
  for (unsigned i = 0; has_lengths && i < 2; i++) inst->operands[3 + i] = mir_use_fixed(lengths[i], i ? RDX : RAX);
  if (select_is_wanted(selector, selector->root + 1)) x64_add_set(selector, selector->root + 1, node->c >> 16);
}

X64Condition x64_select_vector_test(Selector *selector, const DagNode *node) {
  MachineType type = dag_type(selector->dag, node->a);
  Vreg source = select_value(selector, node->a);
  x64_add(selector, node->c, type, NO_RESULT, source, x64_source_for(selector, node->c, type, node->b), 0);
  return (X64Condition)node->detail;
}

void x64_select_instruction(Selector *selector, const DagNode *node) {
  X64Opcode opcode = (X64Opcode)node->c;
  MachineType type = (MachineType)node->type;
  switch (node->op) {
  case X64_NODE_NULLARY: {
    MirInst *inst = select_add(selector, opcode, TYPE_VOID, 0);
    if (opcode == X64_VZEROUPPER || opcode == X64_VZEROALL) x64_call_out(selector, inst, X64_VECTOR_REGISTERS);
    break;
  }
  case X64_NODE_UNARY:
    x64_select_unary(selector, opcode, type_with(selector, node, node->a), node->a)->immediate = node->detail;
    break;
  case X64_NODE_BINARY:
    if (x64_descriptions[opcode].traits & SIZED) type = dag_type(selector->dag, node->b);
    x64_select_binary(selector, opcode, type, node->a, node->b)->immediate = node->detail;
    break;
  case X64_NODE_TERNARY: select_ternary(selector, node); break;
  case X64_NODE_GATHER: select_gather(selector, node); break;
  case X64_NODE_TO_MEMORY: x64_add(selector, opcode, TYPE_I32, NO_RESULT, 0, x64_address(selector, node->a), 0); break;
  case X64_NODE_STORE_BYTES: select_byte_store(selector, node); break;
  case X64_NODE_FLAG_OF: x64_add_set(selector, selector->root, x64_select_vector_test(selector, node)); break;
  case X64_NODE_READ_COUNTER: select_counter(selector, node); break;
  default: select_string_search(selector, node);
  }
}
