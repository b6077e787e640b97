/* Bounds on the lanes of integer vectors. Many instructions do the right thing only to lanes that are small enough. */
#include "target/x64/lower.h"

enum { RANGE_DEPTH = 5 };

static unsigned lane_bits(const Dag *dag, DagValue vector) { return type_bits(type_lane(dag_type(dag, vector))); }

static X64Range constant_range(const Dag *dag, DagValue vector) {
  X64Range range = {INT64_MAX, INT64_MIN};
  for (unsigned lane = 0; lane < type_lanes(dag_type(dag, vector)); lane++) {
    int64_t value = sign_extend(x64_constant_lane(dag, vector, lane), lane_bits(dag, vector));
    range = (X64Range){MIN(range.low, value), MAX(range.high, value)};
  }
  return range;
}

/* No bitwise operation makes a number longer than its operands are. */
static X64Range bitwise_range(X64Range a, X64Range b) {
  int64_t low = MIN(a.low, b.low), largest = MAX(MAX(a.high, b.high), ~low);
  int64_t high = largest > 0 ? (int64_t)low_bits(highest_bit((uint64_t)largest) + 1) : 0;
  return (X64Range){low < 0 ? ~high : 0, high};
}

/* For an operation on two vectors. The result may be wider than its lanes, if it can overflow. */
static X64Range combine_ranges(DagOp op, X64Range a, X64Range b, X64Range all) {
  switch (op) {
  case DAG_SMIN: return (X64Range){MIN(a.low, b.low), MIN(a.high, b.high)};
  case DAG_SMAX: return (X64Range){MAX(a.low, b.low), MAX(a.high, b.high)};
  case DAG_OR:
  case DAG_XOR: return bitwise_range(a, b);
  case DAG_AND:
  case DAG_UMIN:
    if (a.low < 0 && b.low < 0) return bitwise_range(a, b);
    return (X64Range){0, a.low < 0 ? b.high : b.low < 0 ? a.high : MIN(a.high, b.high)};
  default: break;
  }
  if (!x64_is_within(a, x64_signed_range(32)) || !x64_is_within(b, x64_signed_range(32))) return all;
  if (op == DAG_ADD) return (X64Range){a.low + b.low, a.high + b.high};
  if (op == DAG_SUB) return (X64Range){a.low - b.high, a.high - b.low};
  int64_t largest = MAX(-a.low, a.high) * MAX(-b.low, b.high);
  return (X64Range){a.low < 0 || b.low < 0 ? -largest : 0, largest};
}

static bool is_comparison(const DagNode *node) {
  MachineType type = (MachineType)node->type;
  if (node->op != X64_NODE_BINARY) return false;
  if (type_lane(type) == TYPE_I64) return node->c == X64_PCMPEQQ || node->c == X64_PCMPGTQ || node->c == X64_CMPPD;
  return node->c == x64_by_width(X64_PCMPEQB, type) || node->c == x64_by_width(X64_PCMPGTB, type) ||
         node->c == X64_CMPPS;
}

/* Whether a node only moves or saturates the lanes of its operands, so that what fits keeps its value. */
static bool keeps_lanes(const Dag *dag, const DagNode *node) {
  MachineType lane = type_lane((MachineType)node->type), from = type_lane(dag_type(dag, node->a));
  if (node->op != X64_NODE_UNARY && node->op != X64_NODE_BINARY) return from == lane;
  switch (node->c) {
  case X64_VPERMQ: return from == lane;
  case X64_PACKSSWB:
  case X64_PACKUSWB: return from == TYPE_I16 && lane == TYPE_I8 && dag_type(dag, node->a) == dag_type(dag, node->b);
  case X64_PACKSSDW:
  case X64_PACKUSDW: return from == TYPE_I32 && lane == TYPE_I16 && dag_type(dag, node->a) == dag_type(dag, node->b);
  default: return false;
  }
}

static X64Range range_of(const Dag *dag, DagValue vector, unsigned depth) {
  const DagNode *node = dag_node(dag, vector);
  unsigned bits = lane_bits(dag, vector);
  X64Range all = x64_signed_range(bits), range;
  int64_t count;
  if (node->op == DAG_WIDE_CONSTANT) return constant_range(dag, vector);
  if (is_comparison(node)) return (X64Range){-1, 0};
  if (!depth--) return all;
  switch (node->op) {
  case DAG_SIGN_EXTEND_HALF: return range_of(dag, node->a, depth);
  case DAG_ZERO_EXTEND_HALF:
    range = range_of(dag, node->a, depth);
    return range.low >= 0 ? range : (X64Range){0, (int64_t)low_bits(bits / 2)};
  case DAG_LSHR_LANES:
  case DAG_ASHR_LANES:
    if (!dag_match_constant(dag, node->b, &count) || count <= 0 || count >= bits) return all;
    range = range_of(dag, node->a, depth);
    if (range.low < 0 && node->op == DAG_LSHR_LANES) return (X64Range){0, (int64_t)low_bits(bits - (unsigned)count)};
    return (X64Range){range.low >> count, range.high >> count};
  case DAG_ADD:
  case DAG_SUB:
  case DAG_MUL:
  case DAG_AND:
  case DAG_OR:
  case DAG_XOR:
  case DAG_UMIN:
  case DAG_SMIN:
  case DAG_SMAX:
    range = combine_ranges((DagOp)node->op, range_of(dag, node->a, depth), range_of(dag, node->b, depth), all);
    return x64_is_within(range, all) ? range : all;
  case DAG_REINTERPRET:
  case DAG_HALF:
  case X64_NODE_UNARY: return keeps_lanes(dag, node) ? range_of(dag, node->a, depth) : all;
  case DAG_SPLAT: {
    uint64_t possible = ~dag_known_zeros(dag, node->a) & low_bits(bits);
    return possible >> (bits - 1) ? x64_signed_range(bits - dag_sign_copies(dag, node->a))
                                  : (X64Range){0, (int64_t)possible};
  }
  case X64_NODE_BINARY:
    if (!keeps_lanes(dag, node)) return all;
    range = bitwise_range(range_of(dag, node->a, depth), range_of(dag, node->b, depth));
    return x64_is_within(range, all) ? range : all;
  default: return all;
  }
}

X64Range x64_lane_range(const Dag *dag, DagValue vector) { return range_of(dag, vector, RANGE_DEPTH); }
