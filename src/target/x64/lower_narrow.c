/* Narrowing vectors. C does its arithmetic in int, so loops over bytes and shorts widen, work and narrow again.
 * SSE has many of those round trips as one instruction, and they are recognized here, where they end. */
#include "target/x64/lower.h"

/* The two vectors that are narrowed into one, which an idiom must match alike. A long vector that is narrowed into a
 * short one is both. */
typedef struct Pair {
  DagValue halves[2];
} Pair;

static bool pair_is(const Dag *dag, Pair pair, DagOp op) {
  return dag_op(dag, pair.halves[0]) == op && dag_op(dag, pair.halves[1]) == op;
}

static Pair operand_of(const Dag *dag, Pair pair, unsigned index) {
  return (Pair){{dag_node(dag, pair.halves[0])->operands[index], dag_node(dag, pair.halves[1])->operands[index]}};
}

static bool pair_fits(const Dag *dag, Pair pair, unsigned bits, bool is_signed) {
  return x64_lanes_fit(dag, pair.halves[0], bits, is_signed) && x64_lanes_fit(dag, pair.halves[1], bits, is_signed);
}

/* Whether it is `op` with one constant, scalar or in every lane, as its second operand. */
static bool match_with_constant(const Dag *dag, Pair pair, DagOp op, int64_t *constant) {
  if (!pair_is(dag, pair, op)) return false;
  Pair second = operand_of(dag, pair, 1);
  if (second.halves[0] != second.halves[1]) return false;
  return dag_match_constant(dag, second.halves[0], constant) || x64_match_uniform(dag, second.halves[0], constant);
}

static DagValue narrow(Dag *dag, MachineType type, Pair pair) {
  return dag_make(dag, (DagNode){.op = DAG_NARROW, .type = type, .a = pair.halves[0], .b = pair.halves[1]});
}

static DagValue pack(Dag *dag, X64Opcode opcode, MachineType type, Pair pair) {
  enum { EVEN_LANES = 0x88 };
  DagValue low = pair.halves[0], high = pair.halves[1];
  if (type_is_long(dag_type(dag, low)) && !type_is_long(type)) {
    high = dag_vector_half(dag, low, 1);
    low = dag_vector_half(dag, low, 0);
  }
  DagValue packed = x64_binary_immediate(dag, opcode, type, low, high, opcode == X64_SHUFPS ? EVEN_LANES : 0);
  return type_is_long(type) ? x64_unary(dag, X64_VPERMQ, type, packed, X64_MIDDLE_EXCHANGED) : packed;
}

/* An idiom narrows its operands in turn, which is cheap only if they were just widened. That also ends the search. */
static bool is_widened(const Dag *dag, Pair pair) {
  return pair_is(dag, pair, DAG_ZERO_EXTEND_HALF) || pair_is(dag, pair, DAG_SIGN_EXTEND_HALF) ||
         pair_is(dag, pair, DAG_WIDE_CONSTANT);
}

static DagValue try_round_trip(Dag *dag, MachineType type, Pair pair) {
  if (!pair_is(dag, pair, DAG_ZERO_EXTEND_HALF) && !pair_is(dag, pair, DAG_SIGN_EXTEND_HALF)) return 0;
  Pair sources = operand_of(dag, pair, 0);
  if (type_is_long(dag_type(dag, pair.halves[0])))
    return type_is_long(type) ? dag_join_vectors(dag, sources.halves[0], sources.halves[1]) : sources.halves[0];
  uint8_t lanes[16];
  unsigned count = type_lanes(type), half = count / 2;
  for (unsigned i = 0; i < count; i++)
    lanes[i] = (uint8_t)(i / half * count + dag_node(dag, pair.halves[i / half])->detail * half + i % half);
  return dag_shuffle(dag, sources.halves[0], sources.halves[1], lanes);
}

static DagValue try_high_product(Dag *dag, MachineType type, Pair pair) {
  int64_t count;
  if (!match_with_constant(dag, pair, DAG_LSHR_LANES, &count) &&
      !match_with_constant(dag, pair, DAG_ASHR_LANES, &count))
    return 0;
  Pair product = operand_of(dag, pair, 0);
  if (type_lane(type) != TYPE_I16 || count != 16 || !pair_is(dag, product, DAG_MUL)) return 0;
  Pair a = operand_of(dag, product, 0), b = operand_of(dag, product, 1);
  for (unsigned is_signed = 0; is_signed < 2 && is_widened(dag, a) && is_widened(dag, b); is_signed++) {
    if (!pair_fits(dag, a, 16, is_signed) || !pair_fits(dag, b, 16, is_signed)) continue;
    DagValue first = narrow(dag, type, a);
    return dag_binary(dag, is_signed ? DAG_SMULH : DAG_UMULH, first, narrow(dag, type, b));
  }
  return 0;
}

/* (a + b + 1) >> 1, wherever the 1 is added. */
static DagValue try_average(Dag *dag, MachineType type, Pair pair) {
  int64_t constant;
  if (!match_with_constant(dag, pair, DAG_LSHR_LANES, &constant) || constant != 1) return 0;
  Pair sum = operand_of(dag, pair, 0);
  bool adds_one = match_with_constant(dag, sum, DAG_ADD, &constant) && constant == 1;
  if (adds_one) sum = operand_of(dag, sum, 0);
  if (!pair_is(dag, sum, DAG_ADD)) return 0;
  Pair terms[2];
  for (unsigned i = 0; i < 2; i++) {
    terms[i] = operand_of(dag, sum, i);
    if (!adds_one && match_with_constant(dag, terms[i], DAG_ADD, &constant) && constant == 1) {
      terms[i] = operand_of(dag, terms[i], 0);
      adds_one = true;
    }
    if (!is_widened(dag, terms[i]) || !pair_fits(dag, terms[i], type_bits(type_lane(type)), false)) return 0;
  }
  if (!adds_one) return 0;
  DagValue first = narrow(dag, type, terms[0]);
  return x64_binary(dag, type_lane(type) == TYPE_I8 ? X64_PAVGB : X64_PAVGW, type, first, narrow(dag, type, terms[1]));
}

