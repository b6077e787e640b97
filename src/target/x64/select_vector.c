/* Selection of what runs in vector registers. */
#include "target/x64/select.h"

/* The x of ~x. */
static DagValue match_not(const Selector *selector, DagValue value) {
  const DagNode *node = select_match(selector, value, DAG_XOR);
  return node && x64_is_filled(selector->dag, node->b, UINT8_MAX) ? node->a : 0;
}

static void select_and(Selector *selector, const DagNode *node, X64Opcode opcode) {
  DagValue inverse;
  if ((inverse = match_not(selector, node->a)))
    x64_select_binary(selector, X64_PANDN, (MachineType)node->type, inverse, node->b);
  else if ((inverse = match_not(selector, node->b)))
    x64_select_binary(selector, X64_PANDN, (MachineType)node->type, inverse, node->a);
  else
    x64_select_binary(selector, opcode, (MachineType)node->type, node->a, node->b);
}

/* Extensions. Each may be asked for a zero extension where the node says a sign extension. */

static X64Opcode extension_between(const Dag *dag, DagValue source, MachineType type, bool is_signed) {
  static const uint8_t rows[][3] = {{0, 1, 2}, {0, 3, 4}, {0, 0, 5}}; /* By the lanes before, and after. */
  unsigned row = rows[type_lane(dag_type(dag, source)) - TYPE_I8][type_lane(type) - TYPE_I16];
  return (X64Opcode)((is_signed ? X64_PMOVSXBW : X64_PMOVZXBW) + row);
}

/* With SSE4.1, one instruction does a whole chain of extensions: of any lanes in memory, which each user reads for
 * itself, or of the low lanes of a register. */
static bool extend_at_once(Selector *selector, const DagNode *node, bool is_signed, Vreg result) {
  const Dag *dag = selector->dag;
  MachineType type = (MachineType)node->type;
  DagOp op = is_signed ? DAG_SIGN_EXTEND_HALF : DAG_ZERO_EXTEND_HALF;
  DagValue source = node->a;
  unsigned first = node->detail * type_lanes(type);
  for (; dag_op(dag, source) == op; source = dag_node(dag, source)->a)
    first += dag_node(dag, source)->detail * type_lanes(dag_type(dag, source));
  const DagNode *load = dag_node(dag, source);
  if (load->op == DAG_LOAD && !(load->flags & DAG_PINNED) &&
      dag->info[source].memory_epoch == dag->info[selector->root].memory_epoch) {
    int32_t offset = (int32_t)(first * type_size(type_lane((MachineType)load->type)));
    X64Operand address = x64_further(selector, x64_address(selector, load->a), offset);
    x64_add_unary(selector, extension_between(dag, source, type, is_signed), type, result, address);
    return true;
  }
  if (node->detail) return false;
  const DagNode *inner;
  for (source = node->a; (inner = select_match(selector, source, op)) && !inner->detail;) source = inner->a;
  X64Opcode opcode = extension_between(dag, source, type, is_signed);
  x64_add_unary(selector, opcode, type, result, x64_source_for(selector, opcode, type, source));
  return true;
}

/* Otherwise, lanes are interleaved with zeros or with their signs. */
static void add_extension(Selector *selector, const DagNode *node, bool is_signed, Vreg result) {
  if (x64_has(selector->dag, FEATURE_SSE41) && extend_at_once(selector, node, is_signed, result)) return;
  MachineType type = (MachineType)node->type;
  unsigned width = type - TYPE_V8I16;
  X64Opcode interleave = (node->detail ? X64_PUNPCKHBW : X64_PUNPCKLBW) + width;
  Vreg source = select_value(selector, node->a), step = is_signed ? select_temporary(selector, type) : 0;
  if (is_signed && x64_lanes_fit(selector->dag, node->a, 1, true)) {
    x64_add_binary(selector, interleave, type, result, source, x64_in_register(source));
    return;
  }
  if (is_signed && type != TYPE_V2I64) {
    x64_add_binary(selector, interleave, type, step, source, x64_in_register(source));
    x64_add_unary(selector, width ? X64_PSRAD : X64_PSRAW, type, result, x64_in_register(step))->immediate = 8 << width;
    return;
  }
  if (is_signed) x64_add_unary(selector, X64_PSRAD, type, step, x64_in_register(source))->immediate = 31;
  x64_add_binary(selector, interleave, type, result, source,
                 x64_in_register(is_signed ? step : select_constant(selector, TYPE_F64, 0)));
}

