/* Folding vector nodes: constants, and lanes that are put in only to be taken out again. */
#include "dag/node/maker.h"

/* The bytes of a constant vector, or NULL. They move when the pool grows. */
static const uint8_t *constant_bytes(const Dag *dag, DagValue value) {
  const DagNode *node = dag_node(dag, value);
  return node->op == DAG_WIDE_CONSTANT ? dag->pool.items[node->a].bytes : NULL;
}

static int64_t get_lane(const uint8_t *bytes, MachineType vector, unsigned lane) {
  size_t size = type_size(type_lane(vector));
  uint64_t word = 0;
  memcpy(&word, bytes + lane * size, size);
  return sign_extend(word, 8 * size);
}

static void set_lane(uint8_t *bytes, MachineType vector, unsigned lane, int64_t bits) {
  size_t size = type_size(type_lane(vector));
  memcpy(bytes + lane * size, &bits, size);
}

bool dag_match_splat(const Dag *dag, DagValue value, int64_t *integer) {
  MachineType type = dag_type(dag, value);
  if (!type_is_vector(type)) return dag_match_constant(dag, value, integer);
  const uint8_t *bytes = constant_bytes(dag, value);
  size_t size = type_size(type_lane(type));
  if (!bytes || memcmp(bytes, bytes + size, type_size(type) - size) != 0) return false;
  *integer = get_lane(bytes, type, 0);
  return true;
}

/* Whether a value is a load whose bytes could be read again here. Reading just those that are wanted costs less than
 * taking them out of a register. */
static bool is_still_in_memory(const Dag *dag, DagValue value) {
  const DagNode *node = dag_node(dag, value);
  return node->op == DAG_LOAD && !(node->flags & DAG_PINNED) &&
         dag->info[value].memory_epoch == dag->maker->here.memory_epoch;
}

static DagValue load_piece(Dag *dag, const DagNode *load, MachineType type, unsigned index) {
  return dag_load(dag, type, dag_offset(dag, load->a, (int64_t)index * type_size(type)), load->detail);
}

static DagValue fold_extraction(Dag *dag, const DagNode *node) {
  DagValue vector = node->a;
  unsigned lane = node->detail, lanes = type_lanes(dag_type(dag, vector));
  for (unsigned steps = 0; steps <= lanes && dag_is_transparent(dag, vector); steps++) {
    DagNode source = *dag_node(dag, vector);
    switch (source.op) {
    case DAG_UNDEF: return dag_undef(dag, node->type);
    case DAG_WIDE_CONSTANT:
      return dag_constant(dag, node->type, get_lane(constant_bytes(dag, vector), source.type, lane));
    case DAG_SPLAT: return source.a;
    case DAG_LOAD: return is_still_in_memory(dag, vector) ? load_piece(dag, &source, node->type, lane) : 0;
    case DAG_SCALAR_TO_VECTOR: return lane ? dag_undef(dag, node->type) : source.a;
    case DAG_INSERT_LANE:
      if (source.detail == lane) return source.b;
      vector = source.a;
      break;
    default: return 0;
    }
  }
  return 0;
}

static DagValue fold_insertion(Dag *dag, const DagNode *node) {
  int64_t scalar;
  const uint8_t *old = constant_bytes(dag, node->a);
  bool is_empty = dag_op(dag, node->a) == DAG_UNDEF;
  if (dag_op(dag, node->b) == DAG_UNDEF) return node->a;
  if (dag_match_constant(dag, node->b, &scalar) && (old || is_empty)) {
    uint8_t bytes[LONG_VECTOR_BYTES] = {0};
    if (old) memcpy(bytes, old, sizeof bytes);
    set_lane(bytes, node->type, node->detail, scalar);
    return dag_wide_constant(dag, node->type, bytes);
  }
  DagValue vector;
  DagNode first = {.op = DAG_SCALAR_TO_VECTOR, .type = node->type, .a = node->b};
  return is_empty && !node->detail && dag_try(dag, first, &vector) ? vector : 0;
}

