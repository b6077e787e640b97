/* Selection: which part handles each node, how instructions are put together, and the nodes of control and the
 * frame. */
#include "target/x64/select.h"
#include "target/x64/win64.h"

#include "dag/call/abi.h"

MirInst *x64_add_with_operand(Selector *selector, X64Opcode opcode, MachineType type, const X64Operand *m,
                              unsigned before, unsigned after) {
  MirInst *inst = select_add(selector, opcode, type, before + !!m->base + !!m->index + after);
  MirOperand *operand = inst->operands + before;
  if (m->base) {
    *operand = mir_use(m->base);
    operand++->constraint = m->may_be_spilled ? MIR_ANYWHERE : MIR_IN_REGISTER;
  }
  if (m->index) *operand = mir_use(m->index);
  inst->form = m->form;
  inst->scale = m->scale;
  inst->symbol = m->symbol;
  inst->index = m->symbol_index;
  inst->offset = m->offset;
  return inst;
}

MirInst *x64_add_binary(Selector *selector, X64Opcode opcode, MachineType type, Vreg result, Vreg source,
                        X64Operand m) {
  unsigned traits = x64_descriptions[opcode].traits;
  bool has_v = (traits & VEX) || ((traits & SSE) && x64_has(selector->dag, FEATURE_AVX));
  MirInst *inst =
      x64_add(selector, opcode, type, has_v ? mir_def_hinted(result, 1) : mir_def_tied(result, 1), source, m, 0);
  if ((traits & COMMUTES) && m.form == FORM_VALUE) {
    /* Either may end up as m, so both must be as wide as it is read. */
    const VregInfo *other = mir_vreg(selector->function, source);
    unsigned size = x64_width(opcode, type_size(type));
    if ((other->flags & VREG_CONSTANT) || type_size(x64_widened((MachineType)other->type)) < size)
      inst->operands[2].constraint = MIR_IN_REGISTER;
    inst->flags |= MIR_COMMUTES;
  }
  return inst;
}

MirInst *x64_add_in_place(Selector *selector, X64Opcode opcode, MachineType type, Vreg result, Vreg source,
                          int64_t immediate) {
  MirInst *inst = x64_add(selector, opcode, type, mir_def_tied(result, 1), source, NO_OPERAND, 0);
  inst->immediate = immediate;
  return inst;
}

void x64_call_out(Selector *selector, MirInst *inst, RegisterSet clobbers) {
  DagCall *call = abi_new_call(selector->dag);
  call->clobbers = clobbers;
  inst->call = call;
  inst->flags |= MIR_CALLS_OUT;
}

static void select_table_jump(Selector *selector, const DagNode *node) {
  Vreg table = select_address_of(selector, MIR_TABLE, node->b);
  Vreg distance = select_temporary(selector, TYPE_I64), target = select_temporary(selector, TYPE_I64);
  X64Operand entry = {.form = FORM_MEMORY | FORM_BASE | FORM_INDEX, .base = table, .scale = 2};
  entry.index = select_value(selector, node->a);
  x64_add(selector, X64_MOVSL, TYPE_I64, mir_def(distance), 0, entry, 0);
  x64_add_binary(selector, X64_ADD, TYPE_I64, target, distance, x64_in_register(table));
  x64_add(selector, X64_JMP_INDIRECT, TYPE_I64, NO_RESULT, 0, x64_in_register(target), 0);
}

/* Windows' unwinder would take a jump through a global for a tail call. */
static void select_indirect_jump(Selector *selector, const DagNode *node) {
  X64Operand target = x64_is_windows(selector->dag->target) ? x64_in_register(select_value(selector, node->a))
                                                            : x64_source(selector, node->a, 8);
  x64_add(selector, X64_JMP_INDIRECT, TYPE_I64, NO_RESULT, 0, target, 0);
}

static void select_thread_local(Selector *selector, const DagNode *node) {
  bool calls = dag_is_dynamic_tls(node) && !x64_is_windows(selector->dag->target);
  MirOperand result = calls ? mir_def_fixed(selector->root, RAX) : mir_def(selector->root);
  MirInst *inst = x64_add(selector, X64_THREAD_LOCAL, TYPE_I64, result, 0, NO_OPERAND, 0);
  inst->condition = node->detail;
  inst->symbol = MIR_GLOBAL;
  inst->index = node->a;
  if (calls) x64_call_out(selector, inst, (X64_GENERAL_REGISTERS | X64_VECTOR_REGISTERS) & ~X64_PRESERVED_BY_C);
}

static MirInst *add_frame_access(Selector *selector, X64Opcode opcode, MirOperand result, DagValue operand) {
  X64Operand m = operand ? x64_in_register(select_value(selector, operand)) : NO_OPERAND;
  MirInst *inst = x64_add(selector, opcode, TYPE_I64, result, 0, m, 0);
  inst->flags |= MIR_NEEDS_FRAME;
  return inst;
}

