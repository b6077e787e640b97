/* Selection: the way in, floats, the frame, and jumps. */
#include "target/a64/select.h"

MirOperand a64_use_or_zero(Selector *selector, DagValue value) {
  return select_is_constant(selector, value, 0) ? a64_zero() : select_use(selector, value);
}

/* The operations that are one instruction on their operands in order: on scalars, and on vectors. */
static const uint16_t plain_opcodes[DAG_FIRST_TARGET_OP][2] = {
    [DAG_ADD] = {0, A64_V_ADD},
    [DAG_SUB] = {0, A64_V_SUB},
    [DAG_MUL] = {0, A64_V_MUL},
    [DAG_AND] = {0, A64_V_AND},
    [DAG_OR] = {0, A64_V_ORR},
    [DAG_XOR] = {0, A64_V_EOR},
    [DAG_SHL] = {0, A64_V_USHL},
    [DAG_UDIV] = {A64_UDIV, 0},
    [DAG_SDIV] = {A64_SDIV, 0},
    [DAG_UMIN] = {0, A64_V_UMIN},
    [DAG_UMAX] = {0, A64_V_UMAX},
    [DAG_SMIN] = {0, A64_V_SMIN},
    [DAG_SMAX] = {0, A64_V_SMAX},
    [DAG_ABS] = {0, A64_V_ABS},
    [DAG_CTLZ] = {A64_CLZ, A64_V_CLZ},
    [DAG_BITREVERSE] = {A64_RBIT, A64_V_RBIT},
    [DAG_UADD_SAT] = {0, A64_V_UQADD},
    [DAG_SADD_SAT] = {0, A64_V_SQADD},
    [DAG_USUB_SAT] = {0, A64_V_UQSUB},
    [DAG_SSUB_SAT] = {0, A64_V_SQSUB},
    [DAG_FADD] = {A64_FADD, A64_V_FADD},
    [DAG_FSUB] = {A64_FSUB, A64_V_FSUB},
    [DAG_FMUL] = {A64_FMUL, 0},
    [DAG_FDIV] = {A64_FDIV, A64_V_FDIV},
    [DAG_FNEG] = {A64_FNEG, A64_V_FNEG},
    [DAG_FABS] = {A64_FABS, A64_V_FABS},
    [DAG_FSQRT] = {A64_FSQRT, A64_V_FSQRT},
    [DAG_FMINNUM] = {A64_FMINNM, A64_V_FMINNM},
    [DAG_FMAXNUM] = {A64_FMAXNM, A64_V_FMAXNM},
    [DAG_FMINIMUM] = {A64_FMIN, A64_V_FMIN},
    [DAG_FMAXIMUM] = {A64_FMAX, A64_V_FMAX},
    [DAG_FLOOR] = {A64_FRINTM, A64_V_FRINTM},
    [DAG_CEIL] = {A64_FRINTP, A64_V_FRINTP},
    [DAG_FTRUNC] = {A64_FRINTZ, A64_V_FRINTZ},
    [DAG_RINT] = {A64_FRINTX, A64_V_FRINTX},
    [DAG_NEARBYINT] = {A64_FRINTI, A64_V_FRINTI},
    [DAG_ROUND] = {A64_FRINTA, A64_V_FRINTA},
    [DAG_ROUNDEVEN] = {A64_FRINTN, A64_V_FRINTN},
    [DAG_FLOAT_TO_SIGNED] = {0, A64_V_FCVTZS},
    [DAG_FLOAT_TO_UNSIGNED] = {0, A64_V_FCVTZU},
    [DAG_SIGNED_TO_FLOAT] = {0, A64_V_SCVTF},
    [DAG_UNSIGNED_TO_FLOAT] = {0, A64_V_UCVTF},
    [DAG_NARROW] = {0, A64_V_UZP1},
};

static void select_plain(Selector *selector, const DagNode *node, A64Opcode opcode) {
  const DagValue *operands;
  uint32_t count = dag_operands(selector->dag, node, &operands);
  MirInst *inst = select_add(selector, opcode, node->type, 1 + count);
  inst->operands[0] = a64_result(selector);
  for (uint32_t i = 0; i < count; i++) inst->operands[1 + i] = select_use(selector, operands[i]);
}

static void select_conversion(Selector *selector, const DagNode *node, A64Opcode opcode) {
  MachineType source = dag_type(selector->dag, node->a);
  bool is_from_integer = type_is_integer(source);
  MirInst *inst = SELECT_ADD(selector, opcode, is_from_integer ? source : node->type, a64_result(selector),
                             select_use(selector, node->a));
  inst->form = is_from_integer ? node->type : source;
}

