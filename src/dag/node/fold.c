/* Folding scalar nodes as they are made. The input has usually been optimized, so these rules are mostly for
 * what the builder itself produces: addresses, extensions, and the pieces of wide and odd integers. */
#include "dag/node/maker.h"

/* The offset that every target's relocations can hold. */
enum { GLOBAL_OFFSET_BITS = 15 };

static bool is_constant(const Dag *dag, DagValue value) {
  return dag_op(dag, value) == DAG_CONSTANT || dag_op(dag, value) == DAG_WIDE_CONSTANT;
}

static void swap_operands(DagNode *node) {
  DagValue a = node->a;
  node->a = node->b;
  node->b = a;
}

static bool is_truth(const Dag *dag, DagValue value) {
  return dag_type(dag, value) == TYPE_I8 && dag_possible_bits(dag, value) <= 1;
}

/* Reaching into another block would keep an operand alive there, beside the value made from it. */
static bool is_nearby(const Dag *dag, DagValue value) { return value >= dag->maker->horizon; }

/* Whether a value is an operation that only the node at hand needs. */
static bool is_private(const Dag *dag, DagValue value, DagOp op) {
  return dag_op(dag, value) == op && dag->facts[value].has_one_use && is_nearby(dag, value);
}

static DagValue negate(Dag *dag, DagValue value) {
  return dag_binary(dag, DAG_SUB, dag_constant(dag, dag_type(dag, value), 0), value);
}

/* What a nearby value is the negation of, or 0. */
static DagValue negated(const Dag *dag, DagValue value) {
  const DagNode *node = dag_node(dag, value);
  return node->op == DAG_SUB && is_nearby(dag, value) && !dag_possible_bits(dag, node->a) ? node->b : 0;
}

/* ---- Constant operands ---- */

DagValue dag_offset_leaf(Dag *dag, DagValue address, int64_t offset) {
  const DagNode *leaf = dag_node(dag, address);
  if ((leaf->op != DAG_GLOBAL && leaf->op != DAG_SLOT) || !fits_signed(offset, 31)) return 0;
  offset += (int32_t)leaf->b;
  bool fits = leaf->op == DAG_SLOT
                  ? fits_signed(offset, 28)
                  : fits_signed(offset, GLOBAL_OFFSET_BITS) && dag_is_local(dag->globals.items[leaf->a]);
  return fits ? dag_leaf_words(dag, dag_head_of(leaf), leaf->a, (uint32_t)offset) : 0;
}

static DagValue fold_add_constant(Dag *dag, const DagNode *node, int64_t b) {
  DagValue same = b ? dag_offset_leaf(dag, node->a, b) : node->a;
  if (same) return same;
  DagValue inner;
  int64_t first;
  if (is_nearby(dag, node->a) && dag_match_with_constant(dag, node->a, DAG_ADD, &inner, &first))
    return dag_binary_constant(dag, DAG_ADD, inner, (int64_t)((uint64_t)first + (uint64_t)b));
  return 0;
}

static OUT_OF_LINE DagValue fold_and_constant(Dag *dag, const DagNode *node, int64_t b) {
  uint64_t possible = dag_possible_bits(dag, node->a);
  if (!(possible & ~(uint64_t)b)) return node->a;
  if (!(possible & (uint64_t)b)) return dag_constant(dag, node->type, 0);
  DagValue inner;
  int64_t first;
  if (is_nearby(dag, node->a) && dag_match_with_constant(dag, node->a, DAG_AND, &inner, &first))
    return dag_binary_constant(dag, DAG_AND, inner, first & b);
  return 0;
}

/* The count of leading zeros that a value is, perhaps truncated, if `last` is the number of its last bit; or 0. */
static DagValue leading_zeros_in(const Dag *dag, DagValue value, int64_t last) {
  if (dag_match(dag, value, DAG_TRUNCATE)) value = dag_node(dag, value)->a;
  return dag_match(dag, value, DAG_CTLZ) && is_nearby(dag, value) && last == type_bits(dag_type(dag, value)) - 1 ? value
                                                                                                                 : 0;
}

/* The position of the highest bit is made at the count's own width, where a target may have it in one instruction. */
static DagValue highest_position(Dag *dag, DagValue zeros, MachineType type) {
  DagValue position = dag_binary_constant(dag, DAG_XOR, zeros, type_bits(dag_type(dag, zeros)) - 1);
  return dag_resize(dag, position, type, DAG_ZERO_EXTEND);
}

