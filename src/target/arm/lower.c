/* Which scalar operations ARM has, and those that it has a better way to make than the general one. */
#include "dag/node/make.h"
#include "target/arm/instructions.h"

enum {
  NARROW = 1 << TYPE_I8 | 1 << TYPE_I16,
  WORD = 1 << TYPE_I32,
  INTEGERS = NARROW | WORD,
  FLOATS = 1 << TYPE_F32 | 1 << TYPE_F64,
};

static const struct DagTargetOp nodes[] = {
#define X(name, operands) {#name, operands},
    NEON_NODES(X) ARM_NODES(X)
#undef X
};

static DagValue own_binary(Dag *dag, ArmNode op, DagValue a, DagValue b) { return dag_binary(dag, (DagOp)op, a, b); }

void arm_lower_multiply(Dag *dag, const DagNode *node, DagValue results[]) {
  bool is_signed = node->op == DAG_SMUL_WIDE || node->op == DAG_SMULH || node->op == DAG_SMUL_OVERFLOW;
  MachineType type = node->type;
  DagValue halves[2];
  if (type_is_vector(type)) {
    arm_multiply_vectors(dag, is_signed, node->a, node->b, halves);
  } else {
    DagNode product = {.op = is_signed ? ARM_NODE_SMULL : ARM_NODE_UMULL, .type = type, .a = node->a, .b = node->b};
    halves[0] = dag_append(dag, product, &type, 1);
    halves[1] = halves[0] + 1;
  }
  if (node->op == DAG_SMULH || node->op == DAG_UMULH) {
    results[0] = halves[1];
    return;
  }
  results[0] = halves[0];
  results[1] = halves[1];
  if (node->op == DAG_SMUL_WIDE || node->op == DAG_UMUL_WIDE) return;
  unsigned top_bit = type_bits(type_lane(type)) - 1;
  DagValue unsurprising =
      is_signed ? dag_binary_constant(dag, DAG_ASHR, halves[0], top_bit) : dag_constant(dag, type, 0);
  results[1] = dag_compare(dag, IR_NE, halves[1], unsurprising);
}

/* A shift by 32 or more gives zero, and so does one by a negative count, which leaves only the terms that apply. */
static void lower_pair_shift(Dag *dag, const DagNode *node, DagValue results[]) {
  bool goes_left = node->op == DAG_SHL_PAIR;
  DagValue count = node->c, giver = goes_left ? node->a : node->b, taker = goes_left ? node->b : node->a;
  ArmNode along = goes_left ? ARM_NODE_LSL : ARM_NODE_LSR, against = goes_left ? ARM_NODE_LSR : ARM_NODE_LSL;
  ArmNode filling = node->op == DAG_ASHR_PAIR ? ARM_NODE_ASR : along;

  DagValue rest = dag_binary(dag, DAG_SUB, dag_constant(dag, TYPE_I32, 32), count);
  DagValue kept = own_binary(dag, along, taker, count);
  DagValue near = dag_binary(dag, DAG_OR, kept, own_binary(dag, against, giver, rest));
  DagValue excess = dag_binary_constant(dag, DAG_ADD, count, -32);
  DagValue far = own_binary(dag, filling, giver, excess);
  if (filling == along)
    results[goes_left] = dag_binary(dag, DAG_OR, near, far);
  else
    results[0] = dag_select(dag, dag_compare(dag, IR_SLT, excess, dag_constant(dag, TYPE_I32, 0)), near, far);
  results[!goes_left] = own_binary(dag, filling, giver, count);
}

/* The run-time ABI's helper gives the quotient and then the remainder. */
static DagValue lower_remainder(Dag *dag, const DagNode *node) {
  static const MachineType types[] = {TYPE_I32, TYPE_I32};
  const char *helper = node->op == DAG_SREM ? "__aeabi_idivmod" : "__aeabi_uidivmod";
  DagValue both[2];
  dag_call_library(dag, helper, (DagValue[]){node->a, node->b}, 2, types, both, 2);
  return both[1];
}

/* Masking the whole register extends it too. */
static DagValue lower_zero_extension(Dag *dag, const DagNode *node) {
  DagNode narrow = *dag_node(dag, node->a);
  int64_t mask;
  if (narrow.op != DAG_AND || !dag_match_constant(dag, narrow.b, &mask)) return 0;
  DagValue word = dag_resize(dag, narrow.a, TYPE_I32, DAG_ANY_EXTEND);
  return dag_binary_constant(dag, DAG_AND, word, mask & (int64_t)low_bits(type_bits(narrow.type)));
}

