#include "dag/build/interleave.h"

#include "dag/build/builder.h"

enum { SEARCHED_INSTRUCTIONS = 64, HALF_BYTES = SHORT_VECTOR_BYTES / 2 };

/* Whether the target does it for vectors of `lanes` elements: half a register, or whole ones. */
static bool is_legal(Dag *dag, DagOp op, const IrType *element, uint64_t lanes) {
  MachineType lane = value_exact_type(dag, element);
  uint64_t bytes = lanes * element->size;
  return type_fits_word(lane) && element->kind != IR_TYPE_POINTER && lanes > 1 &&
         (bytes == HALF_BYTES || bytes % SHORT_VECTOR_BYTES == 0) &&
         dag_action(dag, op, type_vector_of(lane)) == DAG_LEGAL;
}

static bool is_half(const IrType *vector) { return vector->count * vector->element->size == HALF_BYTES; }

static DagValue address_of_part(Dag *dag, DagValue address, uint32_t part, unsigned count) {
  return dag_offset(dag, address, (int64_t)part * count * SHORT_VECTOR_BYTES);
}

static DagValue address_of_lane(Dag *dag, DagValue address, const IrType *vector, uint64_t position) {
  return dag_offset(dag, address, (int64_t)(position * vector->element->size));
}

void value_load_interleaved(Dag *dag, const IrType *type, DagValue address, Value vectors[], unsigned count) {
  if (!is_legal(dag, DAG_LOAD_INTERLEAVED, type->element, type->count)) {
    Value *lanes = ARENA_ARRAY(dag->arena, Value, type->count);
    for (unsigned field = 0; field < count; field++) {
      for (uint64_t i = 0; i < type->count; i++)
        lanes[i] = value_load(dag, type->element, address_of_lane(dag, address, type, i * count + field), 1, 0);
      vectors[field] = value_from_lanes(dag, type, lanes);
    }
    return;
  }
  Shape shape = value_shape(dag, type);
  const MachineType others[] = {shape.type, shape.type, shape.type};
  for (unsigned field = 0; field < count; field++) vectors[field] = value_new(dag, type, shape.count);
  for (uint32_t part = 0; part < shape.count; part++) {
    DagNode load = {.op = DAG_LOAD_INTERLEAVED, .type = shape.type, .detail = is_half(type), .flags = DAG_PINNED};
    load.a = address_of_part(dag, address, part, count);
    load.b = count;
    DagValue first = dag_append(dag, load, others, count - 1);
    for (unsigned field = 0; field < count; field++) vectors[field].parts[part] = first + field;
  }
}

void value_store_interleaved(Dag *dag, DagValue address, const Value vectors[], unsigned count) {
  const IrType *type = vectors->type;
  if (!is_legal(dag, DAG_STORE_INTERLEAVED, type->element, type->count)) {
    for (uint32_t i = 0; i < type->count * count; i++)
      value_store(dag, address_of_lane(dag, address, type, i), value_lane(dag, vectors[i % count], i / count), 1, 0);
    return;
  }
  for (uint32_t part = 0; part < vectors->count; part++) {
    DagValue operands[1 + MOST_INTERLEAVED] = {address_of_part(dag, address, part, count)};
    for (unsigned field = 0; field < count; field++) operands[1 + field] = vectors[field].parts[part];
    DagNode store = {.op = DAG_STORE_INTERLEAVED, .detail = is_half(type), .flags = DAG_PINNED | DAG_LISTED};
    store.a = dag_list(dag, operands, 1 + count);
    store.b = 1 + count;
    dag_append(dag, store, NULL, 0);
  }
}

/* If every `stride`th entry of a mask, where it matters, is `step` more than the one before: what the first is.
 * Otherwise, a negative number. */
static int64_t match_progression(const int32_t *mask, uint64_t count, unsigned stride, unsigned step) {
  int64_t start = 0;
  bool is_known = false;
  for (uint64_t i = 0; i < count; i++) {
    if (mask[i * stride] < 0) continue;
    int64_t implied = mask[i * stride] - (int64_t)(i * step);
    if (is_known && implied != start) return -1;
    start = implied;
    is_known = true;
  }
  return start;
}

