/* Vectors of any length and element: their lanes, shuffles and reductions. */
#include "dag/legalize/legalize.h"

static MachineType part_type(const Dag *dag, Value value) { return dag_type(dag, value.parts[0]); }
static uint32_t parts_for(const IrType *type, MachineType vector) {
  return (uint32_t)(type->count - 1) / type_lanes(vector) + 1;
}

/* ---- Lanes ---- */

/* Of a scalar, the scalar itself: some intrinsics mix the two. */
Value value_lane(Dag *dag, Value vector, uint32_t lane) {
  if (vector.type->kind != IR_TYPE_VECTOR) return vector;
  const IrType *element = vector.type->element;
  if (!value_is_packed(dag, vector.type)) {
    uint32_t count = vector.count / (uint32_t)vector.type->count;
    return (Value){element, vector.parts + (size_t)lane * count, count};
  }
  unsigned lanes = type_lanes(part_type(dag, vector));
  DagValue scalar = dag_extract_lane(dag, vector.parts[lane / lanes], lane % lanes);
  if (ir_is_truth(element))
    scalar = dag_binary_constant(dag, DAG_AND, dag_resize(dag, scalar, TYPE_I8, DAG_ANY_EXTEND), 1);
  return value_single(dag, element, scalar);
}

/* An element as the lanes of `vector` hold it. */
static DagValue as_lane(Dag *dag, Value element, MachineType vector) {
  if (!ir_is_truth(element.type)) return element.parts[0];
  return value_resize(dag, element, value_ir_type(dag, type_lane(vector)), DAG_SIGN_EXTEND).parts[0];
}

static Value with_lane(Dag *dag, Value vector, Value element, uint32_t lane) {
  if (!value_is_packed(dag, vector.type)) {
    memcpy(vector.parts + (size_t)lane * element.count, element.parts, element.count * sizeof(DagValue));
    return vector;
  }
  MachineType type = part_type(dag, vector);
  DagValue *part = &vector.parts[lane / type_lanes(type)];
  *part = dag_insert_lane(dag, *part, as_lane(dag, element, type), lane % type_lanes(type));
  return vector;
}

/* The vector that these are the first lanes of, or 0. */
static DagValue taken_from(const Dag *dag, MachineType type, const DagValue *lanes, unsigned count) {
  DagValue whole = dag_node(dag, lanes[0])->a;
  for (unsigned i = 0; i < count; i++) {
    const DagNode *lane = dag_node(dag, lanes[i]);
    if (!dag_match(dag, lanes[i], DAG_EXTRACT_LANE) || lane->a != whole || lane->detail != i) return 0;
  }
  return dag_type(dag, whole) == type ? whole : 0;
}

static DagValue pack_lanes(Dag *dag, MachineType type, const Value *elements, unsigned count) {
  DagValue lanes[MOST_LANES] = {0};
  bool are_alike = true;
  for (unsigned i = 0; i < count; i++) {
    lanes[i] = as_lane(dag, elements[i], type);
    are_alike &= lanes[i] == lanes[0];
  }
  if (are_alike && (count > 1 || dag_is_leaf(dag_op(dag, lanes[0])))) return dag_unary(dag, DAG_SPLAT, type, lanes[0]);

  DagValue whole = taken_from(dag, type, lanes, count);
  if (whole) return whole;

  /* Constants go in first, at no cost. */
  uint8_t bytes[LONG_VECTOR_BYTES] = {0};
  size_t size = type_size(type_lane(type));
  bool has_constants = false;
  int64_t constant;
  for (unsigned i = 0; i < count; i++) {
    if (!dag_match_constant(dag, lanes[i], &constant)) continue;
    memcpy(bytes + i * size, &constant, size);
    has_constants = true;
  }
  DagValue vector = has_constants ? dag_wide_constant(dag, type, bytes) : dag_undef(dag, type);
  for (unsigned i = 0; i < count; i++)
    if (dag_op(dag, lanes[i]) != DAG_CONSTANT) vector = dag_insert_lane(dag, vector, lanes[i], i);
  return vector;
}

