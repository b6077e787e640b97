/* Selects the NEON operations that take more than a row of select.c's table. */
#include "target/a64/select.h"

static MachineType integer_lanes(unsigned log_size) { return TYPE_V16I8 + log_size; }
static Vreg temporary(Selector *selector) { return select_temporary(selector, TYPE_V16I8); }

static void select_compare(Selector *selector, const DagNode *node) {
  /* A float predicate with its "unordered" bit set is the opposite of one without. */
  static const struct Form {
    uint16_t opcode, or_reversed;
    bool is_swapped;
  } forms[] = {
      [IR_FOEQ] = {A64_V_FCMEQ, 0, false},
      [IR_FOGT] = {A64_V_FCMGT, 0, false},
      [IR_FOGE] = {A64_V_FCMGE, 0, false},
      [IR_FOLT] = {A64_V_FCMGT, 0, true},
      [IR_FOLE] = {A64_V_FCMGE, 0, true},
      [IR_FONE] = {A64_V_FCMGT, A64_V_FCMGT, false},
      [IR_FORD] = {A64_V_FCMGE, A64_V_FCMGT, false},
      [IR_EQ] = {A64_V_CMEQ, 0, false},
      [IR_UGT] = {A64_V_CMHI, 0, false},
      [IR_UGE] = {A64_V_CMHS, 0, false},
      [IR_ULT] = {A64_V_CMHI, 0, true},
      [IR_ULE] = {A64_V_CMHS, 0, true},
      [IR_SGT] = {A64_V_CMGT, 0, false},
      [IR_SGE] = {A64_V_CMGE, 0, false},
      [IR_SLT] = {A64_V_CMGT, 0, true},
      [IR_SLE] = {A64_V_CMGE, 0, true},
  };
  bool is_inverted = !forms[node->detail].opcode;
  const struct Form *form = &forms[is_inverted ? ir_negate_predicate(node->detail) : node->detail];
  MachineType type = dag_type(selector->dag, node->a);
  MirOperand a = select_use(selector, form->is_swapped ? node->b : node->a),
             b = select_use(selector, form->is_swapped ? node->a : node->b);
  Vreg result = is_inverted ? temporary(selector) : selector->root;
  if (form->or_reversed) {
    Vreg first = temporary(selector), second = temporary(selector);
    SELECT_ADD(selector, form->opcode, type, mir_def(first), a, b);
    SELECT_ADD(selector, form->or_reversed, type, mir_def(second), b, a);
    SELECT_ADD(selector, A64_V_ORR, type, mir_def(result), mir_use(first), mir_use(second));
  } else {
    SELECT_ADD(selector, form->opcode, type, mir_def(result), a, b);
  }
  if (is_inverted) SELECT_ADD(selector, A64_V_NOT, type, a64_result(selector), mir_use(result));
}

static uint8_t shift_count(const Selector *selector, const DagNode *shift) {
  return (uint8_t)(dag_integer(dag_node(selector->dag, shift->b)) & (type_bits(type_lane(shift->type)) - 1));
}

static void select_right_shift(Selector *selector, const DagNode *node) {
  Vreg negated = temporary(selector);
  SELECT_ADD(selector, A64_V_NEG, node->type, mir_def(negated), select_use(selector, node->b));
  SELECT_ADD(selector, node->op == DAG_LSHR ? A64_V_USHL : A64_V_SSHL, node->type, a64_result(selector),
             select_use(selector, node->a), mir_use(negated));
}

static void select_high_product(Selector *selector, const DagNode *node) {
  Vreg products[2];
  for (unsigned half = 0; half < 2; half++) {
    products[half] = temporary(selector);
    SELECT_ADD(selector, (node->op == DAG_SMULH ? A64_V_SMULL : A64_V_UMULL) + half, node->type + 1,
               mir_def(products[half]), select_use(selector, node->a), select_use(selector, node->b));
  }
  SELECT_ADD(selector, A64_V_UZP2, node->type, a64_result(selector), mir_use(products[0]), mir_use(products[1]));
}