/* Packs with signed saturation, which a sum or a difference of narrow lanes has for itself. */
static DagValue saturate(Dag *dag, MachineType type, Pair pair) {
  bool adds = pair_is(dag, pair, DAG_ADD);
  if ((!adds && !pair_is(dag, pair, DAG_SUB)) || !pair_is(dag, operand_of(dag, pair, 0), DAG_SIGN_EXTEND_HALF) ||
      !pair_is(dag, operand_of(dag, pair, 1), DAG_SIGN_EXTEND_HALF))
    return pack(dag, type_lane(type) == TYPE_I8 ? X64_PACKSSWB : X64_PACKSSDW, type, pair);
  DagValue first = narrow(dag, type, operand_of(dag, pair, 0));
  return dag_binary(dag, adds ? DAG_SADD_SAT : DAG_SSUB_SAT, first, narrow(dag, type, operand_of(dag, pair, 1)));
}

/* A minimum of a maximum, or the other way round. Packing saturates, and what is left is done in narrow lanes. */
static DagValue try_clamp(Dag *dag, MachineType type, Pair pair) {
  X64Range limits;
  bool minimum_is_last = match_with_constant(dag, pair, DAG_SMIN, &limits.high) ||
                         (match_with_constant(dag, pair, DAG_UMIN, &limits.high) && limits.high >= 0 &&
                          pair_fits(dag, operand_of(dag, pair, 0), 63, false));
  if (!minimum_is_last && !match_with_constant(dag, pair, DAG_SMAX, &limits.low)) return 0;
  Pair inner = operand_of(dag, pair, 0);
  if (!match_with_constant(dag, inner, minimum_is_last ? DAG_SMAX : DAG_SMIN,
                           minimum_is_last ? &limits.low : &limits.high) ||
      limits.low > limits.high)
    return 0;
  Pair source = operand_of(dag, inner, 0);
  X64Range packed = x64_signed_range(type_bits(type_lane(type)));
  if (type_lane(type) == TYPE_I8 && limits.low == 0 && limits.high == UINT8_MAX)
    return pack(dag, X64_PACKUSWB, type, source);
  if (!x64_is_within(limits, packed)) return 0;
  DagValue result = saturate(dag, type, source);
  if (limits.low > packed.low) result = dag_binary_constant(dag, DAG_SMAX, result, limits.low);
  return limits.high < packed.high ? dag_binary_constant(dag, DAG_SMIN, result, limits.high) : result;
}

/* Most of the work of a 64-bit product is for its high half. */
static Pair without_cross_terms(const Dag *dag, Pair pair) {
  int64_t count;
  return pair_is(dag, pair, DAG_ADD) && match_with_constant(dag, operand_of(dag, pair, 1), DAG_SHL_LANES, &count) &&
                 count >= 32
             ? operand_of(dag, pair, 0)
             : pair;
}

/* Makes each lane the extension of its low half, so that packing it does not saturate. */
static DagValue extend_in_place(Dag *dag, DagValue vector, bool is_signed) {
  unsigned bits = type_bits(type_lane(dag_type(dag, vector))) / 2;
  int64_t count;
  if (x64_lanes_fit(dag, vector, bits, is_signed)) return vector;
  if (!is_signed) return dag_binary_constant(dag, DAG_AND, vector, (int64_t)low_bits(bits));
  bool is_high_half = match_with_constant(dag, (Pair){{vector, vector}}, DAG_LSHR_LANES, &count) && count == bits;
  DagValue high = is_high_half ? dag_node(dag, vector)->a : dag_binary_constant(dag, DAG_SHL, vector, bits);
  return dag_binary_constant(dag, DAG_ASHR, high, bits);
}

DagValue x64_lower_narrow(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  Pair pair = {{node->a, dag_op(dag, node->b) == DAG_UNDEF ? node->a : node->b}};
  DagValue result = try_round_trip(dag, type, pair);
  if (result) return result;
  if (type_lane(type) == TYPE_I32) return pack(dag, X64_SHUFPS, type, without_cross_terms(dag, pair));
  if ((result = try_high_product(dag, type, pair)) || (result = try_average(dag, type, pair)) ||
      (result = try_clamp(dag, type, pair)))
    return result;

  if (node->detail == DAG_SIGN_EXTEND)
    return pack(dag, type_lane(type) == TYPE_I8 ? X64_PACKSSWB : X64_PACKSSDW, type, pair);
  if (node->detail == DAG_ZERO_EXTEND && (type_lane(type) == TYPE_I8 || x64_has(dag, FEATURE_SSE41)))
    return pack(dag, type_lane(type) == TYPE_I8 ? X64_PACKUSWB : X64_PACKUSDW, type, pair);
  bool is_signed = (type_lane(type) == TYPE_I16 && !x64_has(dag, FEATURE_SSE41)) ||
                   pair_fits(dag, pair, type_bits(type_lane(type)), true);
  X64Opcode opcode = type_lane(type) == TYPE_I8 ? is_signed ? X64_PACKSSWB : X64_PACKUSWB
                     : is_signed                ? X64_PACKSSDW
                                                : X64_PACKUSDW;
  for (unsigned i = 0; i < 2; i++) pair.halves[i] = extend_in_place(dag, pair.halves[i], is_signed);
  return pack(dag, opcode, type, pair);
}