/* Steps towards a result in several instructions. */

static Vreg step_binary(Selector *selector, X64Opcode opcode, Vreg a, Vreg b) {
  Vreg result = select_temporary(selector, TYPE_V4I32);
  x64_add_binary(selector, opcode, TYPE_V4I32, result, a, x64_in_register(b));
  return result;
}

static Vreg step_unary(Selector *selector, X64Opcode opcode, Vreg a, unsigned immediate) {
  Vreg result = select_temporary(selector, TYPE_V4I32);
  x64_add_unary(selector, opcode, TYPE_V4I32, result, x64_in_register(a))->immediate = immediate;
  return result;
}

static void last_step(Selector *selector, X64Opcode opcode, Vreg a, Vreg b) {
  x64_add_binary(selector, opcode, TYPE_V4I32, selector->root, a, x64_in_register(b));
}

/* A register with these 8 bytes over and over. */
static Vreg repeated(Selector *selector, MachineType type, uint64_t bits) {
  return select_pooled(selector, type, (const uint8_t *)(uint64_t[]){bits, bits, bits, bits});
}

/* Of 64-bit lanes, by a constant: a logical shift, with the sign bit extended from where it lands. */
static void select_arithmetic_shift(Selector *selector, const DagNode *node) {
  enum { UPPER_HALVES = 0xf5 };
  MachineType type = (MachineType)node->type;
  int64_t count = dag_integer(dag_node(selector->dag, node->b));
  Vreg source = select_value(selector, node->a), shifted = select_temporary(selector, type);
  if (count == 63) {
    x64_add_unary(selector, X64_PSHUFD, type, shifted, x64_in_register(source))->immediate = UPPER_HALVES;
    x64_add_unary(selector, X64_PSRAD, type, selector->root, x64_in_register(shifted))->immediate = 31;
    return;
  }
  Vreg sign = repeated(selector, type, BIT(63 - count)), flipped = select_temporary(selector, type);
  x64_add_unary(selector, X64_PSRLQ, type, shifted, x64_in_register(source))->immediate = count;
  x64_add_binary(selector, X64_PXOR, type, flipped, shifted, x64_in_register(sign));
  x64_add_binary(selector, X64_PSUBQ, type, selector->root, flipped, x64_in_register(sign));
}