Value value_from_lanes(Dag *dag, const IrType *type, const Value *elements) {
  Shape shape = value_shape(dag, type);
  Value vector = value_new(dag, type, shape.count);
  bool is_packed = value_is_packed(dag, type);
  for (uint32_t i = 0, lanes = type_lanes(shape.type); i < shape.count; i++)
    vector.parts[i] = is_packed ? pack_lanes(dag, shape.type, elements + (size_t)i * lanes,
                                             MIN(lanes, (uint32_t)type->count - i * lanes))
                                : elements[i / elements->count].parts[i % elements->count];
  return vector;
}

Value value_splat(Dag *dag, const IrType *type, Value element) {
  Shape shape = value_shape(dag, type);
  Value vector = value_new(dag, type, shape.count);
  DagValue packed =
      value_is_packed(dag, type) ? dag_unary(dag, DAG_SPLAT, shape.type, as_lane(dag, element, shape.type)) : 0;
  for (uint32_t i = 0; i < shape.count; i++) vector.parts[i] = packed ? packed : element.parts[i % element.count];
  return vector;
}

Value value_lane_numbers(Dag *dag, const IrType *type) {
  Value *lanes = ARENA_ARRAY(dag->arena, Value, type->count);
  for (uint32_t i = 0; i < type->count; i++) lanes[i] = value_integer(dag, type->element, i);
  return value_from_lanes(dag, type, lanes);
}

/* A vector in memory with each lane at an address of its own. */
typedef struct Spread {
  const IrType *type;
  DagValue start, lane;
} Spread;

static Spread spread(Dag *dag, Value vector, DagValue index) {
  const IrType *element = vector.type->element;
  Spread memory = {.type = vector.type};
  if (element->bits != 8 * element->size) {
    memory.type = value_vector_type(dag, value_integer_type(dag, 8 * (uint32_t)element->size), vector.type->count);
    vector = value_resize(dag, value_as_integer(dag, vector), memory.type, DAG_ZERO_EXTEND);
  }
  memory.start = value_temporary(dag, memory.type);
  value_store(dag, memory.start, vector, 1, 0);

  /* An index out of range gives poison, but must not touch other memory. */
  index = dag_binary_constant(dag, is_power_of_two(vector.type->count) ? DAG_AND : DAG_UMIN, index,
                              (int64_t)vector.type->count - 1);
  memory.lane =
      dag_binary(dag, DAG_ADD, memory.start, dag_binary_constant(dag, DAG_MUL, index, (int64_t)element->size));
  return memory;
}

static DagValue as_index(Dag *dag, Value index) {
  return value_resize(dag, index, value_ir_type(dag, dag->target->pointer_type), DAG_ZERO_EXTEND).parts[0];
}

Value value_lane_at(Dag *dag, Value vector, Value index) {
  DagValue position = as_index(dag, index);
  int64_t lane;
  if (!dag_match_constant(dag, position, &lane))
    return value_load(dag, vector.type->element, spread(dag, vector, position).lane, 1, 0);
  return (uint64_t)lane < vector.type->count ? value_lane(dag, vector, (uint32_t)lane)
                                             : value_undef(dag, vector.type->element);
}

Value value_with_lane_at(Dag *dag, Value vector, Value element, Value index) {
  DagValue position = as_index(dag, index);
  int64_t lane;
  if (dag_match_constant(dag, position, &lane))
    return (uint64_t)lane < vector.type->count ? with_lane(dag, vector, element, (uint32_t)lane) : vector;
  Spread memory = spread(dag, vector, position);
  value_store(dag, memory.lane, element, 1, 0);
  Value changed = value_load(dag, memory.type, memory.start, 1, 0);
  if (memory.type == vector.type) return changed;
  const IrType *bits = value_with_element(dag, vector.type, value_integer_type(dag, element.type->bits));
  return value_bitcast(dag, value_resize(dag, changed, bits, DAG_ANY_EXTEND), vector.type);
}