static OUT_OF_LINE DagValue fold_xor_constant(Dag *dag, const DagNode *node, int64_t b) {
  if (!b) return node->a;
  DagValue zeros = leading_zeros_in(dag, node->a, b);
  if (zeros && zeros != node->a) return highest_position(dag, zeros, node->type);
  if (b == 1 && (dag_match(dag, node->a, DAG_COMPARE) || dag_match(dag, node->a, DAG_COMPARE_PAIR))) {
    /* The target has taken one predicate; it may lack the opposite, whose expansion would lead back here. */
    DagNode opposite = *dag_node(dag, node->a);
    const DagValue *operands;
    dag_operands(dag, &opposite, &operands);
    opposite.detail = ir_negate_predicate(opposite.detail);
    if (dag_action(dag, opposite.op, dag_type(dag, operands[0])) == DAG_LEGAL) return dag_make(dag, opposite);
  }
  DagValue inner;
  int64_t first;
  if (dag_match_with_constant(dag, node->a, DAG_XOR, &inner, &first) && (first == b || is_nearby(dag, node->a)))
    return dag_binary_constant(dag, DAG_XOR, inner, first ^ b);
  return 0;
}

static OUT_OF_LINE DagValue fold_shift_constant(Dag *dag, DagNode *node, uint64_t count) {
  unsigned bits = type_bits(node->type);
  if (!count) return node->a;
  if (count >= bits) return dag_constant(dag, node->type, 0);
  uint64_t possible = dag_possible_bits(dag, node->a);
  if (node->op == DAG_ASHR && dag_sign_copies(dag, node->a) == bits - 1) return node->a;
  if (node->op == DAG_ASHR && !(possible >> (bits - 1))) node->op = DAG_LSHR;
  if (node->op != DAG_ASHR && !(node->op == DAG_SHL ? possible << count & low_bits(bits) : possible >> count))
    return dag_constant(dag, node->type, 0);

  DagValue inner;
  int64_t first;
  if (is_nearby(dag, node->a) && dag_match_with_constant(dag, node->a, node->op, &inner, &first)) {
    uint64_t total = count + (uint64_t)first;
    return dag_binary_constant(dag, node->op, inner, (int64_t)(node->op == DAG_ASHR ? MIN(total, bits - 1) : total));
  }
  if (node->op == DAG_ASHR && dag_match_with_constant(dag, node->a, DAG_SHL, &inner, &first) &&
      (uint64_t)first == count) {
    if (dag_sign_copies(dag, inner) >= count) return inner;
    MachineType narrow = type_integer_of(bits - count);
    if (type_bits(narrow) == bits - count)
      return dag_unary(dag, DAG_SIGN_EXTEND, node->type, dag_unary(dag, DAG_TRUNCATE, narrow, inner));
  }
  return 0;
}

static DagValue fold_with_constant(Dag *dag, DagNode *node, int64_t b) {
  unsigned bits = type_bits(node->type);
  uint64_t unsigned_b = (uint64_t)b & low_bits(bits);
  switch (node->op) {
  case DAG_ADD: return fold_add_constant(dag, node, b);
  case DAG_SUB: return dag_binary_constant(dag, DAG_ADD, node->a, (int64_t) - (uint64_t)b);
  case DAG_MUL:
    if (is_power_of_two(unsigned_b)) return dag_binary_constant(dag, DAG_SHL, node->a, lowest_bit(unsigned_b));
    return b == 0 ? node->b : b == -1 ? negate(dag, node->a) : 0;
  case DAG_AND: return fold_and_constant(dag, node, b);
  case DAG_OR: return b == 0 ? node->a : dag_possible_bits(dag, node->a) & ~unsigned_b ? 0 : node->b;
  case DAG_XOR: return fold_xor_constant(dag, node, b);
  case DAG_SHL:
  case DAG_LSHR:
  case DAG_ASHR: return fold_shift_constant(dag, node, unsigned_b);
  case DAG_ROTL:
  case DAG_ROTR:
    if (unsigned_b >= bits) return dag_binary_constant(dag, node->op, node->a, (int64_t)(unsigned_b % bits));
    return b ? 0 : node->a;
  case DAG_UDIV:
  case DAG_SDIV:
  case DAG_UREM:
  case DAG_SREM: return dag_divide_by_constant(dag, node->op, node->a, b);
  default: return 0;
  }
}

/* ---- Arithmetic ---- */

