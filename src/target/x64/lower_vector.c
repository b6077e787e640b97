/* How SSE and AVX say the many operations that they have for some lane widths only. */
#include "target/x64/lower.h"

/* Bits. */

DagValue x64_blend(Dag *dag, MachineType type, DagValue mask, DagValue if_set, DagValue if_clear) {
  bool is_float = type_is_float(type_lane(type));
  DagValue set = x64_binary(dag, is_float ? X64_ANDPS : X64_PAND, type, if_set, mask);
  DagValue clear = x64_binary(dag, is_float ? X64_ANDNPS : X64_PANDN, type, mask, if_clear);
  return x64_binary(dag, is_float ? X64_ORPS : X64_POR, type, set, clear);
}

DagValue x64_choose_lanes(Dag *dag, MachineType type, DagValue mask, DagValue if_set, DagValue if_clear) {
  if (!x64_has(dag, FEATURE_AVX)) return x64_blend(dag, type, mask, if_set, if_clear);
  MachineType lane = type_lane(type);
  X64Opcode opcode = lane == TYPE_F32 ? X64_VBLENDVPS : lane == TYPE_F64 ? X64_VBLENDVPD : X64_VPBLENDVB;
  return x64_ternary(dag, opcode, type, if_clear, if_set, mask);
}

DagValue x64_lower_sign(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  if (node->op == DAG_FNEG && type != TYPE_F80 && type != TYPE_F128) return x64_keep(dag, node);
  unsigned stride = type_size(type_lane(type)), top = type == TYPE_F80 ? 9 : stride - 1;
  uint8_t mask[LONG_VECTOR_BYTES];
  for (unsigned i = 0; i < sizeof mask; i++)
    mask[i] = (uint8_t)((i % stride == top ? 0x80 : 0) ^ -(node->op == DAG_FABS));
  DagValue constant = dag_wide_constant(dag, type_with_lane(type, TYPE_I32), mask);
  if (node->op == DAG_COPYSIGN) return x64_blend(dag, type, constant, node->b, node->a);
  return x64_binary(dag, node->op == DAG_FNEG ? X64_XORPS : X64_ANDPS, type, node->a, constant);
}

static DagValue invert(Dag *dag, DagValue vector) { return dag_binary_constant(dag, DAG_XOR, vector, -1); }

static DagValue shuffle_words(Dag *dag, MachineType type, DagValue vector, unsigned a, unsigned b, unsigned c,
                              unsigned d) {
  return x64_unary(dag, X64_PSHUFD, type, vector, a | b << 2 | c << 4 | d << 6);
}

/* Comparisons. */

/* The immediates of cmpps, and a flag of our own. */
enum { EQUAL, LESS, AT_MOST, UNORDERED, UNEQUAL, NOT_LESS, NOT_AT_MOST, ORDERED, SWAPPED };

static DagValue compare_floats(Dag *dag, const DagNode *node) {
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
    return dag_binary(dag, DAG_OR, unordered, dag_compare(dag, ir_rest_of_predicate(IR_FUEQ, IR_FUNO), a, b));
  }
  default: break;
  }
  unsigned immediate = immediates[node->detail];
  bool swaps = immediate & SWAPPED;
  return x64_binary_immediate(dag, x64_by_precision(X64_CMPPS, dag_type(dag, a)), (MachineType)node->type,
                              swaps ? b : a, swaps ? a : b, immediate & ~(unsigned)SWAPPED);
}

static DagValue compare_equal(Dag *dag, MachineType type, DagValue a, DagValue b) {
  if (type_lane(type) != TYPE_I64) return x64_binary(dag, x64_by_width(X64_PCMPEQB, type), type, a, b);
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
    return x64_binary(dag, type_lane(type) == TYPE_I64 ? X64_PCMPGTQ : x64_by_width(X64_PCMPGTB, type), type, a, b);
  DagValue greater = x64_binary(dag, X64_PCMPGTD, type, a, b), equal = x64_binary(dag, X64_PCMPEQD, type, a, b);
  DagValue by_low = dag_binary(dag, DAG_AND, equal, shuffle_words(dag, type, greater, 0, 0, 2, 2));
  return shuffle_words(dag, type, dag_binary(dag, DAG_OR, greater, by_low), 1, 1, 3, 3);
}