/* The bits of a half come and go in a general register. */
static void select_format_change(Selector *selector, const DagNode *node) {
  if (node->type != TYPE_I16 && dag_type(selector->dag, node->a) != TYPE_I16) {
    select_conversion(selector, node, node->type == TYPE_F64 ? A64_FCVT_WIDEN : A64_FCVT_NARROW);
    return;
  }
  Vreg half = select_temporary(selector, TYPE_F32);
  MirOperand source = select_use(selector, node->a);
  if (node->type == TYPE_I16) {
    SELECT_ADD(selector, A64_FCVT_TO_HALF, TYPE_F32, mir_def(half), source)->form = TYPE_I16;
    SELECT_ADD(selector, A64_FMOV_TO_INTEGER, TYPE_I32, a64_result(selector), mir_use(half))->form = TYPE_F32;
  } else {
    SELECT_ADD(selector, A64_FMOV_TO_FLOAT, TYPE_I32, mir_def(half), source)->form = TYPE_F32;
    SELECT_ADD(selector, A64_FCVT_FROM_HALF, TYPE_F32, a64_result(selector), mir_use(half))->form = TYPE_I16;
  }
}

static void select_sign_copy(Selector *selector, const DagNode *node) {
  Vreg sign = select_constant(selector, node->type, (int64_t)BIT(type_bits(node->type) - 1));
  SELECT_ADD(selector, A64_SELECT_BITS, node->type, mir_def_hinted(selector->root, 2), select_use(selector, node->b),
             select_use(selector, node->a), mir_use(sign));
}

static void select_fused(Selector *selector, const DagNode *node) {
  static const uint16_t opcodes[2][2] = {{A64_FMADD, A64_FNMSUB}, {A64_FMSUB, A64_FNMADD}};
  MirOperand operands[4] = {a64_result(selector)};
  bool negates[3];
  for (unsigned i = 0; i < 3; i++) {
    const DagNode *negation = select_match_free(selector, node->operands[i], DAG_FNEG);
    negates[i] = negation;
    operands[1 + i] = select_use(selector, negation ? negation->a : node->operands[i]);
  }
  select_add_with(selector, opcodes[negates[0] != negates[1]][negates[2]], node->type, operands, 4);
}

static bool select_negated_product(Selector *selector, const DagNode *node) {
  const DagNode *product = node->op == DAG_FNEG ? select_match(selector, node->a, DAG_FMUL) : NULL;
  return product && !type_is_vector(node->type) &&
         SELECT_ADD(selector, A64_FNMUL, node->type, a64_result(selector), select_use(selector, product->a),
                    select_use(selector, product->b));
}

static void read_register(Selector *selector, Vreg result, Register reg, int32_t offset) {
  MirInst *inst = SELECT_ADD(selector, A64_READ_REGISTER, TYPE_I64, mir_def(result));
  inst->flags = MIR_NEEDS_FRAME;
  inst->immediate = reg;
  inst->offset = offset;
}

static void write_stack(Selector *selector, Vreg value, int32_t offset) {
  MirInst *inst = SELECT_ADD(selector, A64_WRITE_STACK, TYPE_I64, mir_use(value));
  inst->flags = MIR_NEEDS_FRAME;
  inst->offset = offset;
}

/* What is allocated lies above the outgoing arguments, which move down to make room. */
static void select_allocate(Selector *selector, const DagNode *node) {
  int32_t outgoing = (int32_t)align_up(selector->dag->frame.outgoing_bytes, 16);
  Vreg top = select_temporary(selector, TYPE_I64),
       start = node->b > 16 ? select_temporary(selector, TYPE_I64) : selector->root;
  read_register(selector, top, A64_SP, (int32_t)selector->dag->frame.outgoing_bytes & -16);
  SELECT_ADD(selector, A64_SUB, TYPE_I64, mir_def(start), mir_use(top), select_use(selector, node->a));
  if (start != selector->root)
    SELECT_ADD(selector, A64_AND_I, TYPE_I64, a64_result(selector), mir_use(start))->immediate = -(int64_t)node->b;
  if (selector->dag->frame.probe_interval) {
    Vreg bytes = select_temporary(selector, TYPE_I64);
    SELECT_ADD(selector, A64_SUB, TYPE_I64, mir_def(bytes), mir_use(top), mir_use(selector->root));
    SELECT_ADD(selector, A64_PROBE, TYPE_VOID, mir_use(bytes));
  }
  write_stack(selector, selector->root, -outgoing);
}

static void select_thread_local(Selector *selector, const DagNode *node) {
  Register changed = a64_is_apple(selector->dag) ? A64_X17 : A64_X0 + 1;
  MirInst *inst = !dag_is_dynamic_tls(node)
                      ? SELECT_ADD(selector, A64_THREAD_LOCAL, TYPE_I64, a64_result(selector))
                      : SELECT_ADD(selector, A64_THREAD_LOCAL, TYPE_I64, mir_def_fixed(selector->root, A64_X0),
                                   mir_def_fixed(select_temporary(selector, TYPE_I64), changed),
                                   mir_def_fixed(select_temporary(selector, TYPE_I64), A64_LR));
  inst->symbol = MIR_GLOBAL;
  inst->index = node->a;
  inst->immediate = node->detail;
}