/* (m & a) | (~m & b) takes one operation less as ((a ^ b) & m) ^ b. */
static DagValue fold_bit_choice(Dag *dag, DagValue plain, DagValue inverted) {
  DagNode first = *dag_node(dag, plain), second = *dag_node(dag, inverted);
  for (unsigned i = 0; i < 4; i++) {
    DagValue mask, other = second.operands[!(i % 2)];
    int64_t ones;
    if (!dag_match_with_constant(dag, second.operands[i % 2], DAG_XOR, &mask, &ones) || ones != -1 ||
        mask != first.operands[i / 2])
      continue;
    DagValue differences = dag_binary(dag, DAG_XOR, first.operands[!(i / 2)], other);
    return dag_binary(dag, DAG_XOR, dag_binary(dag, DAG_AND, differences, mask), other);
  }
  return 0;
}

static OUT_OF_LINE DagValue fold_binary(Dag *dag, DagNode *node) {
  int64_t a = 0, b;
  bool a_is_constant = dag_match_constant(dag, node->a, &a);
  if (dag_match_constant(dag, node->b, &b)) {
    uint64_t result;
    if (a_is_constant && dag_evaluate_op(node->op, type_bits(node->type), a, b, &result))
      return dag_constant(dag, node->type, (int64_t)result);
    DagValue folded = fold_with_constant(dag, node, b);
    if (folded) return folded;
  } else if (node->a == node->b) {
    if (node->op == DAG_AND || node->op == DAG_OR) return node->a;
    if (node->op == DAG_SUB || node->op == DAG_XOR) return dag_constant(dag, node->type, 0);
  } else if (a_is_constant && !a && dag_op_has(node->op, DAG_OP_SHIFT | DAG_OP_ROTATION)) {
    return node->a;
  } else if (a_is_constant && node->op == DAG_SUB) {
    DagValue zeros = leading_zeros_in(dag, node->b, a);
    if (zeros && dag_node(dag, zeros)->detail) return highest_position(dag, zeros, node->type);
  }
  if (node->op == DAG_OR && is_private(dag, node->a, DAG_AND) && is_private(dag, node->b, DAG_AND)) {
    DagValue chosen = fold_bit_choice(dag, node->a, node->b);
    if (chosen || (chosen = fold_bit_choice(dag, node->b, node->a))) return chosen;
  }
  if (node->op == DAG_OR && !(dag_possible_bits(dag, node->a) & dag_possible_bits(dag, node->b)))
    node->flags |= DAG_DISJOINT;
  if (node->flags & DAG_DISJOINT) return dag_widen_loads(dag, node);

  /* Adding a negation subtracts, and the other way round. */
  if (node->op != DAG_ADD && node->op != DAG_SUB) return 0;
  if (node->op == DAG_ADD && negated(dag, node->a) && !dag_is_reference(dag, node->b)) swap_operands(node);
  DagValue inner = negated(dag, node->b);
  return inner ? dag_binary(dag, node->op == DAG_ADD ? DAG_SUB : DAG_ADD, node->a, inner) : 0;
}

/* Adds a term to a sum that nothing else needs, ahead of any in it that will be ready much later. */
DagValue dag_add_early(Dag *dag, DagValue a, DagValue b, unsigned levels) {
  bool is_swapped = dag_depth(dag, a) < dag_depth(dag, b);
  DagValue sum = is_swapped ? b : a, term = is_swapped ? a : b;
  DagNode inner = *dag_node(dag, sum);
  if (levels && is_private(dag, sum, DAG_ADD) && !is_constant(dag, term) && !is_constant(dag, inner.b)) {
    unsigned late = dag_depth(dag, inner.b) > dag_depth(dag, inner.a), depth = dag_depth(dag, inner.operands[late]);
    if (depth > dag_depth(dag, term) + 1 && depth > dag_depth(dag, inner.operands[!late])) {
      a = dag_add_early(dag, inner.operands[!late], term, levels - 1);
      b = inner.operands[late];
      dag->facts[a].has_one_use = true;
    }
  }
  return dag_binary(dag, DAG_ADD, a, b);
}

static OUT_OF_LINE DagValue fold_funnel(Dag *dag, DagNode *node) {
  unsigned bits = type_bits(node->type);
  bool is_left = node->op == DAG_FSHL;
  if (node->a == node->b) return dag_binary(dag, is_left ? DAG_ROTL : DAG_ROTR, node->a, node->c);
  int64_t count;
  if (!dag_match_constant(dag, node->c, &count)) return 0;
  count &= bits - 1;
  if (!count) return is_left ? node->a : node->b;
  node->c = dag_constant(dag, node->type, count);
  if (!is_constant(dag, node->a) && !is_constant(dag, node->b)) return 0;
  DagValue high = dag_binary_constant(dag, DAG_SHL, node->a, is_left ? count : bits - count);
  return dag_binary(dag, DAG_OR, high, dag_binary_constant(dag, DAG_LSHR, node->b, is_left ? bits - count : count));
}