/* Counts the bits of bytes, then adds neighbours until the lanes are wide enough. */
static void select_population(Selector *selector, const DagNode *node) {
  Vreg source = select_value(selector, node->a);
  for (MachineType type = TYPE_V16I8; type <= node->type; type++) {
    Vreg counts = type == node->type ? selector->root : temporary(selector);
    SELECT_ADD(selector, type == TYPE_V16I8 ? A64_V_CNT : A64_V_UADDLP, type, mir_def(counts), mir_use(source));
    source = counts;
  }
}

static void select_to_doubles(Selector *selector, const DagNode *node) {
  if (dag_type(selector->dag, node->a) == TYPE_V4F32) {
    SELECT_ADD(selector, A64_V_FCVTL + node->detail, TYPE_V2F64, a64_result(selector), select_use(selector, node->a));
    return;
  }
  Vreg wide = temporary(selector);
  SELECT_ADD(selector, A64_V_SSHLL + node->detail, TYPE_V2I64, mir_def(wide), select_use(selector, node->a));
  SELECT_ADD(selector, A64_V_SCVTF, TYPE_V2F64, a64_result(selector), mir_use(wide));
}

/* x + (y >> c) */
static bool select_shifted_sum(Selector *selector, const DagNode *node) {
  for (unsigned side = 0; side < 2 && select_is_sum(node); side++) {
    const DagNode *shift = select_match(selector, node->operands[side], DAG_LSHR_LANES);
    if (!shift) shift = select_match(selector, node->operands[side], DAG_ASHR_LANES);
    if (!shift || !shift_count(selector, shift)) continue;
    SELECT_ADD(selector, shift->op == DAG_LSHR_LANES ? A64_V_USRA : A64_V_SSRA, node->type,
               mir_def_tied(selector->root, 2), select_use(selector, shift->a),
               select_use(selector, node->operands[!side]))
        ->scale = shift_count(selector, shift);
    return true;
  }
  return false;
}

static bool is_zero(const Selector *selector, DagValue value) {
  static const uint8_t zeros[SHORT_VECTOR_BYTES] = {0};
  const DagNode *node = dag_node(selector->dag, value);
  return node->op == DAG_WIDE_CONSTANT && !memcmp(selector->dag->pool.items[node->a].bytes, zeros, sizeof zeros);
}

static bool select_arithmetic(Selector *selector, const DagNode *node) {
  NeonWidening widening;
  if (neon_match_widening(selector, false, &widening)) {
    neon_add_widening(selector, A64_V_SADDL + 4 * widening.kind + 2 * widening.is_unsigned + widening.second.is_high,
                      &widening);
    return true;
  }
  if (node->op == DAG_SUB && is_zero(selector, node->a))
    return SELECT_ADD(selector, A64_V_NEG, node->type, a64_result(selector), select_use(selector, node->b));
  return neon_select_accumulation(selector, A64_V_MLA) || select_shifted_sum(selector, node);
}

static bool select_inversion(Selector *selector, const DagNode *node) {
  DagValue inverted = select_match_not(selector, selector->root);
  if (inverted)
    return SELECT_ADD(selector, A64_V_NOT, node->type, a64_result(selector), select_use(selector, inverted));
  for (unsigned side = 0; side < 2 && node->op != DAG_XOR; side++) {
    inverted = select_match_not(selector, node->operands[side]);
    if (inverted)
      return SELECT_ADD(selector, node->op == DAG_AND ? A64_V_BIC : A64_V_ORN, node->type, a64_result(selector),
                        select_use(selector, node->operands[!side]), select_use(selector, inverted));
  }
  return false;
}

static void add_extension(Selector *selector, const DagNode *extension, uint8_t shift) {
  NeonHalf half = neon_extended_half(selector->dag, extension);
  SELECT_ADD(selector, (extension->op == DAG_SIGN_EXTEND_HALF ? A64_V_SSHLL : A64_V_USHLL) + half.is_high,
             extension->type, a64_result(selector), select_use(selector, half.vector))
      ->scale = shift;
}

