/* Selection: the way in, shifter operands, and the nodes that concern the frame and control. */
#include "target/arm/select.h"

MirInst *arm_add(Selector *selector, ArmOp op, uint32_t operand_count, const MirOperand *operands) {
  MirInst *inst = select_add_with(selector, op, dag_type(selector->dag, selector->root), operands, operand_count);
  inst->condition = ARM_ALWAYS;
  return inst;
}

MirInst *arm_add_plain(Selector *selector, ArmOp op, unsigned count) {
  const DagNode *node = dag_node(selector->dag, selector->root);
  MirOperand operands[3] = {mir_def(selector->root), select_use(selector, node->a)};
  if (count == 2) operands[2] = select_use(selector, node->b);
  return arm_add(selector, op, 1 + count, operands);
}

/* A narrow constant may be extended either way. */
static uint32_t match_immediate(int64_t constant, MachineType type) {
  uint32_t bits = arm_immediate((uint32_t)constant);
  return bits || type == TYPE_I32 ? bits : arm_immediate((uint32_t)((uint64_t)constant & low_bits(type_bits(type))));
}

static bool match_shift(const Dag *dag, DagValue value, ArmShifter *shifter) {
  const DagNode *node = dag_node(dag, value);
  ArmShift shift;
  switch (node->op) {
  case DAG_SHL:
  case ARM_NODE_LSL: shift = ARM_LSL; break;
  case DAG_LSHR:
  case ARM_NODE_LSR: shift = ARM_LSR; break;
  case DAG_ASHR:
  case ARM_NODE_ASR: shift = ARM_ASR; break;
  case DAG_ROTR: shift = ARM_ROR; break;
  default: return false;
  }
  int64_t count;
  if (!dag_match_constant(dag, node->b, &count) || (dag_is_target_op(node->op) && (uint64_t)count > 31))
    *shifter = (ArmShifter){arm_shift_by(0, shift, 0), node->a, node->b};
  else
    *shifter = (ArmShifter){count & 31 ? arm_shift(0, shift, count & 31) : 0, node->a, 0};
  return true;
}

/* A shift by a constant is free. But where others use it too, folding it far away would keep two values alive. */
ArmShifter arm_match_shifter(const Selector *selector, DagValue value) {
  const Dag *dag = selector->dag;
  int64_t constant;
  if (dag_match_constant(dag, value, &constant)) {
    uint32_t bits = match_immediate(constant, dag_type(dag, value));
    return (ArmShifter){bits, bits ? 0 : value, 0};
  }
  ArmShifter shifter;
  DagValue shift = arm_peel(dag, value);
  if (match_shift(dag, shift, &shifter) && select_can_sink(selector, shift)) {
    bool is_sole = dag->info[shift].uses == 1 && dag->info[value].uses == 1;
    if (shifter.count ? is_sole && select_is_near(selector, shift)
                      : is_sole || dag->info[shift].block == selector->block)
      return shifter;
  }
  return (ArmShifter){0, value, 0};
}

/* With its operands exchanged; then with its constant negated or, if `complements`, complemented. */
typedef struct Twins {
  uint8_t exchanged, opposite;
  bool complements;
} Twins;

static const Twins twins[ARM_CMN + 1] = {
    [ARM_AND] = {ARM_AND, ARM_BIC, true},     [ARM_EOR] = {ARM_EOR, 0, false},
    [ARM_ORR] = {ARM_ORR, 0, false},          [ARM_SUB] = {ARM_RSB, ARM_ADD, false},
    [ARM_ADD] = {ARM_ADD, ARM_SUB, false},    [ARM_ADC] = {ARM_ADC, ARM_SBC, true},
    [ARM_SBC] = {ARM_RSC, ARM_ADC, true},     [ARM_SUBS] = {ARM_RSBS, ARM_ADDS, false},
    [ARM_ADDS] = {ARM_ADDS, ARM_SUBS, false}, [ARM_SBCS] = {ARM_RSCS, ARM_ADCS, true},
    [ARM_TST] = {ARM_TST, 0, false},          [ARM_CMP] = {0, ARM_CMN, false},
    [ARM_CMN] = {ARM_CMN, ARM_CMP, false},
};