/* Leaves a shuffle that takes from its first operand; if from that alone, the second is UNDEF. */
static DagValue fold_shuffle(Dag *dag, DagNode *node) {
  unsigned count = type_lanes(node->type), used = 0;
  uint8_t lanes[MOST_LANES];
  memcpy(lanes, dag->pool.items[node->c].bytes, sizeof lanes);
  for (unsigned i = 0; i < count; i++) {
    if (lanes[i] != DAG_ANY_LANE && node->a == node->b) lanes[i] %= count;
    if (lanes[i] != DAG_ANY_LANE && dag_op(dag, node->operands[lanes[i] / count]) == DAG_UNDEF) lanes[i] = DAG_ANY_LANE;
    if (lanes[i] != DAG_ANY_LANE) used |= 1u << lanes[i] / count;
  }
  if (!used) return dag_undef(dag, node->type);
  if (used != 3) {
    bool is_identity = true, is_first = true;
    node->a = node->operands[used - 1];
    for (unsigned i = 0; i < count; i++) {
      if (lanes[i] == DAG_ANY_LANE) continue;
      lanes[i] %= count;
      is_identity &= lanes[i] == i;
      is_first &= lanes[i] == 0;
    }
    if (is_identity || dag_op(dag, node->a) == DAG_SPLAT) return node->a;
    DagValue splat;
    if (is_first && dag_match(dag, node->a, DAG_SCALAR_TO_VECTOR) &&
        dag_action(dag, DAG_SPLAT, node->type) == DAG_LEGAL &&
        dag_try(dag, (DagNode){.op = DAG_SPLAT, .type = node->type, .a = dag_node(dag, node->a)->a}, &splat))
      return splat;
    node->b = dag_undef(dag, node->type);
  }
  const uint8_t *sources[2] = {constant_bytes(dag, node->a), constant_bytes(dag, node->b)};
  if (sources[0] && (sources[1] || used != 3)) {
    uint8_t bytes[LONG_VECTOR_BYTES] = {0};
    for (unsigned i = 0; i < count; i++)
      if (lanes[i] != DAG_ANY_LANE)
        set_lane(bytes, node->type, i, get_lane(sources[lanes[i] / count], node->type, lanes[i] % count));
    return dag_wide_constant(dag, node->type, bytes);
  }
  node->c = dag_add_to_pool(dag, lanes, type_size(node->type));
  return 0;
}

static DagValue fold_resizing(Dag *dag, const DagNode *node) {
  MachineType from = dag_type(dag, node->a);
  unsigned count = type_lanes(node->type), from_count = type_lanes(from);
  const uint8_t *sources[2] = {constant_bytes(dag, node->a), NULL};
  if (dag_op(dag, node->a) == DAG_UNDEF && node->op != DAG_NARROW) return dag_constant(dag, node->type, 0);
  if (node->op == DAG_NARROW)
    sources[1] = dag_op(dag, node->b) == DAG_UNDEF ? sources[0] : constant_bytes(dag, node->b);
  if (!sources[0] || (node->op == DAG_NARROW && !sources[1])) return 0;
  uint8_t bytes[LONG_VECTOR_BYTES];
  for (unsigned i = 0; i < count; i++) {
    unsigned source = (node->op == DAG_NARROW ? 0 : node->detail * count) + i;
    int64_t lane = get_lane(sources[source / from_count], from, source % from_count);
    if (node->op == DAG_ZERO_EXTEND_HALF) lane &= (int64_t)low_bits(type_bits(type_lane(from)));
    set_lane(bytes, node->type, i, lane);
  }
  return dag_wide_constant(dag, node->type, bytes);
}

