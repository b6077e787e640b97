/* Which operations AArch64 has, and the few that it says in its own way. */
#include "dag/node/make.h"
#include "target/a64/a64.h"
#include "target/a64/instructions.h"

#define NARROW (BIT(TYPE_I8) | BIT(TYPE_I16))
#define WORDS (BIT(TYPE_I32) | BIT(TYPE_I64))
#define FLOATS (BIT(TYPE_F32) | BIT(TYPE_F64))
#define SHORT_LANES (BIT(TYPE_V16I8) | BIT(TYPE_V8I16) | BIT(TYPE_V4I32))
#define INTEGER_LANES (SHORT_LANES | BIT(TYPE_V2I64))
#define WORD_LANES (BIT(TYPE_V4I32) | BIT(TYPE_V2I64))
#define WIDE_LANES (WORD_LANES | BIT(TYPE_V8I16))
#define FLOAT_LANES (BIT(TYPE_V4F32) | BIT(TYPE_V2F64))
#define VECTORS (INTEGER_LANES | FLOAT_LANES)

/* Each list of operations ends with a zero. */
static const struct Rule {
  uint8_t action;
  uint32_t types;
  uint8_t ops[22];
} rules[] = {
    {DAG_LEGAL,
     NARROW | WORDS | INTEGER_LANES,
     {DAG_ADD, DAG_SUB, DAG_AND, DAG_OR, DAG_XOR, DAG_SHL, DAG_LSHR, DAG_ASHR}},
    {DAG_LEGAL, NARROW | WORDS | SHORT_LANES, {DAG_MUL}},
    {DAG_LEGAL,
     WORDS,
     {DAG_UDIV, DAG_SDIV, DAG_UMULH, DAG_SMULH, DAG_ROTR, DAG_CTLZ, DAG_CTTZ, DAG_BITREVERSE, DAG_BSWAP,
      DAG_UADD_OVERFLOW, DAG_SADD_OVERFLOW, DAG_USUB_OVERFLOW, DAG_SSUB_OVERFLOW, DAG_COMPARE, DAG_ABS}},
    {DAG_LEGAL, BIT(TYPE_I16), {DAG_BSWAP, DAG_FLOAT_TO_FLOAT}},
    {DAG_LEGAL, WORDS, {DAG_SATURATE}},
    {DAG_LEGAL, BIT(TYPE_I64), {DAG_ADD_PAIR, DAG_SUB_PAIR, DAG_ADD_WORDS, DAG_SUB_WORDS, DAG_COMPARE_PAIR}},
    {DAG_PROMOTE,
     NARROW,
     {DAG_UDIV, DAG_SDIV, DAG_UREM, DAG_SREM, DAG_COMPARE, DAG_CTLZ, DAG_CTTZ, DAG_CTPOP, DAG_BITREVERSE, DAG_ABS}},
    {DAG_CUSTOM, WORDS, {DAG_UREM, DAG_SREM, DAG_ROTL, DAG_FSHL, DAG_FSHR, DAG_CTPOP}},
    {DAG_CUSTOM, WORDS | SHORT_LANES, {DAG_UMUL_WIDE, DAG_SMUL_WIDE}},
    {DAG_LEGAL, NARROW | WORDS, {DAG_ATOMIC_UPDATE, DAG_COMPARE_EXCHANGE}},
    {DAG_LEGAL, BIT(TYPE_I64), {DAG_LOAD_PAIR, DAG_STORE_PAIR}},
    {DAG_LEGAL, BIT(TYPE_VOID), {DAG_FENCE, DAG_PREFETCH, DAG_TRAP}},
    {DAG_LEGAL, BIT(TYPE_I64), {DAG_THREAD_LOCAL, DAG_THREAD_POINTER}},
    {DAG_LEGAL, NARROW | WORDS | FLOATS | BIT(TYPE_F128) | VECTORS, {DAG_SELECT}},

    {DAG_LEGAL,
     FLOATS | FLOAT_LANES,
     {DAG_FADD,
      DAG_FSUB,
      DAG_FMUL,
      DAG_FDIV,
      DAG_FMA,
      DAG_FNEG,
      DAG_FABS,
      DAG_FSQRT,
      DAG_FMINNUM,
      DAG_FMAXNUM,
      DAG_FMINIMUM,
      DAG_FMAXIMUM,
      DAG_FLOOR,
      DAG_CEIL,
      DAG_FTRUNC,
      DAG_RINT,
      DAG_NEARBYINT,
      DAG_ROUND,
      DAG_ROUNDEVEN,
      DAG_SIGNED_TO_FLOAT,
      DAG_UNSIGNED_TO_FLOAT}},
    {DAG_LEGAL, FLOATS, {DAG_COMPARE, DAG_FLOAT_TO_FLOAT, DAG_COPYSIGN}},
    {DAG_LEGAL, WORDS | WORD_LANES, {DAG_FLOAT_TO_SIGNED, DAG_FLOAT_TO_UNSIGNED}},
    {DAG_LEGAL, WORDS | FLOATS, {DAG_BITCAST}},
    {DAG_LEGAL, BIT(TYPE_V2F64), {DAG_TO_DOUBLES}},
    {DAG_LEGAL, BIT(TYPE_V4F32), {DAG_FROM_DOUBLES}},

    {DAG_LEGAL, VECTORS | BIT(TYPE_F128), {DAG_HALF, DAG_JOIN}},
    {DAG_LEGAL,
     VECTORS,
     {DAG_COMPARE, DAG_SELECT_LANES, DAG_SPLAT, DAG_SCALAR_TO_VECTOR, DAG_EXTRACT_LANE, DAG_INSERT_LANE, DAG_SHUFFLE}},
    {DAG_LEGAL,
     INTEGER_LANES,
     {DAG_ABS, DAG_UADD_SAT, DAG_SADD_SAT, DAG_USUB_SAT, DAG_SSUB_SAT, DAG_CTPOP, DAG_ZERO_EXTEND_HALF,
      DAG_SIGN_EXTEND_HALF, DAG_NARROW}},
    {DAG_CUSTOM, INTEGER_LANES, {DAG_SHL_LANES, DAG_LSHR_LANES, DAG_ASHR_LANES}},
    {DAG_LEGAL, SHORT_LANES, {DAG_UMIN, DAG_UMAX, DAG_SMIN, DAG_SMAX, DAG_CTLZ, DAG_UMULH, DAG_SMULH}},
    {DAG_LEGAL, BIT(TYPE_V16I8), {DAG_BITREVERSE}},
    {DAG_LEGAL, WIDE_LANES, {DAG_BSWAP}},
    {DAG_CUSTOM, WIDE_LANES, {DAG_MUL}},
    {DAG_LEGAL, SHORT_LANES, {DAG_REDUCE}},
    {DAG_CUSTOM, SHORT_LANES, {DAG_SIGN_BITS}},
    {DAG_CUSTOM, WORD_LANES, {DAG_SUM_DISTANCES}},
    {DAG_LEGAL, VECTORS, {DAG_LOAD_INTERLEAVED, DAG_STORE_INTERLEAVED}},
};