/* ---- Extensions ---- */

static bool is_extension(DagOp op) { return op == DAG_ZERO_EXTEND || op == DAG_SIGN_EXTEND || op == DAG_ANY_EXTEND; }

/* Whether a wide value is already the extension of its low `bits`, as far as bit `end`. */
static bool is_extended(const Dag *dag, DagValue wide, unsigned bits, unsigned end, DagOp extension) {
  if (extension == DAG_ZERO_EXTEND) return !((dag_possible_bits(dag, wide) & low_bits(end)) >> bits);
  return extension == DAG_ANY_EXTEND || dag_sign_copies(dag, wide) >= type_bits(dag_type(dag, wide)) - bits;
}

static OUT_OF_LINE DagValue fold_extension(Dag *dag, DagNode *node) {
  DagNode a = *dag_node(dag, node->a);
  unsigned from = type_bits(a.type);
  if (a.op == DAG_CONSTANT) {
    bool is_unsigned = node->op == DAG_ZERO_EXTEND;
    return dag_constant(dag, node->type, is_unsigned ? dag_integer(&a) & (int64_t)low_bits(from) : dag_integer(&a));
  }
  if (a.op == DAG_UNDEF)
    return node->op == DAG_ANY_EXTEND ? dag_undef(dag, node->type) : dag_constant(dag, node->type, 0);
  if (node->op == DAG_SIGN_EXTEND && !(dag_possible_bits(dag, node->a) >> (from - 1))) node->op = DAG_ZERO_EXTEND;
  if (a.op == DAG_TRUNCATE && dag_is_transparent(dag, node->a) &&
      is_extended(dag, a.a, from, type_bits(node->type), node->op))
    return dag_resize(dag, a.a, node->type, node->op);
  int64_t mask;
  if (node->op == DAG_ZERO_EXTEND && from < 32 && is_private(dag, node->a, DAG_AND) &&
      dag_match_constant(dag, a.b, &mask)) {
    DagValue wide = dag_unary(dag, dag_op(dag, a.a) == DAG_LOAD ? DAG_ZERO_EXTEND : DAG_ANY_EXTEND, node->type, a.a);
    return dag_binary_constant(dag, DAG_AND, wide, mask & (int64_t)low_bits(from));
  }
  if (a.op == node->op && (is_nearby(dag, node->a) || a.op == DAG_ANY_EXTEND)) node->a = a.a;
  return 0;
}

static OUT_OF_LINE DagValue fold_truncation(Dag *dag, DagNode *node) {
  DagNode a = *dag_node(dag, node->a);
  if (a.op == DAG_CONSTANT) return dag_constant(dag, node->type, dag_integer(&a));
  if (a.op == DAG_UNDEF) return dag_undef(dag, node->type);
  if (a.op == DAG_TRUNCATE && dag_is_transparent(dag, node->a)) node->a = a.a;
  if (is_extension(a.op) && (is_nearby(dag, node->a) || a.op == DAG_ANY_EXTEND))
    return dag_resize(dag, a.a, node->type, a.op);
  return 0;
}

static OUT_OF_LINE DagValue fold_cast(Dag *dag, const DagNode *node) {
  DagNode a = *dag_node(dag, node->a);
  if (a.type == node->type) return node->a;
  if (a.op == DAG_UNDEF) return dag_undef(dag, node->type);
  if (type_size(a.type) != type_size(node->type)) return 0;
  if (a.op == DAG_CONSTANT) return dag_constant(dag, node->type, dag_integer(&a));
  if (a.op == DAG_WIDE_CONSTANT) return dag_leaf(dag, (DagNode){.op = a.op, .type = node->type, .a = a.a});
  if (dag_match(dag, node->a, node->op) && type_size(dag_type(dag, a.a)) == type_size(a.type))
    return dag_bitcast(dag, node->type, a.a);
  return 0;
}