/* Looks through what a long vector was made from, so that work done by halves stays in halves. */
static DagValue fold_half(Dag *dag, const DagNode *node) {
  MachineType type = node->type;
  unsigned which = node->detail;
  DagNode whole = *dag_node(dag, node->a);
  bool is_nearby = node->a >= dag->maker->horizon;
  switch (whole.op) {
  case DAG_UNDEF: return dag_undef(dag, type);
  case DAG_WIDE_CONSTANT: {
    PoolConstant constant = dag->pool.items[whole.a];
    return dag_wide_constant(dag, type, constant.bytes + which * type_size(type));
  }
  case DAG_REINTERPRET:
    if (type_is_long(dag_type(dag, whole.a))) return dag_bitcast(dag, type, dag_vector_half(dag, whole.a, which));
    return which ? dag_undef(dag, type) : dag_bitcast(dag, type, whole.a);
  case DAG_JOIN:
    if (is_nearby) return whole.operands[which];
    break;
  case DAG_SPLAT: which = 0; break;
  case DAG_SCALAR_TO_VECTOR:
    if (is_nearby) return which ? dag_undef(dag, type) : dag_unary(dag, DAG_SCALAR_TO_VECTOR, type, whole.a);
    break;
  case DAG_ZERO_EXTEND_HALF:
  case DAG_SIGN_EXTEND_HALF:
    if (is_nearby) return dag_make(dag, (DagNode){.op = whole.op, .type = type, .detail = which, .a = whole.a});
    break;
  case DAG_LOAD:
    if (is_still_in_memory(dag, node->a)) return load_piece(dag, &whole, type, which);
    break;
  default: break;
  }
  return which ? 0 : dag_unary(dag, DAG_REINTERPRET, type, node->a);
}

static DagValue fold_join(Dag *dag, const DagNode *node) {
  DagNode low = *dag_node(dag, node->a), high = *dag_node(dag, node->b);
  if (low.op == DAG_WIDE_CONSTANT && (high.op == DAG_WIDE_CONSTANT || high.op == DAG_UNDEF)) {
    uint8_t bytes[LONG_VECTOR_BYTES];
    memcpy(bytes, constant_bytes(dag, node->a), SHORT_VECTOR_BYTES);
    memcpy(bytes + SHORT_VECTOR_BYTES, constant_bytes(dag, node->operands[high.op != DAG_UNDEF]), SHORT_VECTOR_BYTES);
    return dag_wide_constant(dag, node->type, bytes);
  }
  if (high.op == DAG_UNDEF) return dag_bitcast(dag, node->type, node->a);
  if (is_still_in_memory(dag, node->a) && is_still_in_memory(dag, node->b) &&
      high.a == dag_offset(dag, low.a, SHORT_VECTOR_BYTES))
    return dag_load(dag, node->type, low.a, 0);
  bool extends = low.op == DAG_ZERO_EXTEND_HALF || low.op == DAG_SIGN_EXTEND_HALF;
  if (extends && high.op == low.op && high.a == low.a && high.detail > low.detail &&
      dag_action(dag, low.op, node->type) == DAG_LEGAL)
    return dag_unary(dag, low.op, node->type, low.a);
  bool is_whole = low.op == DAG_REINTERPRET && high.op == DAG_HALF && low.a == high.a;
  return is_whole ? dag_bitcast(dag, node->type, low.a) : 0;
}

/* A shift by the same count in every lane has a node of its own. */
static DagValue fold_shift(Dag *dag, const DagNode *node) {
  DagNode uniform = {.op = dag_lane_shift(node->op), .type = node->type, .a = node->a};
  int64_t count;
  if (dag_match_splat(dag, node->b, &count)) {
    if (!count) return node->a;
    if ((uint64_t)count >= type_bits(type_lane(node->type))) return dag_constant(dag, node->type, 0);
    DagValue inner;
    int64_t first;
    if (dag_match_with_constant(dag, node->a, uniform.op, &inner, &first) &&
        first + count < type_bits(type_lane(node->type))) {
      uniform.a = inner;
      count += first;
    }
    uniform.b = dag_constant(dag, TYPE_I32, count);
  } else if (dag_match(dag, node->b, DAG_SPLAT) && dag_action(dag, node->op, node->type) != DAG_LEGAL) {
    uniform.b = dag_resize(dag, dag_node(dag, node->b)->a, TYPE_I32, DAG_ZERO_EXTEND);
  }
  DagValue result;
  return uniform.b && dag_try(dag, uniform, &result) ? result : 0;
}