/* max(x, 0), and the minimum of that and a power of two less one. */
static DagValue lower_clamp(Dag *dag, const DagNode *node) {
  DagNode clamp = {.op = ARM_NODE_USAT, .type = TYPE_I32, .detail = 31, .a = node->a};
  int64_t limit;
  if (!dag_match_constant(dag, node->b, &limit)) return 0;
  if (node->op == DAG_SMAX) return limit ? 0 : dag_make(dag, clamp);
  clamp = *dag_node(dag, node->a);
  if (clamp.op != ARM_NODE_USAT || limit < 0 || !is_power_of_two((uint64_t)limit + 1)) return 0;
  clamp.detail = (uint8_t)MIN(clamp.detail, count_bits((uint64_t)limit));
  return dag_make(dag, clamp);
}

static DagValue lower_thread_local(Dag *dag, const DagNode *node) {
  DagValue word =
      dag_make(dag, (DagNode){.op = ARM_NODE_THREAD_WORD, .type = TYPE_I32, .detail = node->detail, .a = node->a});
  if (!dag_is_dynamic_tls(node))
    return dag_binary(dag, DAG_ADD, dag_make(dag, (DagNode){.op = DAG_THREAD_POINTER, .type = TYPE_I32}), word);
  DagValue address;
  dag_call_library(dag, "__tls_get_addr", &word, 1, (MachineType[]){TYPE_I32}, &address, 1);
  return address;
}

/* ldrd and strd fault on an address that is not a multiple of four. */
static bool lower_pair_access(Dag *dag, const DagNode *node, DagValue results[]) {
  if (!(node->detail & DAG_ALIGNED)) return false;
  bool loads = node->op == DAG_LOAD_PAIR;
  DagValue first = dag_append(dag, *node, (MachineType[]){TYPE_I32}, loads);
  for (unsigned i = 0; loads && i < 2; i++) results[i] = first + i;
  return true;
}

static bool lower(Dag *dag, const DagNode *node, DagValue results[]) {
  switch (node->op) {
  case DAG_UMULH:
  case DAG_SMULH:
  case DAG_UMUL_WIDE:
  case DAG_SMUL_WIDE:
  case DAG_UMUL_OVERFLOW:
  case DAG_SMUL_OVERFLOW: arm_lower_multiply(dag, node, results); return true;
  case DAG_SHL_PAIR:
  case DAG_LSHR_PAIR:
  case DAG_ASHR_PAIR: lower_pair_shift(dag, node, results); return true;
  case DAG_UREM:
  case DAG_SREM: results[0] = lower_remainder(dag, node); return true;
  case DAG_ROTL:
    results[0] = dag_binary(dag, DAG_ROTR, node->a, dag_binary(dag, DAG_SUB, dag_constant(dag, TYPE_I32, 0), node->b));
    return true;
  case DAG_CTTZ:
    results[0] = dag_unary(dag, DAG_CTLZ, TYPE_I32, dag_unary(dag, DAG_BITREVERSE, TYPE_I32, node->a));
    return true;
  case DAG_ZERO_EXTEND: return (results[0] = lower_zero_extension(dag, node));
  case DAG_SMAX:
  case DAG_SMIN:
  case DAG_UMIN: return (results[0] = lower_clamp(dag, node));
  case DAG_LOAD_PAIR:
  case DAG_STORE_PAIR: return lower_pair_access(dag, node, results);
  case DAG_THREAD_LOCAL: results[0] = lower_thread_local(dag, node); return true;
  default: return arm_lower_vector(dag, node, results);
  }
}

void arm_set_actions(DagTarget *target, DagAction action, uint32_t types, const uint8_t *ops, size_t count) {
  for (size_t i = 0; i < count; i++)
    FOR_EACH_BIT (type, types) target->actions[ops[i]][type] = (uint8_t)action;
}

