/* Arithmetic that extends the lanes of its operands on the way, or that adds to its own result. */
#include "dag/node/make.h"
#include "target/neon/neon.h"

static bool is_extension(DagOp op) { return op == DAG_ZERO_EXTEND_HALF || op == DAG_SIGN_EXTEND_HALF; }

NeonHalf neon_extended_half(const Dag *dag, const DagNode *extension) {
  NeonHalf half = {extension->a, extension->detail};
  const DagNode *shuffle = dag_node(dag, half.vector);
  if (shuffle->op != DAG_SHUFFLE || half.is_high) return half;
  unsigned count = type_lanes(shuffle->type) / 2;
  for (unsigned lane = 0; lane < count; lane++)
    if (dag->pool.items[shuffle->c].bytes[lane] != count + lane) return half;
  return (NeonHalf){shuffle->a, true};
}

/* A constant as what `extension` would make it of, in both halves; or 0. */
static DagValue narrow_constant(Dag *dag, DagValue value, DagOp extension) {
  const DagNode *node = dag_node(dag, value);
  if (node->op != DAG_WIDE_CONSTANT) return 0;
  MachineType narrow = node->type - 1;
  size_t size = type_size(type_lane(narrow));
  uint8_t bytes[SHORT_VECTOR_BYTES];
  for (size_t at = 0; at < sizeof bytes; at += size) {
    const uint8_t *lane = dag->pool.items[node->a].bytes + 2 * at % sizeof bytes;
    uint8_t filler = extension == DAG_SIGN_EXTEND_HALF && lane[size - 1] & 0x80 ? 0xff : 0;
    for (size_t i = size; i < 2 * size; i++)
      if (lane[i] != filler) return 0;
    memcpy(bytes + at, lane, size);
  }
  return dag_wide_constant(dag, narrow, bytes);
}

DagValue neon_lower_product(Dag *dag, const DagNode *node, bool can_mix) {
  DagNode left = *dag_node(dag, node->a), right = *dag_node(dag, node->b);
  if (!is_extension(left.op)) return 0;
  NeonHalf first = neon_extended_half(dag, &left);
  NeonHalf second = right.op == left.op ? neon_extended_half(dag, &right)
                                        : (NeonHalf){narrow_constant(dag, node->b, left.op), first.is_high};
  if (!second.vector) return 0;
  if (first.is_high != second.is_high && !can_mix) {
    if (left.detail != right.detail) return 0;
    first = (NeonHalf){left.a, left.detail};
    second = (NeonHalf){right.a, right.detail};
  }
  DagNode product = {.op = NEON_NODE_SIGNED_PRODUCT + (left.op == DAG_ZERO_EXTEND_HALF), .type = node->type};
  product.detail = (uint8_t)(first.is_high | second.is_high << 1);
  product.a = first.vector;
  product.b = second.vector;
  return dag_make(dag, product);
}

static uint8_t row_for(const NeonIntrinsic *table, unsigned opcode) {
  uint8_t row = 0;
  while (table[row].kind != NEON_INSTRUCTION || table[row].code != opcode) row++;
  return row;
}

DagValue neon_lower_distances(Dag *dag, const DagNode *node, const NeonIntrinsic *table, unsigned distance,
                              unsigned pairwise_sum) {
  DagNode step = {NEON_NODE_BINARY, TYPE_V16I8, row_for(table, distance), .a = node->a, .b = node->b};
  DagValue sums = node->b == dag_constant(dag, TYPE_V16I8, 0) ? node->a : dag_make(dag, step);
  for (MachineType type = TYPE_V8I16; type <= node->type; type++)
    sums = dag_make(dag, (DagNode){NEON_NODE_UNARY, type, row_for(table, pairwise_sum), .a = sums});
  return sums;
}

static bool is_product(const DagNode *node) {
  return node->op == NEON_NODE_SIGNED_PRODUCT || node->op == NEON_NODE_UNSIGNED_PRODUCT;
}

static NeonWidening with_product(NeonWideningKind kind, DagValue wide, const DagNode *product) {
  return (NeonWidening){kind,
                        product->op == NEON_NODE_UNSIGNED_PRODUCT,
                        wide,
                        {product->a, product->detail & 1},
                        {product->b, product->detail >> 1}};
}

static bool match_term(const Selector *selector, DagValue rest, DagValue term, bool subtracts, bool can_mix,
                       NeonWidening *widening) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, term), *other = dag_node(dag, rest);
  if (is_product(node) && select_can_absorb(selector, term)) {
    *widening = with_product(NEON_ADD_PRODUCT + subtracts, rest, node);
    return true;
  }
  if (!is_extension(node->op) || !select_is_near(selector, term)) return false;
  *widening = (NeonWidening){.kind = NEON_ADD_WIDE + subtracts,
                             .is_unsigned = node->op == DAG_ZERO_EXTEND_HALF,
                             .wide = rest,
                             .second = neon_extended_half(dag, node)};
  if (other->op != node->op || !select_is_near(selector, rest)) return true;
  NeonHalf first = neon_extended_half(dag, other);
  if (can_mix || first.is_high == widening->second.is_high) {
    widening->kind = NEON_ADD_LONG + subtracts;
    widening->wide = 0;
    widening->first = first;
  }
  return true;
}

bool neon_match_widening(const Selector *selector, bool can_mix, NeonWidening *widening) {
  const DagNode *node = dag_node(selector->dag, selector->root);
  if (is_product(node)) {
    *widening = with_product(NEON_PRODUCT, 0, node);
    return true;
  }
  if (node->op == DAG_SUB) return match_term(selector, node->a, node->b, true, can_mix, widening);
  return select_is_sum(node) && (match_term(selector, node->a, node->b, false, can_mix, widening) ||
                                 match_term(selector, node->b, node->a, false, can_mix, widening));
}

MirInst *neon_add_widening(Selector *selector, unsigned opcode, const NeonWidening *widening) {
  Vreg root = selector->root;
  MachineType type = dag_type(selector->dag, root);
  MirOperand first = select_use(selector, widening->first.vector ? widening->first.vector : widening->wide),
             second = select_use(selector, widening->second.vector);
  if (!widening->first.vector || !widening->wide)
    return SELECT_ADD(selector, opcode, type, mir_def(root), first, second);
  return SELECT_ADD(selector, opcode, type, mir_def_tied(root, 3), first, second, select_use(selector, widening->wide));
}

MirInst *neon_select_accumulation(Selector *selector, unsigned opcode) {
  const DagNode *node = dag_node(selector->dag, selector->root);
  bool subtracts = node->op == DAG_SUB;
  for (unsigned side = subtracts; side < 2 && (subtracts || node->op == DAG_ADD); side++) {
    const DagNode *product = select_match(selector, node->operands[side], DAG_MUL);
    if (product)
      return SELECT_ADD(selector, opcode + subtracts, node->type, mir_def_tied(selector->root, 3),
                        select_use(selector, product->a), select_use(selector, product->b),
                        select_use(selector, node->operands[!side]));
  }
  return NULL;
}