static DagValue lower_compare(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  IrPredicate predicate = (IrPredicate)node->detail;
  DagValue a = node->a, b = node->b;
  if (ir_is_float_predicate(predicate)) return compare_floats(dag, node);
  if (predicate == IR_EQ) return compare_equal(dag, type, a, b);
  if (predicate == IR_NE) return invert(dag, compare_equal(dag, type, a, b));

  bool is_signed = ir_is_signed_predicate(predicate);
  if (ir_asks_only_if_less(predicate)) {
    a = node->b;
    b = node->a;
    predicate = ir_swap_predicate(predicate);
  }
  if (predicate == IR_UGT || predicate == IR_SGT) return compare_greater(dag, type, a, b, is_signed);
  if (!is_signed && x64_direct_instruction(dag->target->features, DAG_UMIN, type))
    return compare_equal(dag, type, dag_binary(dag, DAG_UMIN, a, b), a);
  return invert(dag, compare_greater(dag, type, a, b, is_signed));
}

static bool is_nonzero_constant(const Dag *dag, DagValue floats) {
  int64_t bits;
  return x64_match_uniform(dag, floats, &bits) &&
         (uint64_t)bits & low_bits(type_bits(type_lane(dag_type(dag, floats))) - 1);
}

/* minps is a < b ? a : b. Which of two equal operands it gives matters only if they may be zeros. */
static DagValue try_extreme(Dag *dag, MachineType type, DagNode test, DagValue if_true, DagValue if_false) {
  if (test.op != X64_NODE_BINARY || test.c != x64_by_precision(X64_CMPPS, type) || dag_type(dag, test.a) != type)
    return 0;
  bool is_negated = test.detail == NOT_LESS || test.detail == NOT_AT_MOST;
  DagValue first = is_negated ? if_false : if_true, second = is_negated ? if_true : if_false;
  unsigned relation = is_negated ? test.detail - (NOT_LESS - LESS) : test.detail;
  if (relation != LESS &&
      (relation != AT_MOST || !(is_nonzero_constant(dag, test.a) || is_nonzero_constant(dag, test.b))))
    return 0;
  if (first == test.a && second == test.b)
    return x64_binary(dag, x64_by_precision(X64_MINPS, type), type, first, second);
  return first == test.b && second == test.a ? x64_binary(dag, x64_by_precision(X64_MAXPS, type), type, first, second)
                                             : 0;
}

static DagValue lower_select(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagValue mask = node->a, if_set = node->b, if_clear = node->c;
  if (dag_op(dag, mask) == DAG_XOR && x64_is_filled(dag, dag_node(dag, mask)->b, UINT8_MAX)) {
    mask = dag_node(dag, mask)->a;
    if_set = node->c;
    if_clear = node->b;
  }
  DagValue extreme = try_extreme(dag, type, *dag_node(dag, mask), if_set, if_clear);
  if (extreme) return extreme;
  bool is_float = type_is_float(type_lane(type));
  if (x64_is_filled(dag, if_clear, 0)) return x64_binary(dag, is_float ? X64_ANDPS : X64_PAND, type, mask, if_set);
  if (x64_is_filled(dag, if_set, 0)) return x64_binary(dag, is_float ? X64_ANDNPS : X64_PANDN, type, mask, if_clear);
  DagNode sum = *dag_node(dag, if_set);
  if (sum.op == DAG_ADD && (sum.a == if_clear || sum.b == if_clear))
    return dag_binary(dag, DAG_ADD, if_clear, dag_binary(dag, DAG_AND, mask, sum.a == if_clear ? sum.b : sum.a));
  return x64_choose_lanes(dag, type, mask, if_set, if_clear);
}

/* Arithmetic. */

/* The same bits, in lanes of another type. */
static DagValue as_lanes(Dag *dag, MachineType lane, DagValue vector) {
  return dag_bitcast(dag, type_with_lane(dag_type(dag, vector), lane), vector);
}

static DagValue lower_byte_swap(Dag *dag, const DagNode *node) {
  int8_t bytes[16];
  for (unsigned i = 0; i < 16; i++) bytes[i] = (int8_t)(i ^ (type_size(type_lane((MachineType)node->type)) - 1));
  return x64_shuffle_bytes(dag, (MachineType)node->type, node->a, node->a, bytes);
}