static void configure_integers(DagTarget *target) {
  ARM_SET_ACTIONS(target, DAG_LEGAL, INTEGERS, DAG_ADD, DAG_SUB, DAG_MUL, DAG_AND, DAG_OR, DAG_XOR, DAG_SHL, DAG_SELECT,
                  DAG_SADD_SAT, DAG_SSUB_SAT, DAG_ATOMIC_UPDATE, DAG_COMPARE_EXCHANGE);
  ARM_SET_ACTIONS(target, DAG_LEGAL, NARROW, DAG_UADD_SAT, DAG_USUB_SAT);
  ARM_SET_ACTIONS(target, DAG_LEGAL, BIT(TYPE_I16), DAG_BSWAP);
  ARM_SET_ACTIONS(target, DAG_PROMOTE, NARROW, DAG_LSHR, DAG_ASHR, DAG_COMPARE, DAG_UDIV, DAG_SDIV, DAG_UREM, DAG_SREM,
                  DAG_UDIVREM, DAG_SDIVREM, DAG_ABS, DAG_CTPOP);
  ARM_SET_ACTIONS(target, DAG_LEGAL, WORD, DAG_LSHR, DAG_ASHR, DAG_ROTR, DAG_COMPARE, DAG_ABS, DAG_CTLZ, DAG_BSWAP,
                  DAG_BITREVERSE, DAG_UADD_OVERFLOW, DAG_SADD_OVERFLOW, DAG_USUB_OVERFLOW, DAG_SSUB_OVERFLOW,
                  DAG_ADD_PAIR, DAG_SUB_PAIR, DAG_ADD_WORDS, DAG_SUB_WORDS, DAG_COMPARE_PAIR, DAG_FLOAT_TO_SIGNED,
                  DAG_FLOAT_TO_UNSIGNED, DAG_BITCAST, DAG_THREAD_POINTER);
  ARM_SET_ACTIONS(target, DAG_CUSTOM, WORD, DAG_UMULH, DAG_SMULH, DAG_UMUL_WIDE, DAG_SMUL_WIDE, DAG_UMUL_OVERFLOW,
                  DAG_SMUL_OVERFLOW, DAG_SHL_PAIR, DAG_LSHR_PAIR, DAG_ASHR_PAIR, DAG_ROTL, DAG_CTTZ, DAG_THREAD_LOCAL,
                  DAG_LOAD_PAIR, DAG_STORE_PAIR, DAG_ZERO_EXTEND, DAG_SMAX, DAG_SMIN, DAG_UMIN);
  if (target->features & ARM_HAS_DIVIDE)
    ARM_SET_ACTIONS(target, DAG_LEGAL, WORD, DAG_UDIV, DAG_SDIV);
  else
    ARM_SET_ACTIONS(target, DAG_CUSTOM, WORD, DAG_UREM, DAG_SREM);
}

void arm_configure_lowering(DagTarget *target) {
  target->types = INTEGERS | FLOATS;
  if (!(target->features & ARM_HAS_VFP)) {
    target->forbidden_types = FLOATS;
    target->forbidding_feature =
        target->features & ARM_WANTS_SOFT_FLOAT ? "'+soft-float'" : "the lack of VFPv3 with double precision";
  }
  target->pointer_type = TYPE_I32;
  target->banks[TYPE_F32] = target->banks[TYPE_F64] = 1;
  target->far_offset = 4096;
  target->max_atomic_bytes = 8;
  target->lower = lower;
  target->build_intrinsic = arm_build_intrinsic;
  target->ops = nodes;
  configure_integers(target);
  ARM_SET_ACTIONS(target, DAG_LEGAL, BIT(TYPE_VOID), DAG_FENCE, DAG_PREFETCH);
  ARM_SET_ACTIONS(target, DAG_LEGAL, FLOATS, DAG_FADD, DAG_FSUB, DAG_FMUL, DAG_FDIV, DAG_FNEG, DAG_FABS, DAG_FSQRT,
                  DAG_FLOAT_TO_FLOAT, DAG_SIGNED_TO_FLOAT, DAG_UNSIGNED_TO_FLOAT, DAG_COMPARE, DAG_SELECT);
  ARM_SET_ACTIONS(target, DAG_LEGAL, BIT(TYPE_F32), DAG_BITCAST);
  ARM_SET_ACTIONS(target, DAG_LEGAL, BIT(TYPE_F64), DAG_HALF, DAG_JOIN);
  ARM_SET_ACTIONS(target, DAG_LEGAL, WORD, DAG_SATURATE);
  if (!(target->features & ARM_HAS_VFP4)) return;
  ARM_SET_ACTIONS(target, DAG_LEGAL, FLOATS, DAG_FMA);
  ARM_SET_ACTIONS(target, DAG_LEGAL, BIT(TYPE_I16), DAG_FLOAT_TO_FLOAT);
}