ArmOperation arm_match_binary(const Selector *selector, ArmOp op, DagValue left, DagValue right) {
  const Twins *twin = &twins[op];
  ArmShifter shifter = arm_match_shifter(selector, right);
  if (shifter.bits) return (ArmOperation){op, left, shifter};

  /* Zero and the least integer, whose negations would set other flags, are immediates themselves. */
  int64_t constant;
  if (twin->opposite && dag_match_constant(selector->dag, right, &constant)) {
    uint32_t bits = match_immediate(twin->complements ? ~constant : -constant, dag_type(selector->dag, right));
    if (bits) return (ArmOperation){twin->opposite, left, {bits, 0, 0}};
  }
  if (twin->exchanged) {
    ArmShifter other = arm_match_shifter(selector, left);
    if (other.bits) return (ArmOperation){twin->exchanged, right, other};
  }
  return (ArmOperation){op, left, shifter};
}

DagValue arm_masked_operand(const Selector *selector, const DagNode *masking) {
  const Dag *dag = selector->dag;
  const DagNode *operand = dag_node(dag, masking->a);
  int64_t mask;
  bool is_needless = (operand->op == DAG_ZERO_EXTEND || operand->op == DAG_SIGN_EXTEND) &&
                     dag_op(dag, operand->a) != DAG_LOAD && dag_match_constant(dag, masking->b, &mask) &&
                     fits_unsigned((uint64_t)mask, type_bits(dag_type(dag, operand->a))) &&
                     select_can_absorb(selector, masking->a);
  return is_needless ? operand->a : masking->a;
}

static ArmOperation match_and(const Selector *selector, const DagNode *node) {
  DagValue cleared = select_match_not(selector, node->b);
  if (cleared) return arm_match_binary(selector, ARM_BIC, node->a, cleared);
  cleared = select_match_not(selector, node->a);
  if (cleared && dag_op(selector->dag, node->b) != DAG_CONSTANT)
    return arm_match_binary(selector, ARM_BIC, node->b, cleared);
  return arm_match_binary(selector, ARM_AND, arm_masked_operand(selector, node), node->b);
}

bool arm_match_operation(const Selector *selector, DagValue value, ArmOperation *operation) {
  const DagNode *node = dag_node(selector->dag, value);
  switch (node->op) {
  case DAG_ADD: *operation = arm_match_binary(selector, ARM_ADD, node->a, node->b); return true;
  case DAG_SUB: *operation = arm_match_binary(selector, ARM_SUB, node->a, node->b); return true;
  case DAG_OR: *operation = arm_match_binary(selector, ARM_ORR, node->a, node->b); return true;
  case DAG_AND: *operation = match_and(selector, node); return true;
  case DAG_XOR:
    if (dag_op(selector->dag, node->b) == DAG_CONSTANT && dag_integer(dag_node(selector->dag, node->b)) == -1)
      *operation = (ArmOperation){ARM_MVN, 0, arm_match_shifter(selector, node->a)};
    else
      *operation = arm_match_binary(selector, ARM_EOR, node->a, node->b);
    return true;
  default: *operation = (ArmOperation){.op = ARM_MOV}; return match_shift(selector->dag, value, &operation->right);
  }
}

MirInst *arm_add_operation(Selector *selector, const ArmOperation *operation, Vreg result, Vreg otherwise) {
  MirOperand operands[5];
  uint32_t count = 0;
  if (result) operands[count++] = mir_def(result);
  if (operation->left) operands[count++] = select_use(selector, operation->left);
  if (operation->right.value) operands[count++] = select_use(selector, operation->right.value);
  if (operation->right.count) operands[count++] = select_use(selector, operation->right.count);
  if (otherwise) {
    operands[0] = mir_def_hinted(result, (uint8_t)count);
    operands[count++] = mir_use(otherwise);
  } else if (operation->op == ARM_MOV && !operation->right.bits) {
    operands[0] = mir_def_hinted(result, 1);
  }
  MirInst *inst = arm_add(selector, operation->op, count, operands);
  inst->immediate = operation->right.bits;
  inst->form = otherwise ? ARM_ELSE_OPERAND : 0;
  return inst;
}

static void add_read_register(Selector *selector, Vreg result, Register reg) {
  MirInst *inst = ARM_SELECT(selector, ARM_READ_REGISTER, mir_def(result));
  inst->immediate = reg;
  inst->flags |= MIR_NEEDS_FRAME;
}

static void add_write_stack(Selector *selector, MirOperand from, int32_t offset) {
  MirInst *inst = ARM_SELECT(selector, ARM_WRITE_STACK, from);
  inst->offset = offset;
  inst->flags |= MIR_NEEDS_FRAME;
}