/* For each byte, the sum of the entries for its two nibbles; that of the low one is shifted left first. */
static DagValue look_up_nibbles(Dag *dag, DagValue words, const uint8_t entries[16], unsigned shift) {
  MachineType type = dag_type(dag, words);
  DagValue found[2];
  for (unsigned i = 0; i < 2; i++) {
    uint8_t bytes[LONG_VECTOR_BYTES];
    for (unsigned j = 0; j < sizeof bytes; j++) bytes[j] = (uint8_t)(entries[j % 16] << (i ? 0 : shift));
    DagValue table = dag_wide_constant(dag, type, bytes),
             shifted = dag_binary_constant(dag, DAG_LSHR, words, i ? 4 : 0);
    found[i] = x64_binary(dag, X64_PSHUFB, type, table, dag_binary_constant(dag, DAG_AND, shifted, 0x0f0f));
  }
  return dag_binary(dag, DAG_ADD, found[0], found[1]);
}

static DagValue lower_bit_reversal(Dag *dag, const DagNode *node) {
  static const uint8_t reversed[16] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
  DagValue words = as_lanes(dag, TYPE_I16, lower_byte_swap(dag, node));
  return dag_bitcast(dag, (MachineType)node->type, look_up_nibbles(dag, words, reversed, 4));
}

static DagValue count_in_bytes(Dag *dag, DagValue bits) {
  static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  if (x64_has(dag, FEATURE_SSSE3)) return look_up_nibbles(dag, bits, counts, 0);
  DagValue odd = dag_binary_constant(dag, DAG_AND, dag_binary_constant(dag, DAG_LSHR, bits, 1), 0x5555);
  DagValue pairs = dag_binary(dag, DAG_SUB, bits, odd);
  odd = dag_binary_constant(dag, DAG_AND, dag_binary_constant(dag, DAG_LSHR, pairs, 2), 0x3333);
  DagValue nibbles = dag_binary(dag, DAG_ADD, dag_binary_constant(dag, DAG_AND, pairs, 0x3333), odd);
  DagValue bytes = dag_binary(dag, DAG_ADD, nibbles, dag_binary_constant(dag, DAG_LSHR, nibbles, 4));
  return dag_binary_constant(dag, DAG_AND, bytes, 0x0f0f);
}

/* Counts in each byte, and then adds up the bytes of a lane. */
static DagValue lower_population_count(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type, lane = type_lane(type);
  DagValue bytes = count_in_bytes(dag, as_lanes(dag, TYPE_I16, node->a));
  if (lane == TYPE_I8) return dag_bitcast(dag, type, bytes);
  if (lane == TYPE_I64) return x64_binary(dag, X64_PSADBW, type, bytes, dag_constant(dag, type, 0));
  DagValue words = dag_binary_constant(dag, DAG_LSHR, dag_binary_constant(dag, DAG_MUL, bytes, 0x0101), 8);
  return lane == TYPE_I16 ? words
                          : x64_binary(dag, X64_PMADDWD, type, words, dag_constant(dag, dag_type(dag, words), 1));
}

/* The distance between two vectors that were widened is found before widening them. */
static DagValue lower_absolute(Dag *dag, const DagNode *node) {
  DagNode difference = *dag_node(dag, node->a);
  if (difference.op == DAG_SUB) {
    DagNode a = *dag_node(dag, difference.a), b = *dag_node(dag, difference.b);
    if (a.op == DAG_ZERO_EXTEND_HALF && b.op == a.op && a.detail == b.detail) {
      if (x64_lanes_fit(dag, a.a, 8, false) && x64_lanes_fit(dag, b.a, 8, false) && dag_type(dag, a.a) == TYPE_V8I16) {
        a.a = dag_unary(dag, DAG_ABS, TYPE_V8I16, dag_binary(dag, DAG_SUB, a.a, b.a));
      } else {
        DagValue excess = dag_binary(dag, DAG_USUB_SAT, a.a, b.a);
        a.a = dag_binary(dag, DAG_OR, excess, dag_binary(dag, DAG_USUB_SAT, b.a, a.a));
      }
      return dag_make(dag, a);
    }
  }
  MachineType type = (MachineType)node->type;
  return x64_has(dag, FEATURE_SSSE3) ? x64_unary(dag, x64_by_width(X64_PABSB, type), type, node->a, 0) : 0;
}

static bool lanes_fit(const Dag *dag, DagValue vector, unsigned bits) {
  return x64_lanes_fit(dag, vector, bits, false);
}