static OUT_OF_LINE DagValue fold_half(Dag *dag, const DagNode *node) {
  DagNode a = *dag_node(dag, node->a);
  if (a.op == DAG_UNDEF) return dag_undef(dag, node->type);
  if (a.op == DAG_CONSTANT)
    return dag_constant(dag, node->type, dag_integer(&a) >> node->detail * type_bits(node->type));
  return dag_match(dag, node->a, DAG_JOIN) ? dag_bitcast(dag, node->type, a.operands[node->detail]) : 0;
}

static OUT_OF_LINE DagValue fold_join(Dag *dag, const DagNode *node) {
  DagNode low = *dag_node(dag, node->a), high = *dag_node(dag, node->b);
  if (low.op == DAG_CONSTANT && high.op == DAG_CONSTANT && type_size(node->type) == 8)
    return dag_constant(dag, node->type, (int64_t)((uint64_t)high.a << 32 | low.a));
  if (dag_match(dag, node->a, DAG_HALF) && high.op == DAG_HALF && low.a == high.a && !low.detail && high.detail)
    return dag_bitcast(dag, node->type, low.a);
  return 0;
}

/* ---- Choices ---- */

static IrVerdict decide_comparison(const Dag *dag, IrPredicate predicate, DagValue a, int64_t b) {
  uint64_t high = dag_possible_bits(dag, a), low = dag_op(dag, a) == DAG_CONSTANT ? high : 0;
  return ir_compare_range(predicate, type_bits(dag_type(dag, a)), low, high, (uint64_t)b);
}

static OUT_OF_LINE DagValue fold_compare(Dag *dag, DagNode *node) {
  if (is_constant(dag, node->a) && !is_constant(dag, node->b)) {
    swap_operands(node);
    node->detail = ir_swap_predicate(node->detail);
  }
  IrPredicate predicate = node->detail;
  int64_t b, truth = node->type == TYPE_I8 ? 1 : -1;
  if (ir_is_float_predicate(predicate))
    return predicate == IR_FALSE || predicate == IR_TRUE ? dag_constant(dag, node->type, predicate ? truth : 0) : 0;
  if (node->a == node->b) return dag_constant(dag, node->type, ir_relations(predicate) & IR_EQUAL ? truth : 0);
  if (!dag_match_constant(dag, node->b, &b)) return 0;

  IrVerdict verdict = decide_comparison(dag, predicate, node->a, b);
  if (verdict != IR_SOMETIMES) return dag_constant(dag, TYPE_I8, verdict == IR_ALWAYS);
  if (ir_is_equality(predicate) && dag_possible_bits(dag, node->a) == 1) {
    DagValue tested = dag_match(dag, node->a, DAG_ZERO_EXTEND) ? dag_node(dag, node->a)->a : node->a;
    if (is_truth(dag, tested)) return dag_binary_constant(dag, DAG_XOR, tested, (predicate == IR_EQ) != b);
  }
  return 0;
}

static DagValue select_between_constants(Dag *dag, const DagNode *node, int64_t if_true, int64_t if_false) {
  int64_t difference = sign_extend((uint64_t)if_true - (uint64_t)if_false, type_bits(node->type));
  if (difference != 1 && difference != -1) return 0;
  DagValue condition = dag_binary_constant(dag, DAG_XOR, node->a, difference < 0 && if_false);
  DagValue step = dag_resize(dag, condition, node->type, DAG_ZERO_EXTEND);
  if (difference < 0 && !if_false) return negate(dag, step);
  return dag_binary_constant(dag, DAG_ADD, step, difference < 0 ? if_true : if_false);
}

static OUT_OF_LINE DagValue fold_select(Dag *dag, DagNode *node) {
  int64_t constant, if_true = 0, if_false = 0;
  DagValue inner;
  if (dag_match_constant(dag, node->a, &constant)) return constant ? node->b : node->c;
  if (node->b == node->c || dag_op(dag, node->c) == DAG_UNDEF) return node->b;
  if (dag_op(dag, node->b) == DAG_UNDEF) return node->c;
  if (dag_match_with_constant(dag, node->a, DAG_XOR, &inner, &constant) && constant == 1)
    return dag_select(dag, inner, node->c, node->b);
  if (!type_is_integer(node->type)) return 0;

  bool true_is_constant = dag_match_constant(dag, node->b, &if_true);
  bool false_is_constant = dag_match_constant(dag, node->c, &if_false);
  if (true_is_constant && false_is_constant) return select_between_constants(dag, node, if_true, if_false);
  if ((true_is_constant || false_is_constant) && is_truth(dag, node->b) && is_truth(dag, node->c)) {
    bool is_or = if_true || if_false;
    DagValue condition = dag_binary_constant(dag, DAG_XOR, node->a, is_or != true_is_constant);
    return dag_binary(dag, is_or ? DAG_OR : DAG_AND, condition, true_is_constant ? node->c : node->b);
  }
  return 0;
}