/* A constant count stays; any other is spread over the lanes. */
static DagValue lower_lane_shift(Dag *dag, const DagNode *node) {
  if (dag_op(dag, node->b) == DAG_CONSTANT) return dag_append(dag, *node, NULL, 0);
  DagValue count = dag_resize(dag, node->b, type_lane(node->type), DAG_ZERO_EXTEND);
  DagOp op = dag_plain_shift(node->op);
  return dag_append(
      dag, (DagNode){.op = op, .type = node->type, .a = node->a, .b = dag_unary(dag, DAG_SPLAT, node->type, count)},
      NULL, 0);
}

/* Gives each lane its own bit, and adds them up. Bytes are first paired with those of the other half. */
static DagValue lower_sign_bits(Dag *dag, DagValue vector) {
  static const uint8_t high_half[] = {8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7};
  static const uint8_t in_turn[] = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
  MachineType type = dag_type(dag, vector);
  size_t size = type_size(type_lane(type));
  uint8_t weights[SHORT_VECTOR_BYTES] = {0};
  for (unsigned lane = 0; lane < type_lanes(type); lane++) weights[lane * size] = (uint8_t)BIT(lane % 8);
  if (dag_op(dag, vector) != DAG_COMPARE) vector = dag_binary_constant(dag, DAG_ASHR, vector, 8 * (int64_t)size - 1);
  DagValue bits = dag_binary(dag, DAG_AND, vector, dag_wide_constant(dag, type, weights));
  if (type == TYPE_V16I8)
    bits = dag_bitcast(dag, TYPE_V8I16, dag_shuffle(dag, bits, dag_shuffle(dag, bits, bits, high_half), in_turn));
  DagNode sum = {.op = DAG_REDUCE, .type = type_lane(dag_type(dag, bits)), .detail = DAG_ADD, .a = bits};
  return dag_resize(dag, dag_append(dag, sum, NULL, 0), TYPE_I32, DAG_ZERO_EXTEND);
}