static DagValue fold_with_splat(Dag *dag, const DagNode *node) {
  int64_t b;
  if (!dag_match_splat(dag, node->b, &b)) return 0;
  uint64_t magnitude = (uint64_t)b & low_bits(type_bits(type_lane(node->type)));
  switch (node->op) {
  case DAG_ADD:
  case DAG_SUB:
  case DAG_XOR: return b ? 0 : node->a;
  case DAG_OR: return b == 0 ? node->a : b == -1 ? node->b : 0;
  case DAG_AND: return b == -1 ? node->a : b == 0 ? node->b : 0;
  case DAG_MUL:
    return is_power_of_two(magnitude) ? dag_binary_constant(dag, DAG_SHL, node->a, lowest_bit(magnitude)) : 0;
  default: return dag_divide_by_constant(dag, node->op, node->a, b);
  }
}

static DagValue fold_constants(Dag *dag, const DagNode *node) {
  const uint8_t *a = constant_bytes(dag, node->a), *b = constant_bytes(dag, node->b);
  uint8_t bytes[LONG_VECTOR_BYTES];
  for (unsigned i = 0; i < type_lanes(node->type); i++) {
    uint64_t lane;
    if (!a || !b ||
        !dag_evaluate_op(node->op, type_bits(type_lane(node->type)), get_lane(a, node->type, i),
                         get_lane(b, node->type, i), &lane))
      return 0;
    set_lane(bytes, node->type, i, (int64_t)lane);
  }
  return dag_wide_constant(dag, node->type, bytes);
}

static DagValue fold_select_lanes(Dag *dag, const DagNode *node) {
  int64_t constant;
  if (dag_match_splat(dag, node->a, &constant)) return constant ? node->b : node->c;
  if (node->b == node->c) return node->b;
  MachineType bits = dag_type(dag, node->a);
  if (dag_match_splat(dag, node->c, &constant) && constant == 0)
    return dag_bitcast(dag, node->type, dag_binary(dag, DAG_AND, node->a, dag_bitcast(dag, bits, node->b)));
  if (dag_match_splat(dag, node->b, &constant) && constant == -1)
    return dag_bitcast(dag, node->type, dag_binary(dag, DAG_OR, node->a, dag_bitcast(dag, bits, node->c)));
  return 0;
}

static DagValue fold_adding_negation(Dag *dag, const DagNode *node) {
  for (unsigned i = 0; i < 2; i++) {
    const DagNode *term = dag_node(dag, node->operands[i]);
    int64_t zero;
    if (term->op == DAG_SUB && dag_match_splat(dag, term->a, &zero) && !zero)
      return dag_binary(dag, DAG_SUB, node->operands[!i], term->b);
  }
  return 0;
}

DagValue dag_fold_vector(Dag *dag, DagNode *node) {
  int64_t constant;
  DagValue folded = dag_op_has(node->op, DAG_OP_BINARY) ? fold_constants(dag, node) : 0;
  if (!folded && node->op == DAG_ADD) folded = fold_adding_negation(dag, node);
  if (folded) return folded;
  switch (node->op) {
  case DAG_EXTRACT_LANE: return fold_extraction(dag, node);
  case DAG_INSERT_LANE: return fold_insertion(dag, node);
  case DAG_SHUFFLE: return fold_shuffle(dag, node);
  case DAG_HALF: return fold_half(dag, node);
  case DAG_JOIN: return fold_join(dag, node);
  case DAG_SPLAT:
  case DAG_SCALAR_TO_VECTOR:
    if (dag_op(dag, node->a) == DAG_UNDEF) return dag_undef(dag, node->type);
    return dag_match_constant(dag, node->a, &constant) ? dag_constant(dag, node->type, constant) : 0;
  case DAG_ZERO_EXTEND_HALF:
  case DAG_SIGN_EXTEND_HALF:
  case DAG_NARROW: return fold_resizing(dag, node);
  case DAG_SELECT_LANES: return fold_select_lanes(dag, node);
  case DAG_SHL:
  case DAG_LSHR:
  case DAG_ASHR: return fold_shift(dag, node);
  default:
    return dag_op_has(node->op, DAG_OP_ELEMENTARY | DAG_OP_DIVISION) && dag_result_count(node->op) == 1
               ? fold_with_splat(dag, node)
               : 0;
  }
}