/* ---- Floats ---- */

static OUT_OF_LINE DagValue fold_float(Dag *dag, const DagNode *node) {
  int64_t constant;
  bool is_single = node->type == TYPE_F32;
  unsigned fraction_bits = is_single ? 23 : 52, bias = is_single ? 127 : 1023;
  uint64_t sign = is_single ? BIT(31) : BIT(63);
  if (node->op == DAG_FNEG) {
    if (dag_match_constant(dag, node->a, &constant)) return dag_constant(dag, node->type, constant ^ (int64_t)sign);
    return dag_op(dag, node->a) == DAG_FNEG ? dag_node(dag, node->a)->a : 0;
  }

  if (node->op == DAG_FMUL) {
    bool doubles = dag_match_constant(dag, node->b, &constant) && constant == (int64_t)(bias + 1) << fraction_bits;
    return doubles ? dag_binary(dag, DAG_FADD, node->a, node->a) : 0;
  }

  /* A power of two has an exact reciprocal. */
  if (!dag_match_constant(dag, node->b, &constant) || (uint64_t)constant & low_bits(fraction_bits)) return 0;
  uint64_t exponent = ((uint64_t)constant & ~sign) >> fraction_bits, limit = 2 * (uint64_t)bias;
  if (!exponent || exponent >= limit) return 0;
  uint64_t reciprocal = ((uint64_t)constant & sign) | (limit - exponent) << fraction_bits;
  return dag_binary_constant(dag, DAG_FMUL, node->a, (int64_t)reciprocal);
}

/* What a nearby float is the negation of, or 0. A product with a negated factor is made again without. */
static DagValue negated_float(Dag *dag, DagValue value) {
  DagNode node = *dag_node(dag, value);
  if (!is_nearby(dag, value)) return 0;
  if (node.op == DAG_FNEG) return node.a;
  bool is_fresh = value >= dag->maker->instruction_start;
  if (node.op != DAG_FMUL || !is_fresh || dag_op(dag, node.a) != DAG_FNEG || !is_nearby(dag, node.a)) return 0;
  return dag_binary(dag, DAG_FMUL, dag_node(dag, node.a)->a, node.b);
}

/* Front ends write a × b - c and c - a × b as sums, so that they can be fused. */
static OUT_OF_LINE DagValue fold_float_sum(Dag *dag, const DagNode *node) {
  for (unsigned i = 2; i--;) {
    DagValue subtracted = negated_float(dag, node->operands[i]);
    if (subtracted) return dag_binary(dag, DAG_FSUB, node->operands[!i], subtracted);
  }
  return 0;
}

DagValue dag_fold(Dag *dag, DagNode *node) {
  DagOp op = node->op;
  bool commutes = dag_op_has(op, DAG_OP_COMMUTES);
  if (UNLIKELY(is_constant(dag, node->a * commutes)) && !is_constant(dag, node->b)) swap_operands(node);
  switch (op) {
  case DAG_COMPARE: return fold_compare(dag, node);
  case DAG_SELECT: return fold_select(dag, node);
  case DAG_TRUNCATE: return fold_truncation(dag, node);
  case DAG_ZERO_EXTEND:
  case DAG_SIGN_EXTEND:
  case DAG_ANY_EXTEND: return fold_extension(dag, node);
  case DAG_BITCAST:
  case DAG_REINTERPRET: return fold_cast(dag, node);
  case DAG_HALF: return type_is_vector(node->type) ? dag_fold_vector(dag, node) : fold_half(dag, node);
  case DAG_JOIN: return type_is_long(node->type) ? dag_fold_vector(dag, node) : fold_join(dag, node);
  case DAG_FADD: return fold_float_sum(dag, node);
  case DAG_FNEG:
  case DAG_FMUL:
  case DAG_FDIV: return fold_float(dag, node);
  case DAG_EXTRACT_LANE: return dag_fold_vector(dag, node);
  default: break;
  }
  if (type_is_vector(node->type)) return dag_fold_vector(dag, node);
  if (op == DAG_FSHL || op == DAG_FSHR) return fold_funnel(dag, node);
  return dag_op_has(op, DAG_OP_BINARY) ? fold_binary(dag, node) : 0;
}
