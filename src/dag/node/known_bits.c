/* Known bits. Each node's are worked out once, from its operands', as it is made. */
#include "dag/node/maker.h"

static unsigned leading_zeros(uint64_t zeros, unsigned bits) {
  uint64_t possible = ~zeros & low_bits(bits);
  return bits - highest_bit(possible | 1) - (possible != 0);
}

static unsigned trailing_zeros(uint64_t zeros) { return lowest_bit(~zeros | BIT(63)) + !~zeros; }

/* The zeros of a number that has at most `width` bits, and `trailing` zeros at its end. */
static uint64_t zeros_around(unsigned width, unsigned trailing) { return ~low_bits(width) | low_bits(trailing); }

static DagFacts shift_facts(const Dag *dag, const DagNode *node, unsigned bits) {
  DagFacts a = dag->facts[node->a];
  int64_t count;
  if (!dag_match_constant(dag, node->b, &count) || (uint64_t)count >= bits) {
    if (node->op == DAG_SHL) return (DagFacts){.zeros = low_bits(trailing_zeros(a.zeros))};
    return (DagFacts){.zeros = ~low_bits(bits - leading_zeros(a.zeros, bits))};
  }
  if (node->op == DAG_SHL)
    return (DagFacts){.zeros = a.zeros << count | low_bits(count), .sign_copies = MAX(a.sign_copies - count, 0)};
  if (node->op == DAG_LSHR) return (DagFacts){.zeros = a.zeros >> count | ~low_bits(bits - count)};
  return (DagFacts){.zeros = (uint64_t)(sign_extend(a.zeros, bits) >> count),
                    .sign_copies = MIN(a.sign_copies + count, bits - 1)};
}

static DagFacts arithmetic_facts(const Dag *dag, const DagNode *node, unsigned bits) {
  DagFacts a = dag->facts[node->a], b = dag->facts[node->b];

  unsigned a_width = bits - leading_zeros(a.zeros, bits), b_width = bits - leading_zeros(b.zeros, bits);
  unsigned a_trailing = trailing_zeros(a.zeros), b_trailing = trailing_zeros(b.zeros);
  unsigned copies = MIN(a.sign_copies, b.sign_copies), trailing = MIN(a_trailing, b_trailing);
  switch (node->op) {
  case DAG_ADD:
    return (DagFacts){.zeros = zeros_around(MAX(a_width, b_width) + 1, trailing),
                      .sign_copies = copies ? copies - 1 : 0};
  case DAG_SUB: return (DagFacts){.zeros = low_bits(trailing), .sign_copies = copies ? copies - 1 : 0};
  case DAG_MUL: return (DagFacts){.zeros = zeros_around(a_width + b_width, a_trailing + b_trailing)};
  case DAG_UMULH: return (DagFacts){.zeros = ~low_bits(MAX(a_width + b_width, bits) - bits)};
  case DAG_UDIV: return (DagFacts){.zeros = ~low_bits(a_width)};
  default: return (DagFacts){.zeros = ~low_bits(MIN(a_width, b_width))}; /* UREM, UMIN */
  }
}

static DagFacts facts_of_either(DagFacts a, DagFacts b) {
  return (DagFacts){.zeros = a.zeros & b.zeros, .sign_copies = MIN(a.sign_copies, b.sign_copies)};
}

static inline DagFacts raw_facts(const Dag *dag, const DagNode *node, unsigned bits) {
  const DagFacts *facts = dag->facts;
  switch (node->op) {
  case DAG_TRUNCATE: {
    int lost = (int)(type_bits(dag_type(dag, node->a)) - bits);
    return (DagFacts){.zeros = facts[node->a].zeros, .sign_copies = MAX(facts[node->a].sign_copies - lost, 0)};
  }
  case DAG_ANY_EXTEND: return (DagFacts){.zeros = facts[node->a].zeros};
  case DAG_ZERO_EXTEND: return (DagFacts){.zeros = facts[node->a].zeros | ~low_bits(type_bits(dag_type(dag, node->a)))};
  case DAG_SIGN_EXTEND: {
    unsigned from = type_bits(dag_type(dag, node->a));
    return (DagFacts){.zeros = (uint64_t)sign_extend(facts[node->a].zeros, from),
                      .sign_copies = facts[node->a].sign_copies + bits - from};
  }
  case DAG_AND: {
    DagFacts both = facts_of_either(facts[node->a], facts[node->b]);
    both.zeros = facts[node->a].zeros | facts[node->b].zeros;
    return both;
  }
  case DAG_OR:
  case DAG_XOR:
  case DAG_UMAX:
  case DAG_SMIN:
  case DAG_SMAX: return facts_of_either(facts[node->a], facts[node->b]);
  case DAG_SELECT: return facts_of_either(facts[node->b], facts[node->c]);
  case DAG_SHL:
  case DAG_LSHR:
  case DAG_ASHR: return shift_facts(dag, node, bits);
  case DAG_ADD:
  case DAG_SUB:
  case DAG_MUL:
  case DAG_UMULH:
  case DAG_UDIV:
  case DAG_UREM:
  case DAG_UMIN: return arithmetic_facts(dag, node, bits);
  case DAG_CTPOP: return (DagFacts){.zeros = ~(uint64_t)(2 * bits - 1)};
  case DAG_CTLZ:
  case DAG_CTTZ: return (DagFacts){.zeros = node->detail ? 0 : ~(uint64_t)(2 * bits - 1)};
  case DAG_COMPARE_PAIR: return (DagFacts){.zeros = ~(uint64_t)1};
  case DAG_SIGN_BITS: return (DagFacts){.zeros = ~low_bits(type_lanes(dag_type(dag, node->a)))};
  default: return (DagFacts){0};
  }
}

static OUT_OF_LINE DagFacts derive_facts(const Dag *dag, const DagNode *node) {
  unsigned bits = type_bits(node->type);
  DagFacts facts = raw_facts(dag, node, bits);
  facts.zeros &= low_bits(bits);
  if (dag_op_has(node->op, DAG_OP_ELEMENTARY | DAG_OP_SHIFT | DAG_OP_ROTATION))
    facts.depth = dag_depth_after(dag, node->a, node->b);
  facts.sign_copies = MAX(facts.sign_copies + 1U, leading_zeros(facts.zeros, bits)) - 1;
  return facts;
}

/* Most nodes are addresses or comparisons. */
DagFacts dag_derive_facts(const Dag *dag, const DagNode *node) {
  if (node->op == DAG_COMPARE) return (DagFacts){.zeros = 0xfe, .sign_copies = 6};
  if (node->op == DAG_ADD && !dag->facts[node->a].zeros)
    return (DagFacts){.depth = dag_depth_after(dag, node->a, node->b)};
  return derive_facts(dag, node);
}

void dag_assume_extended(Dag *dag, DagValue value, unsigned bits, DagOp extension) {
  unsigned width = type_bits(dag_type(dag, value));
  DagFacts *facts = &dag->facts[value];
  if (bits >= width) return;
  if (extension == DAG_ZERO_EXTEND) facts->zeros |= low_bits(width) & ~low_bits(bits);
  facts->sign_copies = MAX(facts->sign_copies, width - bits - (extension == DAG_ZERO_EXTEND));
}