void value_unroll(Dag *dag, const Operation *operation, Value results[2]) {
  const IrType *type = operation->operands[0].type;
  Value *lanes = ARENA_ARRAY(dag->arena, Value, 2 * type->count);
  for (uint32_t lane = 0; lane < type->count; lane++) {
    Operation scalar = *operation;
    Value made[2] = {0};
    for (unsigned i = 0; i < scalar.operand_count; i++) scalar.operands[i] = value_lane(dag, scalar.operands[i], lane);
    value_operate(dag, &scalar, made);
    lanes[lane] = made[0];
    lanes[type->count + lane] = made[1];
  }
  for (unsigned i = 0; i < dag_result_count(operation->op); i++, lanes += type->count)
    results[i] = value_from_lanes(dag, value_vector_type(dag, lanes->type, type->count), lanes);
}

/* ---- Widths of registers and lanes ---- */

Value value_in_short_parts(Dag *dag, Value packed) {
  MachineType type = part_type(dag, packed);
  if (!type_is_long(type)) return packed;
  Value halves = value_new(dag, packed.type, parts_for(packed.type, type_shortened(type)));
  for (uint32_t i = 0; i < halves.count; i++) halves.parts[i] = dag_vector_half(dag, packed.parts[i / 2], i % 2);
  return halves;
}

Value value_from_short_parts(Dag *dag, Value packed) {
  MachineType half = part_type(dag, packed), type = value_register_for(dag, type_lane(half), packed.type->count);
  if (type == half) return packed;
  Value whole = value_new(dag, packed.type, parts_for(packed.type, type));
  for (uint32_t i = 0; i < packed.count; i += 2) {
    DagValue high = i + 1 < packed.count ? packed.parts[i + 1] : dag_undef(dag, half);
    whole.parts[i / 2] = dag_join_vectors(dag, packed.parts[i], high);
  }
  return whole;
}

static Value widen_lanes(Dag *dag, Value packed, MachineType type, DagOp extension) {
  Value source = value_in_short_parts(dag, packed), result = value_new(dag, packed.type, parts_for(packed.type, type));
  DagNode node = {.op = extension == DAG_SIGN_EXTEND ? DAG_SIGN_EXTEND_HALF : DAG_ZERO_EXTEND_HALF, .type = type};
  for (uint32_t i = 0, per_source = type_is_long(type) ? 1 : 2; i < result.count; i++) {
    node.a = source.parts[i / per_source];
    node.detail = i % per_source;
    result.parts[i] = dag_make(dag, node);
  }
  return result;
}

static Value narrow_lanes(Dag *dag, Value packed, MachineType type, DagOp extension) {
  unsigned undoing = extension == DAG_ANY_EXTEND ? 0 : extension;
  Value result = value_new(dag, packed.type, parts_for(packed.type, type));
  for (uint32_t i = 0; i < result.count; i++) {
    DagValue low = packed.parts[(size_t)2 * i], high = packed.parts[MIN(2 * i + 1, packed.count - 1)];
    result.parts[i] = dag_make(dag, (DagNode){.op = DAG_NARROW, .type = type, .detail = undoing, .a = low, .b = high});
  }
  return result;
}

/* The result keeps its IR type, which is right only for a mask. */
Value value_with_lane_type(Dag *dag, Value packed, MachineType vector, DagOp extension) {
  for (MachineType lane = type_lane(part_type(dag, packed)); lane != type_lane(vector);) {
    bool widens = lane < type_lane(vector);
    lane = widens ? lane + 1 : lane - 1;
    MachineType type = value_register_for(dag, lane, packed.type->count);
    bool has_room_for_sign = !widens && lane != type_lane(vector) && extension == DAG_ZERO_EXTEND;
    packed = (widens ? widen_lanes : narrow_lanes)(dag, packed, type, has_room_for_sign ? DAG_SIGN_EXTEND : extension);
  }
  return packed;
}

Value value_in_shape(Dag *dag, Value value) {
  if (!value_is_packed(dag, value.type)) return value;
  return value_with_lane_type(dag, value, value_shape(dag, value.type).type, DAG_SIGN_EXTEND);
}