static bool may_interleave(const Dag *dag, const IrInst *access, const IrType *type) {
  return type->kind == IR_TYPE_VECTOR && !(access->flags & IR_VOLATILE) && dag->optimizes &&
         dag_action(dag, DAG_LOAD_INTERLEAVED, TYPE_V16I8) == DAG_LEGAL;
}

bool dag_build_interleaved_load(Dag *dag, IrValue name, DagValue address) {
  const IrInst *load = ir_inst(dag->source, name), *inst = load;
  uint32_t uses = dag->builder->use_counts[name], found = 0;
  if (!may_interleave(dag, load, load->type) || !uses || uses > MOST_INTERLEAVED) return false;
  IrValue shuffles[MOST_INTERLEAVED];
  int64_t fields[MOST_INTERLEAVED];
  const IrType *type = NULL;
  uint64_t count = 0;
  for (unsigned steps = 0; found < uses; steps++) {
    IrValue next = inst->next;
    if (!next || steps == SEARCHED_INSTRUCTIONS) return false;
    inst = ir_inst(dag->source, next);
    if (inst->op != IR_SHUFFLEVECTOR || inst->operands[0] != name || !dag->builder->use_counts[next]) continue;
    if (type && inst->type != type) return false;
    type = inst->type;
    count = load->type->count / type->count;
    if (count < 2 || count > MOST_INTERLEAVED || load->type->count % type->count) return false;
    fields[found] = match_progression(inst->lanes, type->count, 1, (unsigned)count);
    if ((uint64_t)fields[found] >= count) return false;
    shuffles[found++] = next;
  }
  if (!is_legal(dag, DAG_LOAD_INTERLEAVED, type->element, type->count)) return false;
  Value vectors[MOST_INTERLEAVED];
  value_load_interleaved(dag, type, address, vectors, (unsigned)count);
  for (uint32_t i = 0; i < found; i++) dag_define(dag, shuffles[i], vectors[fields[i]]);
  return true;
}

/* A run of lanes of a shuffle's operands, taken from before the shuffles that only put it there. */
static Value take_run(Dag *dag, const IrInst *shuffle, int64_t start, const IrType *type) {
  for (unsigned depth = 0; depth < MOST_INTERLEAVED; depth++) {
    int64_t length = (int64_t)ir_type_of(dag->source, shuffle->operands[0])->count;
    const IrInst *inner = ir_inst(dag->source, shuffle->operands[start >= length]);
    if (inner->op != IR_SHUFFLEVECTOR || start % length + (int64_t)type->count > length) break;
    int64_t inner_start = match_progression(inner->lanes + start % length, type->count, 1, 1);
    if (inner_start < 0 ||
        (uint64_t)inner_start + type->count > 2 * ir_type_of(dag->source, inner->operands[0])->count ||
        ir_type_of(dag->source, inner->operands[0])->count > (uint64_t)length)
      break;
    shuffle = inner;
    start = inner_start;
  }
  int32_t *lanes = ARENA_ARRAY(dag->arena, int32_t, type->count);
  for (uint32_t i = 0; i < type->count; i++) lanes[i] = (int32_t)(start + i);
  Value first = dag_value(dag, shuffle->operands[0]);
  return value_shuffle(dag, type, first, dag_value(dag, shuffle->operands[1]), lanes);
}

static bool match_runs(const Dag *dag, const IrInst *shuffle, unsigned count, int64_t starts[]) {
  uint64_t lanes = shuffle->type->count / count, available = 2 * ir_type_of(dag->source, shuffle->operands[0])->count;
  for (unsigned field = 0; field < count; field++) {
    starts[field] = match_progression(shuffle->lanes + field, lanes, count, 1);
    if (starts[field] < 0 || (uint64_t)starts[field] + lanes > available) return false;
  }
  return true;
}