static void select_lane_shift(Selector *selector, const DagNode *node) {
  uint8_t count = shift_count(selector, node);
  const DagNode *extension = select_match(selector, node->a, DAG_ZERO_EXTEND_HALF);
  if (!extension) extension = select_match(selector, node->a, DAG_SIGN_EXTEND_HALF);
  if (extension && node->op == DAG_SHL_LANES && count < type_bits(type_lane(node->type)) / 2) {
    add_extension(selector, extension, count);
    return;
  }
  static const uint16_t opcodes[] = {
      [DAG_SHL_LANES] = A64_V_SHL, [DAG_LSHR_LANES] = A64_V_USHR, [DAG_ASHR_LANES] = A64_V_SSHR};
  A64Opcode opcode = count ? opcodes[node->op] : A64_V_MOV;
  SELECT_ADD(selector, opcode, node->type, a64_result(selector), select_use(selector, node->a))->scale = count;
}

/* The high halves of lanes are the odd lanes of half their width. */
static bool select_high_halves(Selector *selector, const DagNode *node) {
  const DagNode *low = select_match_free(selector, node->a, DAG_LSHR_LANES),
                *high = select_match_free(selector, node->b, DAG_LSHR_LANES);
  unsigned bits = type_bits(type_lane(node->type));
  return low && high && shift_count(selector, low) == bits && shift_count(selector, high) == bits &&
         SELECT_ADD(selector, A64_V_UZP2, node->type, a64_result(selector), select_use(selector, low->a),
                    select_use(selector, high->a));
}

/* A lane of a vector register, which may be all of a float's. */
typedef struct Lane {
  DagValue vector;
  uint8_t index;
} Lane;

static Lane lane_of(const Selector *selector, DagValue scalar) {
  const DagNode *extracted = select_match_free(selector, scalar, DAG_EXTRACT_LANE);
  if (extracted) return (Lane){extracted->a, extracted->detail};
  return (Lane){type_is_float(dag_type(selector->dag, scalar)) ? scalar : 0, 0};
}

/* The lane that fills a vector, if one does. */
static Lane match_spread_lane(const Selector *selector, DagValue value) {
  const DagNode *node = dag_node(selector->dag, value);
  if (node->op == DAG_SPLAT) return lane_of(selector, node->a);
  if (node->op != DAG_SHUFFLE) return (Lane){0};
  const uint8_t *lanes = selector->dag->pool.items[node->c].bytes;
  bool are_alike = lanes[0] < type_lanes(node->type) && !memcmp(lanes, lanes + 1, type_lanes(node->type) - 1);
  return (Lane){are_alike ? node->a : 0, lanes[0]};
}

/* FMUL or FMA. */
static void select_float_product(Selector *selector, const DagNode *node) {
  DagValue factors[2] = {node->a, node->b};
  bool is_fused = node->op == DAG_FMA, subtracts = false;
  for (unsigned i = 0; is_fused && i < 2; i++) {
    const DagNode *negation = select_match_free(selector, factors[i], DAG_FNEG);
    if (negation) factors[i] = negation->a, subtracts = !subtracts;
  }
  unsigned last = !match_spread_lane(selector, factors[0]).vector;
  Lane lane = match_spread_lane(selector, factors[last]);
  A64Opcode opcode = lane.vector ? A64_V_FMUL_LANE + is_fused : is_fused ? A64_V_FMLA : A64_V_FMUL;
  MirOperand operands[4] = {is_fused ? mir_def_tied(selector->root, 3) : a64_result(selector),
                            select_use(selector, factors[!last]),
                            select_use(selector, lane.vector ? lane.vector : factors[last])};
  if (is_fused) operands[3] = select_use(selector, node->c);
  select_add_with(selector, opcode + subtracts, node->type, operands, 3 + is_fused)->immediate = lane.index;
}