Value value_mask_bits(Dag *dag, Value mask, const IrType *type) {
  if (mask.count > 1) mask = value_in_shape(dag, mask);
  if (dag_action(dag, DAG_SIGN_BITS, part_type(dag, mask)) == DAG_EXPAND &&
      dag_action(dag, DAG_SIGN_BITS, TYPE_V16I8) != DAG_EXPAND)
    mask = value_with_lane_type(dag, mask, TYPE_V16I8, DAG_SIGN_EXTEND);
  Value *pieces = ARENA_ARRAY(dag->arena, Value, mask.count);
  const IrType *piece_type = value_integer_type(dag, MIN(type_lanes(part_type(dag, mask)), type->bits));
  for (uint32_t i = 0; i < mask.count; i++)
    pieces[i] = value_resize(dag, value_of_node(dag, dag_unary(dag, DAG_SIGN_BITS, TYPE_I32, mask.parts[i])),
                             piece_type, DAG_ANY_EXTEND);
  return mask.count == 1 ? pieces[0] : value_concatenate(dag, type, pieces, mask.count);
}

/* ---- Shuffles ---- */

/* Each source in turn is shuffled in with those before it. Clears `from`. */
DagValue dag_gather_lanes(Dag *dag, MachineType type, DagValue *from, const uint8_t *within, unsigned count) {
  unsigned per_part = type_lanes(type);
  DagValue result = dag_undef(dag, type);
  uint8_t mask[MOST_LANES];
  memset(mask, DAG_ANY_LANE, sizeof mask);
  bool is_pending = false; /* `mask` has yet to be applied to `result`. */
  for (unsigned first = 0; first < count; first++) {
    DagValue source = from[first];
    if (!source) continue;
    bool is_first = dag_op(dag, result) == DAG_UNDEF && !is_pending;
    for (unsigned i = first; i < count; i++) {
      if (from[i] != source) continue;
      mask[i] = within[i] + (is_first ? 0 : per_part);
      from[i] = 0;
    }
    result = is_first ? source : dag_shuffle(dag, result, source, mask);
    is_pending = is_first;
    for (unsigned i = 0; i < count && !is_first; i++)
      if (mask[i] != DAG_ANY_LANE) mask[i] = i;
  }
  return is_pending ? dag_shuffle(dag, result, result, mask) : result;
}

/* Where the lanes of a shuffle's operands are, in registers as long as its result's. */
typedef struct Sources {
  Value operands[2];
  uint32_t second_start; /* The second one's first lane, in its first register. */
} Sources;

static Sources prepare_sources(Dag *dag, Value a, Value b, MachineType type, bool reads_second) {
  if (!type_is_long(type)) {
    a = value_in_short_parts(dag, a);
    return (Sources){{a, value_in_short_parts(dag, b)}, 0};
  }
  if (part_type(dag, a) == type) return (Sources){{a, b}, 0};
  DagValue high = reads_second ? b.parts[0] : dag_undef(dag, part_type(dag, a));
  Value both = value_single(dag, a.type, dag_join_vectors(dag, a.parts[0], high));
  return (Sources){{both, both}, type_lanes(type) / 2};
}

static unsigned count_sources(const DagValue *from, unsigned count) {
  unsigned sources = 0;
  for (unsigned i = 0, first; i < count; i++) {
    for (first = 0; from[first] != from[i];) first++;
    sources += from[i] && first == i;
  }
  return sources;
}

/* Small lanes do not cross the middle of a long register cheaply. So the halves that the result's low half draws on are
 * paired with those that its high half does, and each pair becomes a source in which no lane has to. */
