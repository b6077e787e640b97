/* Selects NEON instructions. */
#include "target/arm/select.h"

/* The nodes that are one instruction on their operands as they are. */
typedef struct Direct {
  uint16_t op;
  uint8_t operand_count;
} Direct;

// clang-format off
static const Direct directs[ARM_NODE_VTBL + 1] = {
  [DAG_ADD] = {ARM_VADD_I, 2}, [DAG_SUB] = {ARM_VSUB_I, 2}, [DAG_MUL] = {ARM_VMUL_I, 2},
  [DAG_AND] = {ARM_VAND, 2}, [DAG_OR] = {ARM_VORR, 2}, [DAG_XOR] = {ARM_VEOR, 2},
  [DAG_UMIN] = {ARM_VMIN_UNSIGNED, 2}, [DAG_UMAX] = {ARM_VMAX_UNSIGNED, 2},
  [DAG_SMIN] = {ARM_VMIN_SIGNED, 2}, [DAG_SMAX] = {ARM_VMAX_SIGNED, 2},
  [DAG_UADD_SAT] = {ARM_VQADD_UNSIGNED, 2}, [DAG_SADD_SAT] = {ARM_VQADD_SIGNED, 2},
  [DAG_USUB_SAT] = {ARM_VQSUB_UNSIGNED, 2}, [DAG_SSUB_SAT] = {ARM_VQSUB_SIGNED, 2},
  [DAG_ABS] = {ARM_VABS_I, 1}, [DAG_CTLZ] = {ARM_VCLZ, 1}, [DAG_CTPOP] = {ARM_VCNT, 1},
  [DAG_FADD] = {ARM_VADD_F, 2}, [DAG_FSUB] = {ARM_VSUB_F, 2}, [DAG_FMUL] = {ARM_VMUL_F, 2},
  [DAG_FNEG] = {ARM_VNEG_F, 1}, [DAG_FABS] = {ARM_VABS_F, 1},
  [DAG_SIGNED_TO_FLOAT] = {ARM_VCVT_FROM_SIGNED, 1}, [DAG_UNSIGNED_TO_FLOAT] = {ARM_VCVT_FROM_UNSIGNED, 1},
  [DAG_FLOAT_TO_SIGNED] = {ARM_VCVT_TO_SIGNED, 1}, [DAG_FLOAT_TO_UNSIGNED] = {ARM_VCVT_TO_UNSIGNED, 1},
  [ARM_NODE_VSHL_SIGNED] = {ARM_VSHL_SIGNED, 2}, [ARM_NODE_VSHL_UNSIGNED] = {ARM_VSHL_UNSIGNED, 2},
};

static const uint16_t comparisons[] = {
  [IR_EQ] = ARM_VCEQ_I, [IR_UGT] = ARM_VCGT_UNSIGNED, [IR_UGE] = ARM_VCGE_UNSIGNED, [IR_SGT] = ARM_VCGT_SIGNED,
  [IR_SGE] = ARM_VCGE_SIGNED, [IR_FOEQ] = ARM_VCEQ_F, [IR_FOGT] = ARM_VCGT_F, [IR_FOGE] = ARM_VCGE_F,
};
// clang-format on

static unsigned lane_bytes(MachineType type) { return type_size(type_lane(type)); }
static uint8_t lane_size(MachineType type) { return (uint8_t)lowest_bit(lane_bytes(type)); }

static bool select_complement(Selector *selector, const DagNode *node) {
  DagValue root = selector->root, complemented = select_match_not(selector, root);
  if (complemented) {
    ARM_SELECT(selector, ARM_VMVN, mir_def(root), select_use(selector, complemented));
    return true;
  }
  for (unsigned i = 0; node->op == DAG_AND && i < 2; i++) {
    complemented = select_match_not(selector, node->operands[i]);
    if (!complemented) continue;
    ARM_SELECT(selector, ARM_VBIC, mir_def(root), select_use(selector, node->operands[!i]),
               select_use(selector, complemented));
    return true;
  }
  return false;
}

static void select_constant_shift(Selector *selector, const DagNode *node) {
  int64_t count = dag_integer(dag_node(selector->dag, node->b)) & (8 * lane_bytes(node->type) - 1);
  ArmOp op = node->op == DAG_SHL_LANES || !count ? ARM_VSHL_I : ARM_VSHR_SIGNED + (node->op == DAG_LSHR_LANES);
  MirInst *inst = arm_add_plain(selector, op, 1);
  inst->scale = lane_size(node->type);
  inst->immediate = count;
}

static void add_insertion(Selector *selector, Vreg vector, DagValue scalar, unsigned lane) {
  MachineType type = dag_type(selector->dag, selector->root);
  MirOperand result = mir_def_tied(selector->root, 2), source = select_use(selector, scalar);
  if (type == TYPE_V2F64) {
    ARM_SELECT(selector, ARM_VMOV_D, result, source, mir_use(vector))->form = lane ? ARM_UPPER_0 : 0;
    return;
  }
  if (type == TYPE_V4F32) {
    Vreg bits = select_temporary(selector, TYPE_I32);
    ARM_SELECT(selector, ARM_VMOV_TO_CORE_S, mir_def(bits), source);
    source = mir_use(bits);
  }
  ARM_SELECT(selector, ARM_VMOV_TO_LANE8 + lane_size(type), result, source, mir_use(vector))->immediate =
      arm_lane(lane, lane_bytes(type));
}