static void select_reduction(Selector *selector, const DagNode *node) {
  MachineType type = dag_type(selector->dag, node->a);
  Vreg lane = temporary(selector);
  static const uint16_t opcodes[] = {
      [DAG_ADD] = A64_V_ADDV,   [DAG_UMIN] = A64_V_UMINV, [DAG_UMAX] = A64_V_UMAXV,
      [DAG_SMIN] = A64_V_SMINV, [DAG_SMAX] = A64_V_SMAXV,
  };
  A64Opcode opcode = node->op == DAG_REDUCE ? opcodes[node->detail] : A64_V_ADDV_HALF;
  SELECT_ADD(selector, opcode, type, mir_def(lane), select_use(selector, node->a));
  SELECT_ADD(selector, A64_V_UMOV, type, a64_result(selector), mir_use(lane));
}

/* Neighbouring accesses take turns with four groups of registers. */
static void select_interleaved(Selector *selector, const DagNode *node) {
  const Dag *dag = selector->dag;
  bool loads = node->op == DAG_LOAD_INTERLEAVED;
  Register first = A64_V0 + 16 + dag->info[selector->root].memory_epoch % 4 * 4;
  Vreg address = select_value(selector, loads ? node->a : dag->lists.items[node->a]);
  MirInst *inst = neon_select_interleaved(selector, node, loads ? A64_V_LD2 : A64_V_ST2, first, address);
  inst->form = node->detail ? A64_LOW_HALVES : 0;
  inst->scale = (uint8_t)(inst->operand_count - 1);
}

/* Puts a load's value straight in the root's lanes. */
static bool select_loaded_lanes(Selector *selector, const DagNode *node) {
  DagValue scalar = node->op == DAG_INSERT_LANE ? node->b : node->a;
  if (!select_can_absorb_load(selector, scalar)) return false;
  const DagNode *load = dag_node(selector->dag, scalar);
  if (node->op == DAG_SCALAR_TO_VECTOR)
    a64_select_load(selector, A64_LDR, load);
  else if (node->op == DAG_SPLAT)
    SELECT_ADD(selector, A64_V_LD1R, node->type, a64_result(selector), select_use(selector, load->a))->scale = 1;
  else
    SELECT_ADD(selector, A64_V_LOAD_LANE, node->type, mir_def_tied(selector->root, 2), select_use(selector, load->a),
               select_use(selector, node->a))
        ->immediate = node->detail;
  return true;
}

static void extract_lane(Selector *selector, MachineType scalar, DagValue vector, unsigned lane) {
  if (!lane && !type_is_integer(scalar)) {
    SELECT_ADD(selector, MIR_COPY, scalar, mir_def_tied(selector->root, 1), select_use(selector, vector));
    return;
  }
  MirInst *inst = SELECT_ADD(selector, type_is_integer(scalar) ? A64_V_UMOV : A64_V_DUP_SCALAR,
                             integer_lanes(a64_log_size(scalar)), a64_result(selector), select_use(selector, vector));
  inst->immediate = lane;
}

static void insert_lane(Selector *selector, Vreg vector, DagValue scalar, unsigned index) {
  Lane lane = lane_of(selector, scalar);
  MirInst *inst = SELECT_ADD(
      selector, lane.vector ? A64_V_INS_LANE : A64_V_INS, integer_lanes(a64_log_size(dag_type(selector->dag, scalar))),
      mir_def_tied(selector->root, 2), select_use(selector, lane.vector ? lane.vector : scalar), mir_use(vector));
  inst->immediate = index;
  inst->scale = lane.index;
}

static void splat(Selector *selector, Vreg result, DagValue scalar) {
  Lane lane = lane_of(selector, scalar);
  SELECT_ADD(selector, lane.vector ? A64_V_DUP_LANE : A64_V_DUP,
             integer_lanes(a64_log_size(dag_type(selector->dag, scalar))), mir_def(result),
             select_use(selector, lane.vector ? lane.vector : scalar))
      ->immediate = lane.index;
}