bool dag_build_interleaved_store(Dag *dag, const IrInst *store, DagValue address) {
  const IrInst *shuffle = ir_inst(dag->source, store->operands[1]);
  const IrType *whole = shuffle->type;
  if (shuffle->op != IR_SHUFFLEVECTOR || !may_interleave(dag, store, whole)) return false;
  /* A load that was taken apart has no value. Only its shuffles have. */
  if (dag_op(dag, dag_value(dag, shuffle->operands[0]).parts[0]) == DAG_UNDEF) return false;
  for (unsigned count = 2; count <= MOST_INTERLEAVED; count++) {
    int64_t starts[MOST_INTERLEAVED];
    if (whole->count % count || !is_legal(dag, DAG_STORE_INTERLEAVED, whole->element, whole->count / count) ||
        !match_runs(dag, shuffle, count, starts))
      continue;
    const IrType *type = value_vector_type(dag, whole->element, whole->count / count);
    Value vectors[MOST_INTERLEAVED];
    for (unsigned field = 0; field < count; field++) vectors[field] = take_run(dag, shuffle, starts[field], type);
    value_store_interleaved(dag, address, vectors, count);
    return true;
  }
  return false;
}

/* The vector that a lane of a shuffle was in before any shuffle of that block, and its number there; or 0. */
static IrValue trace_lane(const Dag *dag, const IrInst *shuffle, int32_t *lane) {
  for (unsigned depth = 0;; depth++) {
    int32_t length = (int32_t)ir_type_of(dag->source, shuffle->operands[0])->count, picked = shuffle->lanes[*lane];
    *lane = picked < 0 ? -1 : picked % length;
    if (picked < 0) return 0;
    IrValue source = shuffle->operands[picked >= length];
    const IrInst *inner = ir_inst(dag->source, source);
    if (inner->op != IR_SHUFFLEVECTOR || inner->block != shuffle->block || depth == MOST_INTERLEAVED) return source;
    shuffle = inner;
  }
}

/* For lanes that come from one vector, but for those that are one constant. Otherwise the result has no parts. */
static Value shuffle_directly(Dag *dag, const IrInst *shuffle) {
  int32_t *lanes = ARENA_ARRAY(dag->arena, int32_t, shuffle->type->count);
  IrValue only = 0;
  Value filler = {0};
  for (uint32_t i = 0; i < shuffle->type->count; i++) {
    lanes[i] = (int32_t)i;
    IrValue source = trace_lane(dag, shuffle, &lanes[i]);
    if (!source) continue;
    if (!ir_as_constant(dag->source, source)) {
      if (only && source != only) return (Value){0};
      only = source;
      continue;
    }
    Value constant = value_lane(dag, dag_value(dag, source), (uint32_t)lanes[i]);
    if (!only || (filler.parts && filler.parts[0] != constant.parts[0])) return (Value){0};
    filler = constant;
    lanes[i] = (int32_t)ir_type_of(dag->source, only)->count;
  }
  if (!only) return (Value){0};
  Value vector = dag_value(dag, only);
  if (is_power_of_two(vector.type->count) && is_power_of_two(shuffle->type->count)) return (Value){0};
  return value_shuffle(dag, shuffle->type, vector, filler.parts ? value_splat(dag, vector.type, filler) : vector,
                       lanes);
}

Value dag_build_shuffle(Dag *dag, const IrInst *shuffle) {
  const IrType *element = shuffle->type->element;
  bool may_skip = dag->optimizes && ir_inst(dag->source, shuffle->operands[0])->op == IR_SHUFFLEVECTOR &&
                  element->kind == IR_TYPE_INTEGER && (element->bits == 8 || element->bits == 16) &&
                  !may_interleave(dag, shuffle, shuffle->type);
  Value direct = may_skip ? shuffle_directly(dag, shuffle) : (Value){0};
  if (direct.parts) return direct;
  Value first = dag_value(dag, shuffle->operands[0]);
  return value_shuffle(dag, shuffle->type, first, dag_value(dag, shuffle->operands[1]), shuffle->lanes);
}