static void pair_halves(Dag *dag, MachineType type, DagValue *from, uint8_t *within, unsigned count) {
  unsigned half = type_lanes(type) / 2;
  uint64_t wanted[MOST_LANES]; /* Twice the register, plus which half of it. */
  for (unsigned i = 0; i < count; i++) wanted[i] = from[i] ? 2 * (uint64_t)from[i] + within[i] / half : UINT64_MAX;
  for (;;) {
    uint64_t next[2] = {UINT64_MAX, UINT64_MAX}, least = UINT64_MAX;
    for (unsigned i = 0; i < count; i++) {
      next[i / half] = MIN(next[i / half], wanted[i]);
      least = MIN(least, wanted[i]);
    }
    if (least == UINT64_MAX) return;
    uint64_t low = next[0] == UINT64_MAX ? least & ~1ULL : next[0], high = next[1] == UINT64_MAX ? least | 1 : next[1];
    uint8_t mask[MOST_LANES];
    for (unsigned i = 0; i < half; i++) {
      mask[i] = low % 2 * half + i;
      mask[half + i] = (2 + high % 2) * half + i;
    }
    DagValue pair = dag_shuffle(dag, (DagValue)(low / 2), (DagValue)(high / 2), mask);
    for (unsigned i = 0; i < count; i++) {
      if (wanted[i] == UINT64_MAX || wanted[i] != next[i / half]) continue;
      wanted[i] = UINT64_MAX;
      from[i] = pair;
      within[i] = i / half * half + within[i] % half;
    }
  }
}

/* If no two sources are wanted for the same lane, as with every third, they are blended first and ordered once. */
static void blend_sources(Dag *dag, MachineType type, DagValue *from, const uint8_t *within, unsigned count) {
  DagValue owners[MOST_LANES] = {0};
  uint8_t unmoved[MOST_LANES];
  for (unsigned i = 0; i < count; i++) {
    if (!from[i]) continue;
    if (owners[within[i]] && owners[within[i]] != from[i]) return;
    owners[within[i]] = from[i];
  }
  for (unsigned i = 0; i < MOST_LANES; i++) unmoved[i] = i;
  DagValue blend = dag_gather_lanes(dag, type, owners, unmoved, type_lanes(type));
  for (unsigned i = 0; i < count; i++)
    if (from[i]) from[i] = blend;
}

static DagValue shuffle_part(Dag *dag, const Sources *sources, const int32_t *lanes, unsigned count) {
  MachineType type = part_type(dag, sources->operands[0]);
  uint32_t source_lanes = (uint32_t)sources->operands[0].type->count;
  DagValue from[MOST_LANES];
  uint8_t within[MOST_LANES];
  for (unsigned i = 0; i < count; i++) {
    bool is_second = (uint32_t)lanes[i] >= source_lanes;
    uint32_t lane = (uint32_t)lanes[i] % source_lanes + (is_second ? sources->second_start : 0);
    from[i] = lanes[i] < 0 ? 0 : sources->operands[is_second].parts[lane / type_lanes(type)];
    within[i] = lane % type_lanes(type);
  }
  if (type_size(type_lane(type)) <= 2 && count_sources(from, count) > 2) {
    if (type_is_long(type)) pair_halves(dag, type, from, within, count);
    blend_sources(dag, type, from, within, count);
  }
  return dag_gather_lanes(dag, type, from, within, count);
}

Value value_shuffle(Dag *dag, const IrType *type, Value a, Value b, const int32_t *lanes) {
  uint32_t count = (uint32_t)type->count, source_lanes = (uint32_t)a.type->count;
  if (!value_is_packed(dag, type) || !value_is_packed(dag, a.type)) {
    Value *elements = ARENA_ARRAY(dag->arena, Value, count);
    for (uint32_t i = 0; i < count; i++)
      elements[i] = lanes[i] < 0
                        ? value_undef(dag, type->element)
                        : value_lane(dag, (uint32_t)lanes[i] < source_lanes ? a : b, (uint32_t)lanes[i] % source_lanes);
    return value_from_lanes(dag, type, elements);
  }
  MachineType machine = value_register_for(dag, type_lane(part_type(dag, a)), count);
  bool reads_second = false;
  for (uint32_t i = 0; i < count; i++) reads_second |= lanes[i] >= (int32_t)source_lanes;
  b = reads_second ? value_with_lane_type(dag, b, machine, DAG_SIGN_EXTEND) : a;
  Sources sources = prepare_sources(dag, a, b, machine, reads_second);
  Value result = value_new(dag, type, parts_for(type, machine));
  for (uint32_t i = 0, per_part = type_lanes(machine); i < result.count; i++)
    result.parts[i] = shuffle_part(dag, &sources, lanes + (size_t)i * per_part, MIN(per_part, count - i * per_part));
  return result;
}