/* A rotation by whole bytes is a shuffle. */
static bool select_rotation(Selector *selector, const DagNode *node) {
  enum { PAIRS_EXCHANGED = 0xb1 };
  MachineType type = (MachineType)node->type;
  bool is_left_first = dag_op(selector->dag, node->a) == DAG_SHL_LANES;
  int64_t up = 0, down = 0, size = type_size(type_lane(type));
  const DagNode *left = select_match_with_constant(selector, node->operands[!is_left_first], DAG_SHL_LANES, &up);
  const DagNode *right = select_match_with_constant(selector, node->operands[is_left_first], DAG_LSHR_LANES, &down);
  if (!left || !right || left->a != right->a || up % 8 || up + down != 8 * size) return false;
  if (up == 32 && size == 8) {
    x64_add_unary(selector, X64_PSHUFD, type, selector->root, x64_in_register(select_value(selector, left->a)))
        ->immediate = PAIRS_EXCHANGED;
  } else if (x64_has(selector->dag, FEATURE_SSSE3)) {
    uint8_t bytes[LONG_VECTOR_BYTES];
    for (unsigned i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(i % 16 / size * size + (i + down / 8) % size);
    Vreg source = select_value(selector, left->a);
    x64_add_binary(selector, X64_PSHUFB, type, selector->root, source,
                   x64_in_register(select_pooled(selector, type, bytes)));
  } else if (up == 16 && size == 4) {
    Vreg low = step_unary(selector, X64_PSHUFLW, select_value(selector, left->a), PAIRS_EXCHANGED);
    x64_add_unary(selector, X64_PSHUFHW, type, selector->root, x64_in_register(low))->immediate = PAIRS_EXCHANGED;
  } else {
    return false;
  }
  return true;
}

/* A V4I32 with the sign of each lane flipped: at no cost if it is constant. */
static Vreg flip_signs(Selector *selector, DagValue vector) {
  if (dag_op(selector->dag, vector) != DAG_WIDE_CONSTANT) {
    Vreg source = select_value(selector, vector);
    return step_binary(selector, X64_PXOR, source, repeated(selector, TYPE_V4I32, BIT(63) | BIT(31)));
  }
  uint32_t lanes[4];
  for (unsigned i = 0; i < 4; i++) lanes[i] = (uint32_t)(x64_constant_lane(selector->dag, vector, i) ^ BIT(31));
  return select_pooled(selector, TYPE_V4I32, (const uint8_t *)lanes);
}

/* The register of a factor that fits 16 bits. Says if the high half of each of its lanes is zero. */
static Vreg short_factor(Selector *selector, DagValue factor, bool *is_clear) {
  const DagNode *extension = select_match_free(selector, factor, DAG_SIGN_EXTEND_HALF);
  if (!extension || select_is_wanted(selector, factor) || !select_is_near(selector, factor)) {
    *is_clear |= x64_lanes_fit(selector->dag, factor, 15, false);
    return select_value(selector, factor);
  }
  Vreg result = select_temporary(selector, (MachineType)extension->type);
  add_extension(selector, extension, false, result);
  *is_clear = true;
  return result;
}

/* pmaddwd multiplies the low halves of lanes and adds the product of the high ones, which can be made zero. */
static void select_multiply(Selector *selector, const DagNode *node) {
  const Dag *dag = selector->dag;
  MachineType type = (MachineType)node->type;
  int64_t factor = 0;
  if (x64_lanes_fit(dag, node->a, 16, true) && x64_lanes_fit(dag, node->b, 16, true)) {
    bool is_clear = false;
    Vreg a = short_factor(selector, node->a, &is_clear), b = short_factor(selector, node->b, &is_clear);
    if (!is_clear) {
      Vreg whole = b;
      b = select_temporary(selector, type);
      x64_add_binary(selector, X64_PAND, type, b, whole, x64_in_register(repeated(selector, type, 0xffff0000ffff)));
    }
    x64_add_binary(selector, X64_PMADDWD, type, selector->root, a, x64_in_register(b));
  } else if (x64_match_uniform(dag, node->b, &factor) && factor > 2 &&
             (is_power_of_two((uint64_t)factor - 1) || is_power_of_two((uint64_t)factor + 1))) {
    bool adds = is_power_of_two((uint64_t)factor - 1);
    Vreg a = select_value(selector, node->a), shifted = select_temporary(selector, type);
    x64_add_unary(selector, X64_PSLLD, type, shifted, x64_in_register(a))->immediate =
        lowest_bit((uint64_t)(adds ? factor - 1 : factor + 1));
    x64_add_binary(selector, adds ? X64_PADDD : X64_PSUBD, type, selector->root, shifted, x64_in_register(a));
  } else if (x64_has(dag, FEATURE_SSE41)) {
    x64_select_binary(selector, X64_PMULLD, type, node->a, node->b);
  } else {
    enum { ODD_LANES = 0xf5, LOW_HALVES = 0xe8 };
    Vreg a = select_value(selector, node->a), b = select_value(selector, node->b);
    Vreg odd_a = dag_op(dag, node->a) == DAG_SPLAT ? a : step_unary(selector, X64_PSHUFD, a, ODD_LANES);
    Vreg odd_b = dag_op(dag, node->b) == DAG_SPLAT || x64_match_uniform(dag, node->b, &factor)
                     ? b
                     : step_unary(selector, X64_PSHUFD, b, ODD_LANES);
    Vreg even = step_unary(selector, X64_PSHUFD, step_binary(selector, X64_PMULUDQ, a, b), LOW_HALVES);
    Vreg odd = step_unary(selector, X64_PSHUFD, step_binary(selector, X64_PMULUDQ, odd_a, odd_b), LOW_HALVES);
    last_step(selector, X64_PUNPCKLDQ, even, odd);
  }
}

/* The vector that a value is the upper or lower words of, sign-extended in place; or 0. */
static DagValue match_words(const Selector *selector, DagValue value, bool is_upper) {
  int64_t count = 0;
  const DagNode *shift = select_match_with_constant(selector, value, DAG_ASHR_LANES, &count);
  if (shift && count == 16 && !is_upper) shift = select_match_with_constant(selector, shift->a, DAG_SHL_LANES, &count);
  return shift && count == 16 ? shift->a : 0;
}

/* The products of the lower words and of the upper words, added up, is all that pmaddwd does. */
static bool select_sum_of_products(Selector *selector, const DagNode *node) {
  const DagNode *products[2] = {select_match(selector, node->a, DAG_MUL), select_match(selector, node->b, DAG_MUL)};
  for (unsigned i = 0; i < 4 && products[0] && products[1]; i++) {
    const DagNode *lower = products[i / 2], *upper = products[!(i / 2)];
    DagValue a = match_words(selector, lower->a, false), b = match_words(selector, lower->b, false);
    if (!a || !b || a != match_words(selector, upper->operands[i % 2], true) ||
        b != match_words(selector, upper->operands[!(i % 2)], true))
      continue;
    Vreg source = select_value(selector, a);
    x64_add_binary(selector, X64_PMADDWD, (MachineType)node->type, selector->root, source,
                   x64_in_register(select_value(selector, b)));
    return true;
  }
  return false;
}

/* Of V4I32, without SSE4.1. */
static void select_extreme(Selector *selector, const DagNode *node) {
  const Dag *dag = selector->dag;
  bool is_maximum = node->op == DAG_SMAX || node->op == DAG_UMAX;
  if (x64_lanes_fit(dag, node->a, 15, false) && x64_lanes_fit(dag, node->b, 15, false)) {
    x64_select_binary(selector, is_maximum ? X64_PMAXSW : X64_PMINSW, TYPE_V4I32, node->a, node->b);
    return;
  }
  bool is_signed = node->op == DAG_SMIN || node->op == DAG_SMAX ||
                   (x64_lanes_fit(dag, node->a, 31, false) && x64_lanes_fit(dag, node->b, 31, false));
  Vreg a = select_value(selector, node->a), b = select_value(selector, node->b);
  Vreg signed_a = is_signed ? a : flip_signs(selector, node->a);
  Vreg signed_b = is_signed ? b : flip_signs(selector, node->b);
  Vreg takes_a = step_binary(selector, X64_PCMPGTD, is_maximum ? signed_a : signed_b, is_maximum ? signed_b : signed_a);
  if (x64_is_filled(dag, node->b, 0)) {
    last_step(selector, X64_PAND, takes_a, a);
    return;
  }
  Vreg from_a = step_binary(selector, X64_PAND, a, takes_a);
  last_step(selector, X64_POR, step_binary(selector, X64_PANDN, takes_a, b), from_a);
}

/* Without SSE4.1, by way of the word that it is in. */
static void select_byte_insertion(Selector *selector, const DagNode *node) {
  bool is_high = node->detail % 2;
  Vreg vector = select_value(selector, node->a), steps[5];
  for (unsigned i = 0; i < COUNT_OF(steps); i++) steps[i] = select_temporary(selector, TYPE_I32);
  x64_add(selector, X64_PEXTRW, TYPE_I32, mir_def(steps[0]), 0, x64_in_register(vector), 0)->immediate =
      node->detail / 2;
  x64_add_in_place(selector, X64_AND_IMMEDIATE, TYPE_I32, steps[1], steps[0], is_high ? 0xff : 0xff00);
  x64_add(selector, X64_MOVZB, TYPE_I32, mir_def(steps[2]), 0, x64_source(selector, node->b, 1), 0);
  if (is_high) x64_add_in_place(selector, X64_SHL, TYPE_I32, steps[3], steps[2], 8);
  x64_add_binary(selector, X64_OR, TYPE_I32, steps[4], steps[1], x64_in_register(steps[2 + is_high]));
  x64_add_binary(selector, X64_PINSRW, TYPE_V16I8, selector->root, vector, x64_in_register(steps[4]))->immediate =
      node->detail / 2;
}

static void add_to_vector(Selector *selector, Vreg result, DagValue integer) {
  MachineType type = x64_widened(dag_type(selector->dag, integer));
  x64_add_unary(selector, type == TYPE_I64 ? X64_MOVQ_GENERAL : X64_MOVD, type, result,
                x64_source(selector, integer, type_size(type)));
}

static void select_splat(Selector *selector, const DagNode *node) {
  enum { LOW_PAIR_TWICE = 0x44 };
  MachineType type = (MachineType)node->type, lane = type_lane(type);
  bool broadcasts = x64_has(selector->dag, FEATURE_AVX2);
  if (broadcasts && x64_is_in_memory(selector, node->a, type_size(lane))) {
    x64_select_unary(selector, x64_by_width(X64_VPBROADCASTB, type), type, node->a);
    return;
  }
  Vreg first = select_temporary(selector, TYPE_V4I32);
  add_to_vector(selector, first, node->a);
  if (!broadcasts && lane == TYPE_I8) first = step_binary(selector, X64_PUNPCKLBW, first, first);
  if (!broadcasts && type_is_narrow(lane)) first = step_unary(selector, X64_PSHUFLW, first, 0);
  X64Opcode opcode = broadcasts ? x64_by_width(X64_VPBROADCASTB, type) : X64_PSHUFD;
  x64_add_unary(selector, opcode, type, selector->root, x64_in_register(first))->immediate =
      lane == TYPE_I64 ? LOW_PAIR_TWICE : 0;
}

/* With F16C, between a float and the bits of a half. */
static void select_half_conversion(Selector *selector, const DagNode *node) {
  enum { CURRENT_ROUNDING = 4 };
  Vreg half = select_temporary(selector, TYPE_V4I32);
  if (node->type == TYPE_F32) {
    Vreg bits = select_temporary(selector, TYPE_I32); /* Whatever is beside it would be converted too. */
    x64_add(selector, X64_MOVZW, TYPE_I32, mir_def(bits), 0, x64_source(selector, node->a, 2), 0);
    x64_add_unary(selector, X64_MOVD, TYPE_I32, half, x64_in_register(bits));
    x64_add_unary(selector, X64_VCVTPH2PS, TYPE_V4F32, selector->root, x64_in_register(half));
    return;
  }
  x64_add(selector, X64_VCVTPS2PH, TYPE_V4F32, mir_def(half), select_value(selector, node->a), NO_OPERAND, 0)
      ->immediate = CURRENT_ROUNDING;
  x64_add(selector, X64_MOVD_TO, TYPE_I32, mir_def(selector->root), half, NO_OPERAND, 0);
}

static void select_negation(Selector *selector, const DagNode *node) {
  MachineType type = (MachineType)node->type, bits = type_with_lane(type, TYPE_I32);
  Vreg source = select_value(selector, node->a);
  X64Operand signs = x64_in_register(repeated(selector, bits, BIT(63) | (type_lane(type) == TYPE_F32 ? BIT(31) : 0)));
  x64_add_binary(selector, X64_XORPS, type, selector->root, source, signs);
}

static void select_join(Selector *selector, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  Vreg low = select_value(selector, node->a);
  X64Operand high = x64_source_for(selector, X64_VINSERTF128, type, node->b);
  x64_add_binary(selector, X64_VINSERTF128, type, selector->root, low, high)->immediate = 1;
}

static void select_from_vector(Selector *selector, const DagNode *node, unsigned lane) {
  static const uint16_t extracts[] = {[TYPE_I8] = X64_PEXTRB, [TYPE_I32] = X64_PEXTRD, [TYPE_I64] = X64_PEXTRQ};
  MachineType type = (MachineType)node->type;
  if (!lane && x64_is_in_memory(selector, node->a, type_size(type))) {
    X64Operand address = x64_source(selector, node->a, type_size(type));
    x64_add(selector, x64_load_instruction(type, false), x64_widened(type), mir_def(selector->root), 0, address, 0);
    return;
  }
  if (lane && type == TYPE_I16) {
    x64_select_unary(selector, X64_PEXTRW, TYPE_I32, node->a)->immediate = lane;
    return;
  }
  X64Opcode opcode = lane ? (X64Opcode)extracts[type] : type == TYPE_I64 ? X64_MOVQ_TO_GENERAL : X64_MOVD_TO;
  x64_add(selector, opcode, x64_widened(type), mir_def(selector->root), select_value(selector, node->a), NO_OPERAND, 0)
      ->immediate = lane;
}

static unsigned rounding_mode(DagOp op) {
  enum { NEAREST, DOWN, UP, TOWARD_ZERO, CURRENT, QUIETLY = 8 };
  switch (op) {
  case DAG_FLOOR: return DOWN | QUIETLY;
  case DAG_CEIL: return UP | QUIETLY;
  case DAG_FTRUNC: return TOWARD_ZERO | QUIETLY;
  case DAG_RINT: return CURRENT;
  case DAG_NEARBYINT: return CURRENT | QUIETLY;
  default: return NEAREST | QUIETLY;
  }
}

static void select_direct(Selector *selector, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagOp op = (DagOp)node->op;
  X64Opcode opcode = x64_direct_instruction(selector->dag->target->features, op, type);
  if (op == DAG_ADD && type_lane(type) == TYPE_I32 && select_sum_of_products(selector, node)) return;
  if (op == DAG_OR && select_rotation(selector, node)) return;
  if (op == DAG_MUL && type_lane(type) == TYPE_I32)
    select_multiply(selector, node);
  else if (!opcode && dag_op_has(op, DAG_OP_EXTREME))
    select_extreme(selector, node);
  else if (!opcode && op == DAG_ASHR_LANES)
    select_arithmetic_shift(selector, node);
  else if (!opcode)
    trap_bug(selector->function->arena->trap, "x86-64 cannot select operation %d at %s", op, machine_types[type].name);
  else if (op == DAG_AND)
    select_and(selector, node, opcode);
  else if (op == DAG_FMA)
    x64_select_fused(selector, node);
  else if (dag_op_has(op, DAG_OP_LANE_SHIFT))
    x64_select_unary(selector, opcode, type, node->a)->immediate = dag_node(selector->dag, node->b)->a & UINT8_MAX;
  else if (dag_op_has(op, DAG_OP_ROUNDING))
    x64_select_unary(selector, opcode, type, node->a)->immediate = rounding_mode(op);
  else if (op == DAG_FSQRT)
    x64_select_unary(selector, opcode, type, node->a);
  else
    x64_select_binary(selector, opcode, type, node->a, node->b);
}

void x64_select_vector(Selector *selector, const DagNode *node) {
  MachineType type = (MachineType)node->type, from = dag_type(selector->dag, node->a);
  switch (node->op) {
  case DAG_FLOAT_TO_FLOAT:
    if (type == TYPE_I16 || from == TYPE_I16)
      select_half_conversion(selector, node);
    else
      x64_select_unary(selector, type == TYPE_F64 ? X64_CVTSS2SD : X64_CVTSD2SS, type, node->a);
    break;
  case DAG_FLOAT_TO_SIGNED:
    x64_select_unary(selector, from == TYPE_F32 ? X64_CVTTSS2SI : X64_CVTTSD2SI, type, node->a);
    break;
  case DAG_ROUND_TO_SIGNED:
    x64_select_unary(selector, from == TYPE_F32 ? X64_CVTSS2SI : X64_CVTSD2SI, type, node->a);
    break;
  case DAG_SIGNED_TO_FLOAT:
    x64_select_unary(selector, type == TYPE_F32 ? X64_CVTSI2SS : X64_CVTSI2SD, from, node->a);
    break;
  case DAG_SCALAR_TO_VECTOR: add_to_vector(selector, selector->root, node->a); break;
  case DAG_SPLAT: select_splat(selector, node); break;
  case DAG_HALF:
    x64_add(selector, X64_VEXTRACTF128, from, mir_def(selector->root), select_value(selector, node->a), NO_OPERAND, 0)
        ->immediate = 1;
    break;
  case DAG_FNEG: select_negation(selector, node); break;
  case DAG_JOIN: select_join(selector, node); break;
  case DAG_EXTRACT_LANE: select_from_vector(selector, node, node->detail); break;
  case DAG_INSERT_LANE: select_byte_insertion(selector, node); break;
  case DAG_BITCAST:
    if (type_is_integer(from))
      add_to_vector(selector, selector->root, node->a);
    else
      select_from_vector(selector, node, 0);
    break;
  case DAG_ZERO_EXTEND_HALF:
  case DAG_SIGN_EXTEND_HALF: add_extension(selector, node, node->op == DAG_SIGN_EXTEND_HALF, selector->root); break;
  default: select_direct(selector, node);
  }
}
