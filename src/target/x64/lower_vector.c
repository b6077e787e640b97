/* Which operations SSE has, and how it says the many that it has for some lane widths only. */
#include "target/x64/lower.h"

#define INTEGER_VECTORS (BIT(TYPE_V16I8) | BIT(TYPE_V8I16) | BIT(TYPE_V4I32) | BIT(TYPE_V2I64))
#define FLOAT_VECTORS (BIT(TYPE_V4F32) | BIT(TYPE_V2F64))
#define VECTORS (INTEGER_VECTORS | FLOAT_VECTORS)

// clang-format off
#define BY_WIDTH(b, w, d, q) {[TYPE_V16I8] = X64_##b, X64_##w, X64_##d, X64_##q}
#define BY_PRECISION(name) \
  {[TYPE_F32] = X64_##name##SS, X64_##name##SD, [TYPE_V4F32] = X64_##name##PS, X64_##name##PD}
#define BITWISE(integer, real) {[TYPE_V16I8] = integer, integer, integer, integer, real, real}
#define X64_NONE X64_NO_INSTRUCTION

static const uint16_t direct_instructions[DAG_COMPARE][TYPE_COUNT] = {
    [DAG_ADD] = BY_WIDTH(PADDB, PADDW, PADDD, PADDQ),
    [DAG_SUB] = BY_WIDTH(PSUBB, PSUBW, PSUBD, PSUBQ),
    [DAG_MUL] = BY_WIDTH(NONE, PMULLW, PMULLD, NONE),
    [DAG_UMULH] = BY_WIDTH(NONE, PMULHUW, NONE, NONE),
    [DAG_SMULH] = BY_WIDTH(NONE, PMULHW, NONE, NONE),
    [DAG_AND] = BITWISE(X64_PAND, X64_ANDPS),
    [DAG_OR] = BITWISE(X64_POR, X64_ORPS),
    [DAG_XOR] = BITWISE(X64_PXOR, X64_XORPS),
    [DAG_SHL] = BY_WIDTH(NONE, NONE, VPSLLVD, VPSLLVQ),
    [DAG_LSHR] = BY_WIDTH(NONE, NONE, VPSRLVD, VPSRLVQ),
    [DAG_ASHR] = BY_WIDTH(NONE, NONE, VPSRAVD, NONE),
    [DAG_SHL_LANES] = BY_WIDTH(NONE, PSLLW, PSLLD, PSLLQ),
    [DAG_LSHR_LANES] = BY_WIDTH(NONE, PSRLW, PSRLD, PSRLQ),
    [DAG_ASHR_LANES] = BY_WIDTH(NONE, PSRAW, PSRAD, NONE),
    [DAG_UMIN] = BY_WIDTH(PMINUB, PMINUW, PMINUD, NONE),
    [DAG_UMAX] = BY_WIDTH(PMAXUB, PMAXUW, PMAXUD, NONE),
    [DAG_SMIN] = BY_WIDTH(PMINSB, PMINSW, PMINSD, NONE),
    [DAG_SMAX] = BY_WIDTH(PMAXSB, PMAXSW, PMAXSD, NONE),
    [DAG_ABS] = BY_WIDTH(PABSB, PABSW, PABSD, NONE),
    [DAG_UADD_SAT] = BY_WIDTH(PADDUSB, PADDUSW, NONE, NONE),
    [DAG_SADD_SAT] = BY_WIDTH(PADDSB, PADDSW, NONE, NONE),
    [DAG_USUB_SAT] = BY_WIDTH(PSUBUSB, PSUBUSW, NONE, NONE),
    [DAG_SSUB_SAT] = BY_WIDTH(PSUBSB, PSUBSW, NONE, NONE),
    [DAG_FADD] = BY_PRECISION(ADD),
    [DAG_FSUB] = BY_PRECISION(SUB),
    [DAG_FMUL] = BY_PRECISION(MUL),
    [DAG_FDIV] = BY_PRECISION(DIV),
    [DAG_FSQRT] = BY_PRECISION(SQRT),
    [DAG_FMA] = BY_PRECISION(VFMADD231),
    [DAG_FLOOR] = BY_PRECISION(ROUND),
    [DAG_CEIL] = BY_PRECISION(ROUND),
    [DAG_FTRUNC] = BY_PRECISION(ROUND),
    [DAG_RINT] = BY_PRECISION(ROUND),
    [DAG_NEARBYINT] = BY_PRECISION(ROUND),
    [DAG_ROUNDEVEN] = BY_PRECISION(ROUND),
};
// clang-format on

X64Opcode x64_direct_instruction(uint64_t features, DagOp op, MachineType type) {
  X64Opcode opcode = op < DAG_COMPARE ? (X64Opcode)direct_instructions[op][type] : X64_NO_INSTRUCTION;
  return features & BIT(x64_descriptions[opcode].feature) ? opcode : X64_NO_INSTRUCTION;
}

void x64_set_vector_actions(DagTarget *target) {
  static const struct {
    uint32_t types;
    uint8_t ops[12];
  } custom[] = {
      {VECTORS,
       {DAG_COMPARE, DAG_SELECT_LANES, DAG_SPLAT, DAG_SCALAR_TO_VECTOR, DAG_EXTRACT_LANE, DAG_INSERT_LANE, DAG_SHUFFLE,
        DAG_SIGN_BITS}},
      {INTEGER_VECTORS, {DAG_MUL, DAG_BSWAP, DAG_CTPOP, DAG_SHL_LANES, DAG_LSHR_LANES, DAG_ASHR_LANES, DAG_NARROW}},
      {BIT(TYPE_V8I16) | BIT(TYPE_V4I32), {DAG_UMUL_WIDE, DAG_SMUL_WIDE, DAG_SHL}},
      {BIT(TYPE_V4I32), {DAG_UMULH, DAG_SMULH, DAG_FLOAT_TO_SIGNED, DAG_FROM_DOUBLES}},
      {BIT(TYPE_V8I16), {DAG_UMIN, DAG_UMAX}},
      {BIT(TYPE_V4F32), {DAG_SIGNED_TO_FLOAT, DAG_UNSIGNED_TO_FLOAT, DAG_FROM_DOUBLES}},
      {BIT(TYPE_V2F64), {DAG_TO_DOUBLES}},
      {FLOAT_VECTORS, {DAG_FNEG, DAG_FABS, DAG_COPYSIGN, DAG_FMINNUM, DAG_FMAXNUM}},
  };
  for (size_t row = 0; row < COUNT_OF(custom); row++)
    for (const uint8_t *op = custom[row].ops; *op; op++)
      FOR_EACH_BIT (type, custom[row].types) target->actions[*op][type] = DAG_CUSTOM;
  FOR_EACH_BIT (type, INTEGER_VECTORS)
    target->actions[DAG_ZERO_EXTEND_HALF][type] = target->actions[DAG_SIGN_EXTEND_HALF][type] = DAG_LEGAL;
  /* These take several instructions, but stay whole until selection so that narrowing can recognize them. */
  for (unsigned op = DAG_UMIN; op <= DAG_SMAX; op++) target->actions[op][TYPE_V4I32] = DAG_LEGAL;
  target->actions[DAG_MUL][TYPE_V4I32] = DAG_LEGAL;
  for (unsigned op = DAG_ADD; op < DAG_COMPARE; op++)
    for (unsigned type = TYPE_F32; type < TYPE_COUNT; type++)
      if (x64_direct_instruction(target->features, (DagOp)op, (MachineType)type)) target->actions[op][type] = DAG_LEGAL;
}

/* Bits. */

DagValue x64_blend(Dag *dag, MachineType type, DagValue mask, DagValue if_set, DagValue if_clear) {
  bool is_float = type_is_float(type_lane(type));
  DagValue set = x64_binary(dag, is_float ? X64_ANDPS : X64_PAND, type, if_set, mask);
  DagValue clear = x64_binary(dag, is_float ? X64_ANDNPS : X64_PANDN, type, mask, if_clear);
  return x64_binary(dag, is_float ? X64_ORPS : X64_POR, type, set, clear);
}

DagValue x64_lower_sign(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  unsigned stride = type_size(type_lane(type)), top = type == TYPE_F80 ? 9 : stride - 1;
  uint8_t mask[16];
  for (unsigned i = 0; i < 16; i++) mask[i] = (uint8_t)((i % stride == top ? 0x80 : 0) ^ -(node->op == DAG_FABS));
  DagValue constant = dag_wide_constant(dag, TYPE_V4I32, mask);
  if (node->op == DAG_COPYSIGN) return x64_blend(dag, type, constant, node->b, node->a);
  return x64_binary(dag, node->op == DAG_FNEG ? X64_XORPS : X64_ANDPS, type, node->a, constant);
}

static DagValue invert(Dag *dag, DagValue vector) { return dag_binary_constant(dag, DAG_XOR, vector, -1); }

static DagValue shuffle_words(Dag *dag, MachineType type, DagValue vector, unsigned a, unsigned b, unsigned c,
                              unsigned d) {
  return x64_unary(dag, X64_PSHUFD, type, vector, a | b << 2 | c << 4 | d << 6);
}

/* Comparisons. */

static DagValue compare_floats(Dag *dag, const DagNode *node) {
  enum { EQUAL, LESS, AT_MOST, UNORDERED, UNEQUAL, NOT_LESS, NOT_AT_MOST, ORDERED, SWAPPED };
  static const uint8_t immediates[] = {
      [IR_FOEQ] = EQUAL,
      [IR_FOGT] = LESS | SWAPPED,
      [IR_FOGE] = AT_MOST | SWAPPED,
      [IR_FOLT] = LESS,
      [IR_FOLE] = AT_MOST,
      [IR_FORD] = ORDERED,
      [IR_FUNO] = UNORDERED,
      [IR_FUNE] = UNEQUAL,
      [IR_FUGT] = NOT_AT_MOST,
      [IR_FUGE] = NOT_LESS,
      [IR_FULT] = NOT_AT_MOST | SWAPPED,
      [IR_FULE] = NOT_LESS | SWAPPED,
  };
  DagValue a = node->a, b = node->b;
  switch (node->detail) {
  case IR_FALSE: return dag_constant(dag, (MachineType)node->type, 0);
  case IR_TRUE: return dag_constant(dag, (MachineType)node->type, -1);
  case IR_FONE: {
    DagValue ordered = dag_compare(dag, IR_FORD, a, b);
    return dag_binary(dag, DAG_AND, ordered, dag_compare(dag, IR_FUNE, a, b));
  }
  case IR_FUEQ: {
    DagValue unordered = dag_compare(dag, IR_FUNO, a, b);
    return dag_binary(dag, DAG_OR, unordered, dag_compare(dag, IR_FOEQ, a, b));
  }
  default: break;
  }
  unsigned immediate = immediates[node->detail];
  bool swaps = immediate & SWAPPED;
  return x64_binary_immediate(dag, dag_type(dag, a) == TYPE_V4F32 ? X64_CMPPS : X64_CMPPD, (MachineType)node->type,
                              swaps ? b : a, swaps ? a : b, immediate & ~(unsigned)SWAPPED);
}

static DagValue compare_equal(Dag *dag, MachineType type, DagValue a, DagValue b) {
  if (type != TYPE_V2I64) return x64_binary(dag, (X64Opcode)(X64_PCMPEQB + (type - TYPE_V16I8)), type, a, b);
  if (x64_has(dag, FEATURE_SSE41)) return x64_binary(dag, X64_PCMPEQQ, type, a, b);
  DagValue halves = x64_binary(dag, X64_PCMPEQD, type, a, b);
  return dag_binary(dag, DAG_AND, halves, shuffle_words(dag, type, halves, 1, 0, 3, 2));
}

static DagValue compare_greater(Dag *dag, MachineType type, DagValue a, DagValue b, bool is_signed) {
  bool by_halves = type == TYPE_V2I64 && !x64_has(dag, FEATURE_SSE42);
  /* Flipping the top bit makes a signed comparison unsigned, which that of a low half always is. */
  int64_t flipped = (int64_t)((is_signed ? 0 : BIT(type_bits(type_lane(type)) - 1)) | (by_halves ? BIT(31) : 0));
  if (flipped) {
    a = dag_binary_constant(dag, DAG_XOR, a, flipped);
    b = dag_binary_constant(dag, DAG_XOR, b, flipped);
  }
  if (!by_halves)
    return x64_binary(dag, type == TYPE_V2I64 ? X64_PCMPGTQ : (X64Opcode)(X64_PCMPGTB + (type - TYPE_V16I8)), type, a,
                      b);
  DagValue greater = x64_binary(dag, X64_PCMPGTD, type, a, b), equal = x64_binary(dag, X64_PCMPEQD, type, a, b);
  DagValue by_low = dag_binary(dag, DAG_AND, equal, shuffle_words(dag, type, greater, 0, 0, 2, 2));
  return shuffle_words(dag, type, dag_binary(dag, DAG_OR, greater, by_low), 1, 1, 3, 3);
}

static DagValue lower_compare(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  IrPredicate predicate = (IrPredicate)node->detail;
  DagValue a = node->a, b = node->b;
  if (predicate < IR_EQ) return compare_floats(dag, node);
  if (predicate == IR_EQ) return compare_equal(dag, type, a, b);
  if (predicate == IR_NE) return invert(dag, compare_equal(dag, type, a, b));

  bool is_signed = predicate >= IR_SGT;
  if (predicate == IR_ULT || predicate == IR_SLT || predicate == IR_UGE || predicate == IR_SGE) {
    a = node->b;
    b = node->a;
    predicate = ir_swap_predicate(predicate);
  }
  if (predicate == IR_UGT || predicate == IR_SGT) return compare_greater(dag, type, a, b, is_signed);
  if (!is_signed && x64_direct_instruction(dag->target->features, DAG_UMIN, type))
    return compare_equal(dag, type, dag_binary(dag, DAG_UMIN, a, b), a);
  return invert(dag, compare_greater(dag, type, a, b, is_signed));
}

static DagValue lower_select(Dag *dag, const DagNode *node) {
  enum { LESS = 1 };
  MachineType type = (MachineType)node->type;
  DagValue mask = node->a, if_set = node->b, if_clear = node->c;
  if (dag_op(dag, mask) == DAG_XOR && x64_is_filled(dag, dag_node(dag, mask)->b, UINT8_MAX)) {
    mask = dag_node(dag, mask)->a;
    if_set = node->c;
    if_clear = node->b;
  }
  DagNode test = *dag_node(dag, mask);
  if (test.op == X64_NODE_BINARY && (test.c == X64_CMPPS || test.c == X64_CMPPD) && test.detail == LESS) {
    unsigned variant = test.c - X64_CMPPS;
    if (if_set == test.a && if_clear == test.b) return x64_binary(dag, X64_MINPS + variant, type, if_set, if_clear);
    if (if_set == test.b && if_clear == test.a) return x64_binary(dag, X64_MAXPS + variant, type, if_set, if_clear);
  }
  if (x64_is_filled(dag, if_clear, 0)) return x64_binary(dag, X64_PAND, type, mask, if_set);
  if (x64_is_filled(dag, if_set, 0)) return x64_binary(dag, X64_PANDN, type, mask, if_clear);
  if (dag_op(dag, if_set) == DAG_ADD && dag_node(dag, if_set)->a == if_clear)
    return dag_binary(dag, DAG_ADD, if_clear, x64_binary(dag, X64_PAND, type, mask, dag_node(dag, if_set)->b));
  return x64_blend(dag, type, mask, if_set, if_clear);
}

/* Arithmetic. */

static DagValue lower_byte_swap(Dag *dag, const DagNode *node) {
  uint8_t lanes[16];
  for (unsigned i = 0; i < 16; i++) lanes[i] = (uint8_t)(i ^ (type_size(type_lane((MachineType)node->type)) - 1));
  DagValue bytes = dag_bitcast(dag, TYPE_V16I8, node->a);
  return dag_bitcast(dag, (MachineType)node->type, dag_shuffle(dag, bytes, bytes, lanes));
}

/* Counts in each byte, and then adds up the bytes of a lane. */
static DagValue lower_population_count(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagValue bits = dag_bitcast(dag, TYPE_V8I16, node->a);
  DagValue odd = dag_binary_constant(dag, DAG_AND, dag_binary_constant(dag, DAG_LSHR, bits, 1), 0x5555);
  DagValue pairs = dag_binary(dag, DAG_SUB, bits, odd);
  odd = dag_binary_constant(dag, DAG_AND, dag_binary_constant(dag, DAG_LSHR, pairs, 2), 0x3333);
  DagValue nibbles = dag_binary(dag, DAG_ADD, dag_binary_constant(dag, DAG_AND, pairs, 0x3333), odd);
  DagValue bytes = dag_binary(dag, DAG_ADD, nibbles, dag_binary_constant(dag, DAG_LSHR, nibbles, 4));
  bytes = dag_binary_constant(dag, DAG_AND, bytes, 0x0f0f);
  if (type == TYPE_V16I8) return dag_bitcast(dag, type, bytes);
  if (type == TYPE_V2I64) return x64_binary(dag, X64_PSADBW, type, bytes, dag_constant(dag, type, 0));
  DagValue words = dag_binary_constant(dag, DAG_LSHR, dag_binary_constant(dag, DAG_MUL, bytes, 0x0101), 8);
  return type == TYPE_V8I16 ? words : x64_binary(dag, X64_PMADDWD, type, words, dag_constant(dag, TYPE_V8I16, 1));
}

static bool lanes_fit(const Dag *dag, DagValue vector, unsigned bits) {
  return x64_lanes_fit(dag, vector, bits, false);
}

/* The low halves of the four 64-bit products, and the high halves. */
static DagValue multiply_words(Dag *dag, X64Opcode opcode, DagValue a, DagValue b, DagValue *high) {
  MachineType type = TYPE_V4I32;
  static const uint8_t odd_lanes[] = {1, 0xff, 3, 0xff};
  DagValue even = x64_binary(dag, opcode, type, a, b);
  DagValue odd_a = dag_shuffle(dag, a, a, odd_lanes), odd_b = dag_shuffle(dag, b, b, odd_lanes);
  DagValue odd = x64_binary(dag, opcode, type, odd_a, odd_b);
  even = shuffle_words(dag, type, even, 0, 2, 1, 3);
  odd = shuffle_words(dag, type, odd, 0, 2, 1, 3);
  *high = x64_binary(dag, X64_PUNPCKHDQ, type, even, odd);
  return x64_binary(dag, X64_PUNPCKLDQ, type, even, odd);
}

static DagValue lower_multiply(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagValue a = node->a, b = node->b;
  if (type == TYPE_V2I64) {
    DagValue product = x64_binary(dag, X64_PMULUDQ, type, a, b), cross = 0;
    for (unsigned turn = 0; turn < 2; turn++) {
      DagValue wide = turn ? b : a, other = turn ? a : b;
      if (lanes_fit(dag, wide, 32)) continue;
      DagValue term = x64_binary(dag, X64_PMULUDQ, type, dag_binary_constant(dag, DAG_LSHR, wide, 32), other);
      cross = cross ? dag_binary(dag, DAG_ADD, cross, term) : term;
    }
    return cross ? dag_binary(dag, DAG_ADD, product, dag_binary_constant(dag, DAG_SHL, cross, 32)) : product;
  }
  /* The even bytes and the odd bytes, each as words. */
  DagValue low_bytes = dag_constant(dag, TYPE_V8I16, 0xff);
  DagValue even = x64_binary(dag, X64_PAND, type, x64_binary(dag, X64_PMULLW, type, a, b), low_bytes);
  DagValue odd_a = x64_unary(dag, X64_PSRLW, type, a, 8);
  DagValue odd_b = x64_binary(dag, X64_PAND, type, b, dag_constant(dag, TYPE_V8I16, 0xff00));
  return dag_binary(dag, DAG_OR, even, x64_binary(dag, X64_PMULLW, type, odd_a, odd_b));
}

bool x64_lower_wide_multiply(Dag *dag, const DagNode *node, DagValue results[]) {
  bool is_signed = node->op == DAG_SMUL_WIDE || node->op == DAG_SMULH;
  DagValue a = node->a, b = node->b;
  if (node->type == TYPE_V8I16) {
    results[0] = dag_binary(dag, DAG_MUL, a, b);
    results[1] = dag_binary(dag, is_signed ? DAG_SMULH : DAG_UMULH, a, b);
    return true;
  }
  bool has_signed = is_signed && x64_has(dag, FEATURE_SSE41);
  results[0] = multiply_words(dag, has_signed ? X64_PMULDQ : X64_PMULUDQ, a, b, &results[1]);
  for (unsigned turn = 0; is_signed && !has_signed && turn < 2; turn++) {
    DagValue is_negative = dag_binary_constant(dag, DAG_ASHR, turn ? a : b, 31);
    results[1] = dag_binary(dag, DAG_SUB, results[1], dag_binary(dag, DAG_AND, is_negative, turn ? b : a));
  }
  return true;
}

static DagValue shift_as(Dag *dag, DagOp op, MachineType type, DagValue vector, DagValue count) {
  return dag_make(dag, (DagNode){.op = op, .type = type, .a = dag_bitcast(dag, type, vector), .b = count});
}

/* Bytes shift as words, and lose what came from their neighbours. An arithmetic shift is a logical one, with the
 * sign bit extended from where it lands. */
static DagValue lower_shift_lanes(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  if (node->op == DAG_ASHR_LANES) {
    DagValue top = dag_constant(dag, type, (int64_t)BIT(type_bits(type_lane(type)) - 1));
    DagValue sign = shift_as(dag, DAG_LSHR_LANES, type, top, node->b);
    DagValue shifted = shift_as(dag, DAG_LSHR_LANES, type, node->a, node->b);
    return dag_binary(dag, DAG_SUB, dag_binary(dag, DAG_XOR, shifted, sign), sign);
  }
  DagValue count = dag_resize(dag, node->b, TYPE_I8, DAG_ANY_EXTEND);
  DagValue kept =
      dag_binary(dag, node->op == DAG_SHL_LANES ? DAG_SHL : DAG_LSHR, dag_constant(dag, TYPE_I8, -1), count);
  DagValue shifted = dag_bitcast(dag, type, shift_as(dag, (DagOp)node->op, TYPE_V8I16, node->a, node->b));
  return dag_binary(dag, DAG_AND, shifted, dag_unary(dag, DAG_SPLAT, type, kept));
}

/* A shift left is a product with a power of two, which a float's exponent can make. */
static DagValue lower_shift_left(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  if (dag_op(dag, node->b) == DAG_WIDE_CONSTANT) {
    uint8_t powers[16];
    size_t size = type_size(type_lane(type));
    for (unsigned lane = 0; lane < type_lanes(type); lane++)
      memcpy(powers + lane * size, &(uint64_t){BIT(x64_constant_lane(dag, node->b, lane) & 63)}, size);
    DagValue factors = dag_wide_constant(dag, type, powers);
    return x64_keep(dag, &(DagNode){.op = DAG_MUL, .type = type, .a = node->a, .b = factors});
  }
  if (type != TYPE_V4I32) return 0;
  DagValue real = dag_binary_constant(dag, DAG_ADD, dag_binary_constant(dag, DAG_SHL, node->b, 23), 127 << 23);
  return dag_binary(dag, DAG_MUL, node->a, x64_unary(dag, X64_CVTTPS2DQ, type, real, 0));
}

/* Conversions. */

static DagValue lower_to_doubles(Dag *dag, const DagNode *node) {
  MachineType from = dag_type(dag, node->a);
  DagValue half = node->detail ? shuffle_words(dag, from, node->a, 2, 3, 2, 3) : node->a;
  return x64_unary(dag, from == TYPE_V4F32 ? X64_CVTPS2PD : X64_CVTDQ2PD, TYPE_V2F64, half, 0);
}

/* Each half converts exactly, so only their sum rounds. */
static DagValue lower_unsigned_to_float(Dag *dag, const DagNode *node) {
  MachineType type = TYPE_V4F32;
  if (lanes_fit(dag, node->a, 31)) return x64_unary(dag, X64_CVTDQ2PS, type, node->a, 0);
  DagValue low = x64_unary(dag, X64_CVTDQ2PS, type, dag_binary_constant(dag, DAG_AND, node->a, 0xffff), 0);
  DagValue high = x64_unary(dag, X64_CVTDQ2PS, type, dag_binary_constant(dag, DAG_LSHR, node->a, 16), 0);
  return dag_binary(dag, DAG_FADD, dag_binary(dag, DAG_FMUL, high, dag_constant(dag, type, (127 + 16) << 23)), low);
}

/* Lanes. */

static DagValue lower_scalar_to_vector(Dag *dag, MachineType type, DagValue scalar) {
  if (type_is_float(type_lane(type))) return dag_unary(dag, DAG_REINTERPRET, type, scalar);
  return x64_keep(dag, &(DagNode){.op = DAG_SCALAR_TO_VECTOR, .type = type, .a = scalar});
}

static DagValue lower_splat(Dag *dag, const DagNode *node) {
  DagValue vector = lower_scalar_to_vector(dag, (MachineType)node->type, node->a);
  return dag_shuffle(dag, vector, vector, (uint8_t[16]){0});
}

static DagValue lower_extract(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type, vector_type = dag_type(dag, node->a);
  unsigned lane = node->detail;
  DagValue vector = node->a;
  if (type == TYPE_I8 && lane && !x64_has(dag, FEATURE_SSE41)) {
    DagValue word = x64_unary(dag, X64_PEXTRW, TYPE_I32, vector, lane / 2);
    return dag_unary(dag, DAG_TRUNCATE, type, dag_binary_constant(dag, DAG_LSHR, word, lane % 2 ? 8 : 0));
  }
  if (type_is_integer(type) && (!lane || type == TYPE_I16 || x64_has(dag, FEATURE_SSE41))) return x64_keep(dag, node);
  if (lane && type_size(type) == 4) vector = shuffle_words(dag, vector_type, vector, lane, lane, lane, lane);
  if (lane && type_size(type) == 8) vector = shuffle_words(dag, vector_type, vector, 2, 3, 2, 3);
  if (type_is_float(type)) return dag_append(dag, (DagNode){.op = DAG_REINTERPRET, .type = type, .a = vector}, NULL, 0);
  return x64_keep(dag, &(DagNode){.op = DAG_EXTRACT_LANE, .type = type, .a = vector});
}

/* Only a word can be inserted, so a byte joins the one inserted just before it if that is its neighbour. */
static DagValue insert_byte(Dag *dag, const DagNode *node) {
  DagNode old = *dag_node(dag, node->a);
  bool is_first = old.op == DAG_SCALAR_TO_VECTOR && node->detail == 1;
  if (!is_first && (old.op != DAG_INSERT_LANE || node->detail % 2 == 0 || old.detail != node->detail - 1))
    return x64_keep(dag, node);
  DagValue low = dag_resize(dag, is_first ? old.a : old.b, TYPE_I32, DAG_ZERO_EXTEND);
  DagValue high = dag_binary_constant(dag, DAG_SHL, dag_resize(dag, node->b, TYPE_I32, DAG_ANY_EXTEND), 8);
  DagValue word = dag_binary(dag, DAG_OR, low, high);
  if (is_first) return x64_unary(dag, X64_MOVD, TYPE_V16I8, word, 0);
  return x64_binary_immediate(dag, X64_PINSRW, TYPE_V16I8, old.a, word, node->detail / 2);
}

static DagValue lower_insert(Dag *dag, const DagNode *node) {
  static const uint16_t inserts[] = {X64_PINSRB, X64_PINSRW, X64_PINSRD, X64_PINSRQ};
  MachineType type = (MachineType)node->type;
  unsigned lane = node->detail;
  if (!lane && dag_op(dag, node->a) == DAG_UNDEF) return lower_scalar_to_vector(dag, type, node->b);
  if (type == TYPE_V8I16 || (type <= TYPE_V2I64 && x64_has(dag, FEATURE_SSE41)))
    return x64_binary_immediate(dag, (X64Opcode)inserts[type - TYPE_V16I8], type, node->a, node->b, lane);
  if (type == TYPE_V4F32 && x64_has(dag, FEATURE_SSE41))
    return x64_binary_immediate(dag, X64_INSERTPS, type, node->a, node->b, lane << 4);
  if (type == TYPE_V16I8) return insert_byte(dag, node);
  DagValue scalar = lower_scalar_to_vector(dag, type, node->b);
  DagNode old = *dag_node(dag, node->a);
  /* The last of four joins the third before they join the first two. */
  if (lane == 3 && old.op == X64_NODE_BINARY && old.c == X64_PUNPCKLQDQ)
    return x64_binary(dag, X64_PUNPCKLQDQ, type, old.a, x64_binary(dag, X64_PUNPCKLDQ, type, old.b, scalar));
  uint8_t lanes[4] = {0, 1, 2, 3};
  lanes[lane] = (uint8_t)type_lanes(type);
  return dag_shuffle(dag, node->a, scalar, lanes);
}

static DagValue lower_sign_bits(Dag *dag, DagValue vector) {
  switch (type_lanes(dag_type(dag, vector))) {
  case 16: return x64_unary(dag, X64_PMOVMSKB, TYPE_I32, vector, 0);
  case 4: return x64_unary(dag, X64_MOVMSKPS, TYPE_I32, vector, 0);
  case 2: return x64_unary(dag, X64_MOVMSKPD, TYPE_I32, vector, 0);
  default:
    vector = x64_binary(dag, X64_PACKSSWB, TYPE_V16I8, vector, dag_constant(dag, TYPE_V8I16, 0));
    return x64_unary(dag, X64_PMOVMSKB, TYPE_I32, vector, 0);
  }
}

DagValue x64_lower_vector(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagValue halves[2];
  switch (node->op) {
  case DAG_COMPARE: return lower_compare(dag, node);
  case DAG_SELECT_LANES: return lower_select(dag, node);
  case DAG_BSWAP: return lower_byte_swap(dag, node);
  case DAG_CTPOP: return lower_population_count(dag, node);
  case DAG_MUL: return lower_multiply(dag, node);
  case DAG_UMULH:
  case DAG_SMULH: return x64_lower_wide_multiply(dag, node, halves) ? halves[1] : 0;
  case DAG_UMIN: return dag_binary(dag, DAG_SUB, node->a, dag_binary(dag, DAG_USUB_SAT, node->a, node->b));
  case DAG_UMAX: return dag_binary(dag, DAG_ADD, node->b, dag_binary(dag, DAG_USUB_SAT, node->a, node->b));
  case DAG_SHL: return lower_shift_left(dag, node);
  case DAG_SHL_LANES:
  case DAG_LSHR_LANES:
  case DAG_ASHR_LANES: return lower_shift_lanes(dag, node);
  case DAG_NARROW: return x64_lower_narrow(dag, node);
  case DAG_FLOAT_TO_SIGNED: return x64_unary(dag, X64_CVTTPS2DQ, type, node->a, 0);
  case DAG_SIGNED_TO_FLOAT: return x64_unary(dag, X64_CVTDQ2PS, type, node->a, 0);
  case DAG_UNSIGNED_TO_FLOAT: return lower_unsigned_to_float(dag, node);
  case DAG_TO_DOUBLES: return lower_to_doubles(dag, node);
  case DAG_FROM_DOUBLES: return x64_unary(dag, type == TYPE_V4F32 ? X64_CVTPD2PS : X64_CVTTPD2DQ, type, node->a, 0);
  case DAG_SCALAR_TO_VECTOR: return lower_scalar_to_vector(dag, type, node->a);
  case DAG_SPLAT: return lower_splat(dag, node);
  case DAG_EXTRACT_LANE: return lower_extract(dag, node);
  case DAG_INSERT_LANE: return lower_insert(dag, node);
  case DAG_SHUFFLE: return x64_lower_shuffle(dag, node);
  case DAG_SIGN_BITS: return lower_sign_bits(dag, node->a);
  default: return 0;
  }
}