/* Extends the lanes that a shuffle would take. If they are one field of each of some wider lanes, as the red of pixels
 * is, shifts do both at once. Otherwise the result has no parts. */
Value value_extend_field(Dag *dag, const IrType *type, Value vector, const int32_t *lanes, DagOp extension) {
  uint32_t stride = (uint32_t)(vector.type->count / type->count), bits = vector.type->element->bits;
  bool is_field = stride > 1 && is_power_of_two(stride) && vector.type->count == stride * type->count && bits >= 8 &&
                  stride * bits <= dag_word_bits(dag) && (uint32_t)lanes[0] < stride;
  for (uint32_t i = 0; is_field && i < type->count; i++) is_field = lanes[i] == (int32_t)(i * stride) + lanes[0];
  if (!is_field || !value_is_packed(dag, vector.type) || !value_is_packed(dag, type)) return (Value){0};

  Value wide = value_bitcast(dag, vector, value_with_element(dag, type, value_integer_type(dag, stride * bits)));
  uint32_t below = (uint32_t)lanes[0] * bits, others = (stride - 1) * bits;
  if (extension == DAG_SIGN_EXTEND) {
    wide = value_binary_constant(dag, DAG_ASHR, value_binary_constant(dag, DAG_SHL, wide, others - below), others);
  } else {
    wide = value_binary_constant(dag, DAG_LSHR, wide, below);
    if (below < others) wide = value_binary_constant(dag, DAG_AND, wide, (int64_t)low_bits(bits));
  }
  return value_resize_exactly(dag, wide, type, extension);
}

/* ---- Reductions ---- */

static Value slice(Dag *dag, Value vector, uint32_t first, uint32_t count) {
  int32_t *lanes = ARENA_ARRAY(dag->arena, int32_t, count);
  for (uint32_t i = 0; i < count; i++) lanes[i] = (int32_t)(first + i);
  return value_shuffle(dag, value_vector_type(dag, vector.type->element, count), vector, vector, lanes);
}

Value value_reduce(Dag *dag, DagOp op, Value vector) {
  if (ir_is_truth(vector.type->element) && value_is_packed(dag, vector.type) && (op == DAG_AND || op == DAG_OR)) {
    Value bits = value_bitcast(dag, vector, value_integer_type(dag, vector.type->bits));
    return op == DAG_AND ? value_compare_constant(dag, IR_EQ, bits, -1) : value_compare_constant(dag, IR_NE, bits, 0);
  }
  while (value_is_packed(dag, vector.type) && vector.type->count % 2 == 0 && vector.type->count > 2) {
    MachineType type = part_type(dag, vector);
    if (vector.type->count == type_lanes(type) && (op == DAG_ADD || dag_op_has(op, DAG_OP_EXTREME)) &&
        !ir_is_truth(vector.type->element) && dag_action(dag, DAG_REDUCE, type) == DAG_LEGAL) {
      DagNode node = {.op = DAG_REDUCE, .type = type_lane(type), .detail = op, .a = vector.parts[0]};
      return value_single(dag, vector.type->element, dag_append(dag, node, NULL, 0));
    }
    uint32_t half = (uint32_t)vector.type->count / 2;
    Value low = slice(dag, vector, 0, half);
    vector = value_binary(dag, op, low, slice(dag, vector, half, half));
  }
  Value result = value_lane(dag, vector, 0);
  for (uint32_t i = 1; i < vector.type->count; i++) result = value_binary(dag, op, result, value_lane(dag, vector, i));
  return result;
}