/* The low halves of the 64-bit products, and the high halves. */
static DagValue multiply_words(Dag *dag, X64Opcode opcode, DagValue a, DagValue b, DagValue *high) {
  MachineType type = dag_type(dag, a);
  int64_t unused;
  DagValue even = x64_binary(dag, opcode, type, a, b), odd_a = shuffle_words(dag, type, a, 1, 1, 3, 3);
  DagValue odd_b = x64_match_uniform(dag, b, &unused) ? b : shuffle_words(dag, type, b, 1, 1, 3, 3);
  DagValue odd = x64_binary(dag, opcode, type, odd_a, odd_b);
  even = shuffle_words(dag, type, even, 0, 2, 1, 3);
  odd = shuffle_words(dag, type, odd, 0, 2, 1, 3);
  *high = x64_binary(dag, X64_PUNPCKHDQ, type, even, odd);
  return x64_binary(dag, X64_PUNPCKLDQ, type, even, odd);
}

/* A vector with the same low 32 bits in each lane, made with less work: pmuludq and pmuldq read no more. */
static DagValue low_words_of(const Dag *dag, DagValue vector) {
  const DagNode *node = dag_node(dag, vector);
  int64_t constant;
  if (node->op == DAG_AND && x64_match_uniform(dag, node->b, &constant) && (uint32_t)constant == UINT32_MAX)
    return node->a;
  bool extends = node->op == DAG_ASHR_LANES && dag_match_constant(dag, node->b, &constant) && constant == 32 &&
                 dag_op(dag, node->a) == DAG_SHL_LANES && dag_node(dag, node->a)->b == node->b;
  return extends ? dag_node(dag, node->a)->a : vector;
}

static DagValue multiply_long_words(Dag *dag, MachineType type, DagValue a, DagValue b) {
  int64_t factor;
  if (x64_match_uniform(dag, b, &factor) && factor > 0 && is_power_of_two((uint64_t)factor - 1))
    return dag_binary(dag, DAG_ADD, dag_binary_constant(dag, DAG_SHL, a, lowest_bit((uint64_t)factor - 1)), a);
  DagValue low[2] = {low_words_of(dag, a), low_words_of(dag, b)};
  if (x64_has(dag, FEATURE_SSE41) && x64_lanes_fit(dag, a, 32, true) && x64_lanes_fit(dag, b, 32, true))
    return x64_binary(dag, X64_PMULDQ, type, low[0], low[1]);
  DagValue product = x64_binary(dag, X64_PMULUDQ, type, low[0], low[1]), cross = 0;
  for (unsigned turn = 0; turn < 2; turn++) {
    DagValue wide = turn ? b : a;
    if (lanes_fit(dag, wide, 32)) continue;
    DagValue term = x64_binary(dag, X64_PMULUDQ, type, dag_binary_constant(dag, DAG_LSHR, wide, 32), low[!turn]);
    cross = cross ? dag_binary(dag, DAG_ADD, cross, term) : term;
  }
  return cross ? dag_binary(dag, DAG_ADD, product, dag_binary_constant(dag, DAG_SHL, cross, 32)) : product;
}

/* The even bytes and the odd bytes, each as words. */
static DagValue multiply_bytes(Dag *dag, MachineType type, DagValue a, DagValue b) {
  a = as_lanes(dag, TYPE_I16, a);
  b = as_lanes(dag, TYPE_I16, b);
  DagValue even = dag_binary_constant(dag, DAG_AND, dag_binary(dag, DAG_MUL, a, b), 0xff);
  DagValue odd_a = dag_binary_constant(dag, DAG_LSHR, a, 8), odd_b = dag_binary_constant(dag, DAG_AND, b, 0xff00);
  return dag_bitcast(dag, type, dag_binary(dag, DAG_OR, even, dag_binary(dag, DAG_MUL, odd_a, odd_b)));
}