static void select_arithmetic(Selector *selector, const DagNode *node) {
  MachineType operand_type = dag_type(selector->dag, node->a);
  if (type_is_integer((MachineType)node->type) && type_is_integer(operand_type))
    x64_select_integer(selector, node);
  else if (node->type == TYPE_F80 || operand_type == TYPE_F80)
    x64_select_x87(selector, node);
  else
    x64_select_vector(selector, node);
}

static void select_other(Selector *selector, const DagNode *node) {
  DagValue root = selector->root;
  switch (node->op) {
  case DAG_MASKED_LOAD:
  case DAG_MASKED_STORE:
  case DAG_ATOMIC_UPDATE:
  case DAG_COMPARE_EXCHANGE:
  case DAG_LOAD_PAIR:
  case DAG_STORE_PAIR:
  case DAG_EXCHANGE_PAIR:
  case DAG_FENCE:
  case DAG_PREFETCH: x64_select_memory(selector, node); break;
  case X64_NODE_WITH_CARRY:
  case DAG_ADD_PAIR:
  case DAG_SUB_PAIR: x64_select_integer(selector, node); break;
  case DAG_TABLE_JUMP: select_table_jump(selector, node); break;
  case DAG_INDIRECT_JUMP: select_indirect_jump(selector, node); break;
  case DAG_TRAP: {
    static const uint16_t opcodes[] = {
        [DAG_TRAP_PLAIN] = X64_UD2, [DAG_TRAP_BREAKPOINT] = X64_INT3, [DAG_TRAP_CHECK] = X64_FAILED_CHECK};
    select_add(selector, opcodes[node->detail], TYPE_VOID, 0)->immediate = node->a;
    break;
  }
  case DAG_THREAD_LOCAL: select_thread_local(selector, node); break;
  case DAG_THREAD_POINTER: x64_add(selector, X64_THREAD_POINTER, TYPE_I64, mir_def(root), 0, NO_OPERAND, 0); break;
  case DAG_ALLOCATE: add_frame_access(selector, X64_ALLOCATE, mir_def_early(root), node->a)->immediate = node->b; break;
  case DAG_STACK_SAVE: add_frame_access(selector, X64_STACK_SAVE, mir_def(root), 0); break;
  case DAG_STACK_RESTORE: add_frame_access(selector, X64_STACK_RESTORE, NO_RESULT, node->a); break;
  case DAG_FRAME_ADDRESS: add_frame_access(selector, X64_FRAME_ADDRESS, mir_def(root), 0); break;
  case DAG_RETURN_ADDRESS: add_frame_access(selector, X64_RETURN_ADDRESS, mir_def(root), 0); break;
  default:
    if (dag_is_target_op(node->op))
      x64_select_instruction(selector, node);
    else
      select_arithmetic(selector, node);
  }
}

/* Writing 32 bits of a register clears the rest. A scan that finds nothing writes none. */
static unsigned result_width(const MirInst *inst, Vreg *bound) {
  if (inst->opcode == X64_SET && (inst->form & FORM_SOURCE)) return 8;
  if (!(inst->form & FORM_RESULT) || inst->type != TYPE_I32 || inst->opcode >= X64_FIRST_PSEUDO) return 64;
  switch (inst->opcode) {
  case X64_MOVZB: return 8;
  case X64_MOVZW: return 16;
  case X64_AND_IMMEDIATE: return highest_bit((uint32_t)inst->immediate | 1) + 1;
  case X64_AND:
  case X64_SHR:
  case X64_SHR_CL: *bound = inst->operands[1].vreg; return 32;
  case X64_BSF:
  case X64_BSR:
  case X64_TZCNT:
  case X64_CMPXCHG: return 64;
  default: return x64_descriptions[inst->opcode].traits & SIZED ? 32 : 64;
  }
}

void x64_configure_selection(SelectTarget *target) {
  target->result_width = result_width;
  select_configure(target, select_other);
  for (unsigned op = 0; op < DAG_FIRST_TARGET_OP; op++)
    if (dag_op_has(op, DAG_OP_INTEGER) && !dag_op_has(op, DAG_LISTED)) target->select[op] = select_arithmetic;
  target->select[DAG_LOAD] = x64_select_load;
  target->select[DAG_STORE] = x64_select_store;
  target->select[DAG_COMPARE] = target->select[DAG_COMPARE_PAIR] = x64_select_compare;
  target->select[DAG_SELECT] = x64_select_choice;
  target->select[DAG_BRANCH] = x64_select_branch;
  target->receive = x64_receive_x87;
  target->send = x64_send_x87;
}