static bool lower(Dag *dag, const DagNode *given, DagValue results[]) {
  DagNode node = *given;
  switch (node.op) {
  case DAG_UMUL_WIDE:
  case DAG_SMUL_WIDE:
    results[0] = dag_binary(dag, DAG_MUL, node.a, node.b);
    results[1] = dag_binary(dag, node.op == DAG_UMUL_WIDE ? DAG_UMULH : DAG_SMULH, node.a, node.b);
    break;
  case DAG_UREM:
  case DAG_SREM: {
    DagValue quotient = dag_binary(dag, node.op == DAG_UREM ? DAG_UDIV : DAG_SDIV, node.a, node.b);
    results[0] = dag_binary(dag, DAG_SUB, node.a, dag_binary(dag, DAG_MUL, quotient, node.b));
    break;
  }
  case DAG_MUL:
    results[0] = neon_lower_product(dag, &node, false);
    if (!results[0] && node.type != TYPE_V2I64) results[0] = dag_append(dag, node, NULL, 0);
    return results[0];
  case DAG_SIGN_BITS: results[0] = lower_sign_bits(dag, node.a); break;
  case DAG_SUM_DISTANCES:
    results[0] = neon_lower_distances(dag, &node, a64_intrinsics, A64_V_UABD, A64_V_UADDLP);
    break;
  case DAG_ROTL: {
    DagValue count = dag_binary(dag, DAG_SUB, dag_constant(dag, node.type, 0), node.b);
    results[0] = dag_append(dag, (DagNode){.op = DAG_ROTR, .type = node.type, .a = node.a, .b = count}, NULL, 0);
    break;
  }
  case DAG_FSHL:
  case DAG_FSHR: {
    int64_t count;
    if (!dag_match_constant(dag, node.c, &count) || !(count & (type_bits(node.type) - 1))) return false;
    results[0] = dag_append(dag, node, NULL, 0);
    break;
  }
  case DAG_CTPOP: {
    if (dag_avoids_floats(dag)) return false;
    DagValue alone = dag_unary(dag, DAG_SCALAR_TO_VECTOR, TYPE_V2F64,
                               dag_bitcast(dag, TYPE_F64, dag_resize(dag, node.a, TYPE_I64, DAG_ZERO_EXTEND)));
    DagValue counts = dag_unary(dag, DAG_CTPOP, TYPE_V16I8, dag_bitcast(dag, TYPE_V16I8, alone));
    DagValue sum = dag_make(dag, (DagNode){.op = A64_NODE_SUM_OF_HALF, .type = TYPE_I8, .a = counts});
    results[0] = dag_resize(dag, sum, node.type, DAG_ZERO_EXTEND);
    break;
  }
  default: results[0] = lower_lane_shift(dag, &node); break;
  }
  return true;
}

void a64_configure_lowering(DagTarget *target) {
  static const struct DagTargetOp ops[] = {
#define X(name, operands) {#name, operands},
      NEON_NODES(X)
#undef X
          {"SYSTEM", 0},
      {"SUM_OF_HALF", 1}};
  target->ops = ops;
  target->build_intrinsic = a64_build_intrinsic;
  target->types = NARROW | WORDS | FLOATS | BIT(TYPE_F128) | VECTORS;
  if (!(target->features & A64_HAS_NEON)) {
    /* With scalar floats alone, llc still passes vectors in registers. */
    if (!(target->features & A64_HAS_FLOATS)) target->types &= ~VECTORS;
    target->forbidden_types = target->types & ~(NARROW | WORDS);
    target->forbidding_feature = target->features & A64_HAS_FLOATS ? "'-neon'" : "'-fp-armv8'";
  }
  target->pointer_type = TYPE_I64;
  target->far_offset = 16384;
  target->max_atomic_bytes = 16;
  target->lower = lower;
  for (MachineType type = TYPE_F32; type < TYPE_COUNT; type++) target->banks[type] = 1;
  for (const struct Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
    for (const uint8_t *op = rule->ops; *op; op++)
      FOR_EACH_BIT (type, rule->types) target->actions[*op][type] = rule->action;
}