static void add_join(Selector *selector, DagValue low, DagValue high) {
  Vreg partial = select_temporary(selector, dag_type(selector->dag, selector->root));
  ARM_SELECT(selector, ARM_VMOV_D, mir_def(partial), select_use(selector, low));
  ARM_SELECT(selector, ARM_VMOV_D, mir_def_tied(selector->root, 2), select_use(selector, high), mir_use(partial))
      ->form = ARM_UPPER_0;
}

static void add_lane_copy(Selector *selector, ArmOp op, MachineType vector, unsigned lane) {
  MirInst *inst = arm_add_plain(selector, op, 1);
  inst->scale = lane_size(vector);
  inst->immediate = arm_lane(lane, lane_bytes(vector));
}

static void select_splat(Selector *selector, const DagNode *node) {
  if (node->op == DAG_SCALAR_TO_VECTOR && node->type == TYPE_V2F64 && select_can_absorb_load(selector, node->a))
    ARM_SELECT(selector, ARM_VLD1_D, mir_def(selector->root),
               select_use(selector, dag_node(selector->dag, node->a)->a));
  else if (node->type == TYPE_V4F32)
    add_lane_copy(selector, ARM_VDUP_LANE, node->type, 0);
  else if (node->type != TYPE_V2F64)
    arm_add_plain(selector, ARM_VDUP8 + lane_size(node->type), 1);
  else if (node->op == DAG_SPLAT)
    add_join(selector, node->a, node->a);
  else
    arm_add_plain(selector, ARM_VMOV_D, 1);
}

static void select_extraction(Selector *selector, const DagNode *node) {
  MachineType vector = dag_type(selector->dag, node->a);
  if (node->type == TYPE_F64)
    arm_add_plain(selector, ARM_VMOV_D, 1)->form = node->detail ? ARM_UPPER_1 : 0;
  else
    add_lane_copy(selector, node->type == TYPE_F32 ? ARM_VDUP_LANE_D : ARM_VMOV_FROM_LANE8 + lane_size(vector), vector,
                  node->detail);
}

/* An instruction whose result has lanes twice as wide as its operand's. */
static void add_widening(Selector *selector, ArmOp op, const DagNode *node) {
  NeonHalf half = op == ARM_VPADDL_UNSIGNED ? (NeonHalf){node->a, false} : neon_extended_half(selector->dag, node);
  MirInst *inst = ARM_SELECT(selector, op, mir_def(selector->root), select_use(selector, half.vector));
  inst->scale = lane_size(node->type) - 1;
  inst->form = half.is_high ? ARM_UPPER_1 : 0;
}

static bool select_combination(Selector *selector, const DagNode *node) {
  NeonWidening widening;
  bool widens = neon_match_widening(selector, true, &widening);
  MirInst *inst =
      widens ? neon_add_widening(selector, ARM_VADDL_SIGNED + 2 * widening.kind + widening.is_unsigned, &widening)
             : neon_select_accumulation(selector, ARM_VMLA_I);
  if (!inst) return false;
  inst->condition = ARM_ALWAYS;
  inst->scale = lane_size(node->type) - widens;
  if (widens) inst->form = (widening.first.is_high ? ARM_UPPER_1 : 0) | (widening.second.is_high ? ARM_UPPER_2 : 0);
  return true;
}

/* Where lanes have two sizes, the instruction holds the smaller. */
static void select_intrinsic(Selector *selector, const DagNode *node) {
  MirInst *inst = neon_select_intrinsic(selector, node, arm_intrinsics);
  bool changes_size =
      strpbrk(arm_intrinsics[node->detail].signature ? arm_intrinsics[node->detail].signature : "", "WP");
  inst->condition = ARM_ALWAYS;
  inst->scale = lane_size(inst->type) - changes_size;
  inst->immediate = node->c;
}

static void select_halves(Selector *selector, const DagNode *node) {
  Vreg partial = select_value(selector, node->a);
  if (node->detail & 1) {
    MirOperand source = mir_use(partial);
    partial = select_temporary(selector, node->type);
    ARM_SELECT(selector, ARM_VMOV_D, mir_def(partial), source)->form = ARM_UPPER_1;
  }
  ARM_SELECT(selector, ARM_VMOV_D, mir_def_tied(selector->root, 2), select_use(selector, node->b), mir_use(partial))
      ->form = ARM_UPPER_0 | (node->detail & 2 ? ARM_UPPER_1 : 0);
}