static bool select_other(Selector *selector, const DagNode *node) {
  switch (node->op) {
  case DAG_FMA: select_fused(selector, node); break;
  case DAG_COPYSIGN: select_sign_copy(selector, node); break;
  case DAG_FLOAT_TO_FLOAT: select_format_change(selector, node); break;
  case DAG_SATURATE: select_conversion(selector, node, node->detail ? A64_FCVTZS : A64_FCVTZU); break;
  case DAG_FLOAT_TO_SIGNED: select_conversion(selector, node, A64_FCVTZS); break;
  case DAG_FLOAT_TO_UNSIGNED: select_conversion(selector, node, A64_FCVTZU); break;
  case DAG_SIGNED_TO_FLOAT: select_conversion(selector, node, A64_SCVTF); break;
  case DAG_UNSIGNED_TO_FLOAT: select_conversion(selector, node, A64_UCVTF); break;
  case DAG_BITCAST:
    select_conversion(selector, node, type_is_integer(node->type) ? A64_FMOV_TO_INTEGER : A64_FMOV_TO_FLOAT);
    break;
  case DAG_THREAD_LOCAL: select_thread_local(selector, node); break;
  case DAG_THREAD_POINTER: SELECT_ADD(selector, A64_MRS, TYPE_I64, a64_result(selector)); break;
  case DAG_ALLOCATE: select_allocate(selector, node); break;
  case DAG_STACK_SAVE: read_register(selector, selector->root, A64_SP, 0); break;
  case DAG_STACK_RESTORE: write_stack(selector, select_value(selector, node->a), 0); break;
  case DAG_FRAME_ADDRESS: read_register(selector, selector->root, A64_FP, 0); break;
  case DAG_RETURN_ADDRESS: /* Overwriting the link register has the prologue save it. */
    SELECT_ADD(selector, A64_RETURN_ADDRESS, TYPE_I64, mir_def_fixed(selector->root, A64_LR))->flags = MIR_NEEDS_FRAME;
    break;
  case DAG_TRAP: {
    static const uint16_t causes[] = {
        [DAG_TRAP_PLAIN] = A64_PLAIN_TRAP, [DAG_TRAP_BREAKPOINT] = 0xf000, [DAG_TRAP_CHECK] = 0x5500};
    select_add(selector, A64_BRK, TYPE_VOID, 0)->immediate = causes[node->detail] + node->a;
    break;
  }
  case DAG_TABLE_JUMP:
    SELECT_ADD(selector, A64_TABLE_JUMP, TYPE_VOID, mir_use(select_address_of(selector, MIR_TABLE, node->b)),
               select_use(selector, node->a));
    break;
  case DAG_INDIRECT_JUMP: SELECT_ADD(selector, A64_BR, TYPE_VOID, select_use(selector, node->a)); break;
  default: return false;
  }
  return true;
}

static void select_branch(Selector *selector, const DagNode *node) { a64_select_choice(selector, node); }

static void select_root(Selector *selector, const DagNode *node) {
  if (node->op == A64_NODE_SYSTEM) {
    select_add(selector, node->a, TYPE_VOID, 0)->immediate = node->b;
    return;
  }
  if (a64_select_vector(selector, node) || select_negated_product(selector, node)) return;
  A64Opcode plain = plain_opcodes[node->op][type_is_vector(node->type)];
  if (plain)
    select_plain(selector, node, plain);
  else if (!a64_select_choice(selector, node) && !a64_select_integer(selector, node) && !select_other(selector, node))
    trap_bug(selector->dag->arena->trap, "cannot select %s at %s", dag_op_name(selector->dag, node->op),
             machine_types[node->type].name);
}

/* Writing 32 bits of a register clears the rest. */
static unsigned result_width(const MirInst *inst, Vreg *bound) {
  switch (inst->opcode) {
  case A64_LDR:
  case A64_LDAR: return type_bits(inst->type);
  case A64_LDRS_W: return 32;
  case A64_V_UMOV: return type_bits(type_lane(inst->type));
  case A64_CLZ: return 7;
  case A64_UBFX: return (unsigned)inst->immediate;
  case A64_AND_I: return highest_bit((uint64_t)inst->immediate & low_bits(a64_width(inst->type))) + 1;
  case A64_CSINC: return inst->operands[1].vreg || inst->operands[2].vreg ? a64_width(inst->type) : 1;
  case A64_AND: *bound = inst->operands[1].vreg; break;
  default: break;
  }
  if (a64_effect(inst->opcode) == EFFECT_ANY) return 64;
  A64Sizing sizing = a64_describe(inst->opcode)->sizing;
  return sizing == SIZING_WORD || sizing == SIZING_BITFIELD || sizing == SIZING_CONVERT ? a64_width(inst->type) : 64;
}

void a64_configure_selection(SelectTarget *target) {
  select_configure(target, select_root);
  for (unsigned op = 0; op < DAG_FIRST_TARGET_OP; op++)
    if (dag_op_has(op, DAG_OP_MEMORY)) target->select[op] = a64_select_memory;
  target->select[DAG_LOAD] = a64_select_any_load;
  target->select[DAG_STORE] = a64_select_store;
  target->select[DAG_BRANCH] = select_branch;
  target->result_width = result_width;
  target->combine = a64_combine;
}