/* A new area for outgoing arguments goes below the allocation. */
static void select_allocate(Selector *selector, const DagNode *node) {
  bool realigns = node->b > 8;
  Vreg stack = select_temporary(selector, TYPE_I32);
  Vreg lowered = realigns ? select_temporary(selector, TYPE_I32) : selector->root;
  int32_t outgoing = (int32_t)align_up(selector->dag->frame.outgoing_bytes, 8);
  if (selector->dag->frame.probe_interval)
    ARM_SELECT(selector, ARM_PROBE, mir_def_early(select_temporary(selector, TYPE_I32)),
               mir_def_early(select_temporary(selector, TYPE_I32)), select_use(selector, node->a))
        ->offset = (int32_t)MIN((int64_t)outgoing + node->b, INT32_MAX);
  add_read_register(selector, stack, ARM_SP);
  ARM_SELECT(selector, ARM_SUB, mir_def(lowered), mir_use(stack), select_use(selector, node->a));
  if (realigns)
    ARM_SELECT(selector, ARM_BFC, mir_def_tied(selector->root, 1), mir_use(lowered))->immediate =
        arm_bit_range(0, lowest_bit(node->b));
  add_write_stack(selector, mir_use(selector->root), -outgoing);
}

static void select_table_jump(Selector *selector, const DagNode *node) {
  Vreg table = select_address_of(selector, MIR_TABLE, node->b);
  ARM_SELECT(selector, ARM_TABLE_JUMP, mir_def_early(select_temporary(selector, TYPE_I32)), mir_use(table),
             select_use(selector, node->a));
}

static bool select_other(Selector *selector, const DagNode *node) {
  Vreg root = selector->root;
  switch (node->op) {
  case DAG_ALLOCATE: select_allocate(selector, node); break;
  case DAG_STACK_SAVE: add_read_register(selector, root, ARM_SP); break;
  case DAG_STACK_RESTORE: add_write_stack(selector, select_use(selector, node->a), 0); break;
  case DAG_FRAME_ADDRESS: add_read_register(selector, root, ARM_FP); break;
  case DAG_RETURN_ADDRESS: ARM_SELECT(selector, ARM_RETURN_ADDRESS, mir_def(root))->flags |= MIR_NEEDS_FRAME; break;
  case DAG_THREAD_POINTER: ARM_SELECT(selector, ARM_MRC, mir_def(root)); break;
  case ARM_NODE_THREAD_WORD: {
    MirInst *inst = ARM_SELECT(selector, ARM_THREAD_WORD, mir_def(root));
    inst->symbol = MIR_GLOBAL;
    inst->index = node->a;
    inst->immediate = node->detail;
    break;
  }
  case ARM_NODE_BARE: arm_add(selector, node->a, 0, NULL); break;
  case DAG_TRAP: arm_add(selector, node->detail == DAG_TRAP_BREAKPOINT ? ARM_BKPT : ARM_UDF, 0, NULL); break;
  case DAG_TABLE_JUMP: select_table_jump(selector, node); break;
  case DAG_INDIRECT_JUMP: ARM_SELECT(selector, ARM_BX, select_use(selector, node->a)); break;
  default: return false;
  }
  return true;
}

static void select_root(Selector *selector, const DagNode *node) {
  if (arm_select_memory(selector, node)) return;
  if (UNLIKELY(selector->dag->target->features & ARM_HAS_NEON) && arm_select_vector(selector, node)) return;
  if (arm_select_conditional(selector, node) || arm_select_integer(selector, node)) return;
  if (arm_select_float(selector, node) || select_other(selector, node)) return;
  trap_bug(selector->dag->arena->trap, "no ARM instruction for operation %u at %s", node->op,
           machine_types[node->type].name);
}

static unsigned result_width(const MirInst *inst, Vreg *bound) {
  uint32_t bits = (uint32_t)inst->immediate;
  if (inst->form & ARM_ELSE_OPERAND) return 32;
  switch (inst->opcode) {
  case ARM_LDRB:
  case ARM_UXTB: return 8;
  case ARM_LDRH:
  case ARM_UXTH: return 16;
  case ARM_CLZ: return 6;
  case ARM_UBFX: return bits >> 8;
  case ARM_AND:
  case ARM_MOV:
    if (bits & ARM_IS_IMMEDIATE) return highest_bit(arm_immediate_value(bits) | (uint32_t)inst->offset | 1) + 1;
    if (inst->condition != ARM_ALWAYS) return 32;
    if (inst->opcode == ARM_AND) *bound = inst->operands[1].vreg;
    return inst->opcode == ARM_MOV && (bits & 0x70) == arm_shift(0, ARM_LSR, 0) ? 32 - (bits >> 7 & 31) : 32;
  default: return 32;
  }
}

void arm_configure_selection(SelectTarget *target) {
  select_configure(target, select_root);
  target->combine = arm_combine;
  target->result_width = result_width;
}