/* One instruction moves the low halves. Another moves the high ones, and goes on from the first's registers. */
static void select_interleaved(Selector *selector, const DagNode *node) {
  const Dag *dag = selector->dag;
  bool loads = node->op == DAG_LOAD_INTERLEAVED;
  Register first = ARM_Q8 + dag->info[selector->root].memory_epoch % 2 * 4;
  Vreg address = select_value(selector, loads ? node->a : dag->lists.items[node->a]);
  MirInst *low = neon_select_interleaved(selector, node, loads ? ARM_VLD2 : ARM_VST2, first, address);
  low->condition = ARM_ALWAYS;
  low->scale = lane_size(low->type);
  if (node->detail) return;

  uint32_t count = low->operand_count - 1;
  Vreg further = select_temporary(selector, TYPE_I32);
  ARM_SELECT(selector, ARM_ADD, mir_def(further), mir_use(address))->immediate = arm_immediate(8 * count);
  MirInst *high = select_add(selector, low->opcode, low->type, 1 + count + (loads ? count : 0));
  high->condition = ARM_ALWAYS;
  high->scale = low->scale;
  high->form = ARM_UPPER_0;
  memcpy(high->operands, low->operands, low->operand_count * sizeof(MirOperand));
  high->operands[1] = mir_use(further);
  for (uint32_t i = 0; loads && i < count; i++) {
    MirOperand *half = &low->operands[i ? i + 1 : 0];
    half->vreg = select_temporary(selector, low->type);
    high->operands[1 + count + i] = mir_use_fixed(half->vreg, half->reg);
  }
}

static void select_look_up(Selector *selector, const DagNode *node) {
  Vreg partial = select_temporary(selector, node->type);
  MirOperand table = select_use(selector, node->a), indices = select_use(selector, node->b);
  ARM_SELECT(selector, ARM_VTBL, mir_def(partial), table, indices);
  ARM_SELECT(selector, ARM_VTBL, mir_def_tied(selector->root, 3), table, indices, mir_use(partial))->form =
      ARM_UPPER_0 | ARM_UPPER_2;
}

bool arm_select_vector(Selector *selector, const DagNode *node) {
  Vreg root = selector->root;
  if (node->op == DAG_EXTRACT_LANE || (node->op == DAG_HALF && node->type == TYPE_F64)) {
    select_extraction(selector, node);
    return true;
  }
  if (node->op == DAG_LOAD_INTERLEAVED || node->op == DAG_STORE_INTERLEAVED) {
    select_interleaved(selector, node);
    return true;
  }
  if (!type_is_vector(node->type)) return false;
  if (select_complement(selector, node) || select_combination(selector, node)) return true;
  uint8_t size = lane_size(node->type);
  switch (node->op) {
  case DAG_COMPARE: arm_add_plain(selector, comparisons[node->detail], 2)->scale = size; break;
  case DAG_SHL_LANES:
  case DAG_LSHR_LANES:
  case DAG_ASHR_LANES: select_constant_shift(selector, node); break;
  case DAG_SELECT_LANES:
    ARM_SELECT(selector, ARM_VBSL, mir_def_tied(root, 3), select_use(selector, node->b), select_use(selector, node->c),
               select_use(selector, node->a));
    break;
  case DAG_SPLAT:
  case DAG_SCALAR_TO_VECTOR: select_splat(selector, node); break;
  case DAG_INSERT_LANE: add_insertion(selector, select_value(selector, node->a), node->b, node->detail); break;
  case DAG_JOIN: add_join(selector, node->a, node->b); break;
  case DAG_ZERO_EXTEND_HALF: add_widening(selector, ARM_VMOVL_UNSIGNED, node); break;
  case DAG_SIGN_EXTEND_HALF: add_widening(selector, ARM_VMOVL_SIGNED, node); break;
  case ARM_NODE_VPADDL: add_widening(selector, ARM_VPADDL_UNSIGNED, node); break;
  case NEON_NODE_UNARY:
  case NEON_NODE_BINARY:
  case NEON_NODE_TERNARY: select_intrinsic(selector, node); break;
  case ARM_NODE_HALVES: select_halves(selector, node); break;
  case ARM_NODE_VTRN:
  case ARM_NODE_VUZP:
  case ARM_NODE_VZIP:
    ARM_SELECT(selector, ARM_VUZP + node->op - ARM_NODE_VUZP, mir_def_tied(root, 2), mir_def_tied(root + 1, 3),
               select_use(selector, node->a), select_use(selector, node->b))
        ->scale = size;
    break;
  case DAG_SHUFFLE: arm_add_plain(selector, ARM_VMOV_D, 1)->form = ARM_UPPER_1; break; /* The high half. */
  case ARM_NODE_VEXT: arm_add_plain(selector, ARM_VEXT, 2)->immediate = node->detail; break;
  case ARM_NODE_VDUP: add_lane_copy(selector, ARM_VDUP_LANE, node->type, node->detail); break;
  case ARM_NODE_VREV: arm_add_plain(selector, ARM_VREV16 + node->detail - 1, 1)->scale = size; break;
  case ARM_NODE_VTBL: select_look_up(selector, node); break;
  default:
    if (!directs[node->op].op) return false;
    arm_add_plain(selector, directs[node->op].op, directs[node->op].operand_count)->scale = size;
  }
  return true;
}