/* Those that may take or give a scalar. */
static bool select_lanes(Selector *selector, const DagNode *node) {
  bool takes_lane = node->op == DAG_SPLAT || node->op == DAG_SCALAR_TO_VECTOR || node->op == DAG_INSERT_LANE;
  if (takes_lane && select_loaded_lanes(selector, node)) return true;
  switch (node->op) {
  case A64_NODE_SUM_OF_HALF:
  case DAG_REDUCE: select_reduction(selector, node); break;
  case DAG_LOAD_INTERLEAVED:
  case DAG_STORE_INTERLEAVED: select_interleaved(selector, node); break;
  case NEON_NODE_UNARY:
  case NEON_NODE_BINARY: neon_select_intrinsic(selector, node, a64_intrinsics)->scale = (uint8_t)node->c; break;
  case NEON_NODE_TERNARY: neon_select_intrinsic(selector, node, a64_intrinsics); break;
  case DAG_HALF:
  case DAG_EXTRACT_LANE: extract_lane(selector, node->type, node->a, node->detail); break;
  case DAG_INSERT_LANE: insert_lane(selector, select_value(selector, node->a), node->b, node->detail); break;
  case DAG_SCALAR_TO_VECTOR:
    if (!type_is_integer(type_lane(node->type))) {
      SELECT_ADD(selector, MIR_COPY, node->type, mir_def_tied(selector->root, 1), select_use(selector, node->a));
      break;
    }
    /* fall through */
  case DAG_SPLAT: splat(selector, selector->root, node->a); break;
  case DAG_JOIN: {
    Vreg low = temporary(selector);
    splat(selector, low, node->a);
    insert_lane(selector, low, node->b, 1);
    break;
  }
  default: return false;
  }
  return true;
}

bool a64_select_vector(Selector *selector, const DagNode *node) {
  if (select_lanes(selector, node)) return true;
  if (!type_is_vector(node->type)) return false;
  switch (node->op) {
  case DAG_ADD:
  case DAG_SUB:
  case NEON_NODE_SIGNED_PRODUCT:
  case NEON_NODE_UNSIGNED_PRODUCT: return select_arithmetic(selector, node);
  case DAG_OR: return select_inversion(selector, node) || select_arithmetic(selector, node);
  case DAG_AND:
  case DAG_XOR: return select_inversion(selector, node);
  case DAG_NARROW: return select_high_halves(selector, node);
  case DAG_BSWAP:
    SELECT_ADD(selector, A64_V_REV16 + node->type - TYPE_V8I16, TYPE_V16I8, a64_result(selector),
               select_use(selector, node->a));
    break;
  case DAG_COMPARE: select_compare(selector, node); break;
  case DAG_SHUFFLE: a64_select_shuffle(selector, node); break;
  case DAG_SHL_LANES:
  case DAG_LSHR_LANES:
  case DAG_ASHR_LANES: select_lane_shift(selector, node); break;
  case DAG_LSHR:
  case DAG_ASHR: select_right_shift(selector, node); break;
  case DAG_UMULH:
  case DAG_SMULH: select_high_product(selector, node); break;
  case DAG_TO_DOUBLES: select_to_doubles(selector, node); break;
  case DAG_FROM_DOUBLES:
    SELECT_ADD(selector, A64_V_FCVTN, TYPE_V2F64, a64_result(selector), select_use(selector, node->a));
    break;
  case DAG_CTPOP: select_population(selector, node); break;
  case DAG_ZERO_EXTEND_HALF:
  case DAG_SIGN_EXTEND_HALF: add_extension(selector, node, 0); break;
  case DAG_SELECT_LANES:
    SELECT_ADD(selector, A64_SELECT_BITS, node->type,
               mir_def_hinted(selector->root, selector->dag->info[node->a].uses == 1 ? 3 : 2),
               select_use(selector, node->b), select_use(selector, node->c), select_use(selector, node->a));
    break;
  case DAG_FMUL:
  case DAG_FMA: select_float_product(selector, node); break;
  default: return false;
  }
  return true;
}