bool x64_lower_wide_multiply(Dag *dag, const DagNode *node, DagValue results[]) {
  bool is_signed = node->op == DAG_SMUL_WIDE || node->op == DAG_SMULH;
  DagValue a = node->a, b = node->b;
  if (type_lane((MachineType)node->type) == TYPE_I16) {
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

static DagValue shift_by(Dag *dag, DagOp op, DagValue vector, DagValue count) {
  return dag_make(dag, (DagNode){.op = op, .type = dag_type(dag, vector), .a = vector, .b = count});
}

/* An arithmetic shift is a logical one, with the sign bit extended from where it lands. */
static DagValue lower_arithmetic_shift(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagOp logical = node->op == DAG_ASHR ? DAG_LSHR : DAG_LSHR_LANES;
  if (type_lane(type) == TYPE_I64 && dag_op(dag, node->b) == DAG_CONSTANT) return x64_keep(dag, node);
  DagValue top = dag_constant(dag, type, (int64_t)BIT(type_bits(type_lane(type)) - 1));
  DagValue sign = shift_by(dag, logical, top, node->b), shifted = shift_by(dag, logical, node->a, node->b);
  return dag_binary(dag, DAG_SUB, dag_binary(dag, DAG_XOR, shifted, sign), sign);
}

/* Bytes shift as words, and lose what came from their neighbours. */
static DagValue lower_byte_shift(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagValue count = dag_resize(dag, node->b, TYPE_I8, DAG_ANY_EXTEND);
  DagValue kept =
      dag_binary(dag, node->op == DAG_SHL_LANES ? DAG_SHL : DAG_LSHR, dag_constant(dag, TYPE_I8, -1), count);
  DagValue shifted = dag_bitcast(dag, type, shift_by(dag, (DagOp)node->op, as_lanes(dag, TYPE_I16, node->a), node->b));
  return dag_binary(dag, DAG_AND, shifted, dag_unary(dag, DAG_SPLAT, type, kept));
}

/* A count that is not constant goes in a vector register, which all the shifts by it then share. */
static DagValue lower_shift_lanes(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  X64Opcode opcode = x64_direct_instruction(dag->target->features, (DagOp)node->op, type);
  int64_t count;
  if (node->op == DAG_SHL_LANES && dag_match_constant(dag, node->b, &count) && count == 1)
    return dag_binary(dag, DAG_ADD, node->a, node->a); /* More units add than shift. */
  if (!opcode) return (node->op == DAG_ASHR_LANES ? lower_arithmetic_shift : lower_byte_shift)(dag, node);
  if (dag_op(dag, node->b) == DAG_CONSTANT) return x64_keep(dag, node);
  return x64_binary(dag, opcode + X64_BY_REGISTER, type, node->a, x64_unary(dag, X64_MOVD, TYPE_V4I32, node->b, 0));
}

/* Of a V4I32, without AVX2: the whole is shifted by each count, and one lane is kept of each. */
static DagValue lower_shift_right(Dag *dag, const DagNode *node) {
  enum { FIRST_AND_LAST = 0xcc };
  DagValue pairs = dag_bitcast(dag, TYPE_V2I64, node->b), counts[4], shifted[4];
  counts[0] = dag_binary_constant(dag, DAG_AND, pairs, UINT32_MAX);
  counts[1] = dag_binary_constant(dag, DAG_LSHR, pairs, 32);
  for (unsigned i = 0; i < 4; i++) {
    if (i >= 2) counts[i] = dag_shuffle(dag, counts[i - 2], counts[i - 2], (const uint8_t[]){1, 1});
    shifted[i] = x64_binary(dag, node->op == DAG_LSHR ? X64_PSRLD_BY : X64_PSRAD_BY, TYPE_V4I32, node->a, counts[i]);
  }
  DagValue low = x64_binary(dag, X64_PUNPCKLQDQ, TYPE_V4I32, shifted[0], shifted[1]);
  DagValue high = x64_binary(dag, X64_PUNPCKHQDQ, TYPE_V4I32, shifted[2], shifted[3]);
  return x64_binary_immediate(dag, X64_SHUFPS, TYPE_V4I32, low, high, FIRST_AND_LAST);
}

/* A shift left is a product with a power of two, which a float's exponent can make. */
static DagValue lower_shift_left(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  if (dag_op(dag, node->b) == DAG_WIDE_CONSTANT) {
    uint8_t powers[LONG_VECTOR_BYTES];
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

/* Lanes. */

static DagValue lower_scalar_to_vector(Dag *dag, MachineType type, DagValue scalar) {
  if (type_is_float(type_lane(type))) return dag_unary(dag, DAG_REINTERPRET, type, scalar);
  return x64_keep(dag, &(DagNode){.op = DAG_SCALAR_TO_VECTOR, .type = type, .a = scalar});
}

/* movd has cleared all but the first four bytes already. */
static DagValue unmasked(const Dag *dag, DagValue vector) {
  static const uint8_t first_word[SHORT_VECTOR_BYTES] = {UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX};
  const DagNode *node = dag_node(dag, vector);
  if (node->op != DAG_AND || type_is_long(node->type) || dag_op(dag, node->b) != DAG_WIDE_CONSTANT ||
      memcmp(dag->pool.items[dag_node(dag, node->b)->a].bytes, first_word, sizeof first_word) != 0)
    return vector;
  const DagNode *source = dag_node(dag, node->a);
  if (source->op == DAG_REINTERPRET) source = dag_node(dag, source->a);
  return source->op == DAG_SCALAR_TO_VECTOR && source->type == TYPE_V4I32 ? node->a : vector;
}

static DagValue lower_splat(Dag *dag, const DagNode *node) {
  DagValue vector = lower_scalar_to_vector(dag, (MachineType)node->type, node->a);
  return dag_shuffle(dag, vector, vector, (uint8_t[MOST_LANES]){0});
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
  if (type == TYPE_V8I16 || (!type_is_long(type) && type_is_integer(type_lane(type)) && x64_has(dag, FEATURE_SSE41)))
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
  static const uint16_t gathers[] = {[1] = X64_PMOVMSKB, [2] = X64_PMOVMSKB, [4] = X64_MOVMSKPS, [8] = X64_MOVMSKPD};
  MachineType type = dag_type(dag, vector);
  if (type_lane(type) == TYPE_I16) {
    DagValue high = type_is_long(type) ? dag_vector_half(dag, vector, 1) : dag_constant(dag, type, 0);
    vector = x64_binary(dag, X64_PACKSSWB, TYPE_V16I8, dag_bitcast(dag, TYPE_V8I16, vector), high);
  }
  return x64_unary(dag, (X64Opcode)gathers[type_size(type_lane(type))], TYPE_I32, vector, 0);
}

DagValue x64_lower_vector(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  DagValue halves[2];
  switch (node->op) {
  case DAG_COMPARE: return lower_compare(dag, node);
  case DAG_SELECT_LANES: return lower_select(dag, node);
  case DAG_BSWAP: return lower_byte_swap(dag, node);
  case DAG_BITREVERSE: return lower_bit_reversal(dag, node);
  case DAG_CTPOP: return lower_population_count(dag, node);
  case DAG_MUL: return (type_lane(type) == TYPE_I8 ? multiply_bytes : multiply_long_words)(dag, type, node->a, node->b);
  case DAG_UMULH:
  case DAG_SMULH: return x64_lower_wide_multiply(dag, node, halves) ? halves[1] : 0;
  case DAG_UMIN: return dag_binary(dag, DAG_SUB, node->a, dag_binary(dag, DAG_USUB_SAT, node->a, node->b));
  case DAG_UMAX: return dag_binary(dag, DAG_ADD, node->b, dag_binary(dag, DAG_USUB_SAT, node->a, node->b));
  case DAG_SHL: return lower_shift_left(dag, node);
  case DAG_SHL_LANES:
  case DAG_LSHR_LANES:
  case DAG_ASHR_LANES: return lower_shift_lanes(dag, node);
  case DAG_LSHR:
  case DAG_ASHR: return type == TYPE_V4I32 ? lower_shift_right(dag, node) : lower_arithmetic_shift(dag, node);
  case DAG_SUM_DISTANCES: return x64_binary(dag, X64_PSADBW, type, unmasked(dag, node->a), unmasked(dag, node->b));
  case DAG_SUM_PRODUCTS: return x64_binary(dag, X64_PMADDWD, type, node->a, node->b);
  case DAG_NARROW: return x64_lower_narrow(dag, node);
  case DAG_ABS: return lower_absolute(dag, node);
  case DAG_SCALAR_TO_VECTOR: return lower_scalar_to_vector(dag, type, node->a);
  case DAG_SPLAT: return lower_splat(dag, node);
  case DAG_EXTRACT_LANE: return lower_extract(dag, node);
  case DAG_INSERT_LANE: return lower_insert(dag, node);
  case DAG_SHUFFLE: return type_is_long(type) ? x64_lower_long_shuffle(dag, node) : x64_lower_shuffle(dag, node);
  case DAG_SIGN_BITS: return lower_sign_bits(dag, node->a);
  default: return 0;
  }
}
