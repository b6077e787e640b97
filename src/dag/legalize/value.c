/* The shapes of types, and values made from constants and members. */
#include "dag/legalize/legalize.h"
#include "ir/print/print.h"

/* ---- Types ---- */

const IrType *value_integer_type(Dag *dag, uint32_t bits) {
  DagLegalizer *legalizer = dag->legalizer;
  MachineType machine = type_integer_of(bits);
  const IrType *uncached = NULL;
  const IrType **type = bits == 1                    ? &legalizer->truth_type
                        : bits == type_bits(machine) ? &legalizer->ir_types[machine]
                                                     : &uncached;
  if (!*type) *type = ir_integer_type(dag->source->module, dag->arena->trap, bits);
  return *type;
}

const IrType *value_vector_type(Dag *dag, const IrType *element, uint64_t count) {
  return ir_vector_type(dag->source->module, dag->arena->trap, element, count);
}

const IrType *value_with_element(Dag *dag, const IrType *type, const IrType *element) {
  return type->kind == IR_TYPE_VECTOR ? value_vector_type(dag, element, type->count) : element;
}

const IrType *value_ir_type(Dag *dag, MachineType type) {
  static const uint8_t floats[] = {[TYPE_F32] = IR_TYPE_FLOAT,
                                   [TYPE_F64] = IR_TYPE_DOUBLE,
                                   [TYPE_F80] = IR_TYPE_X86_FP80,
                                   [TYPE_F128] = IR_TYPE_FP128};
  if (type_is_integer(type)) return value_integer_type(dag, type_bits(type));
  if (type_is_float(type)) return ir_simple_type(dag->source->module, floats[type]);
  const IrType **vector = &dag->legalizer->ir_types[type];
  if (!*vector) *vector = value_vector_type(dag, value_ir_type(dag, type_lane(type)), type_lanes(type));
  return *vector;
}

MachineType value_register_for(const Dag *dag, MachineType lane, uint64_t count) {
  bool is_long = count * type_size(lane) > SHORT_VECTOR_BYTES && dag_has_type(dag, type_long_of(lane));
  return is_long ? type_long_of(lane) : type_vector_of(lane);
}

/* The type of a packed vector's parts, or VOID. */
static MachineType packed_type(const Dag *dag, const IrType *type) {
  if (type->kind != IR_TYPE_VECTOR || type->count < 2) return TYPE_VOID;
  MachineType lane = value_exact_type(dag, type->element);
  if (ir_is_truth(type->element))
    lane = type->count > 8   ? TYPE_I8
           : type->count > 4 ? TYPE_I16
           : type->count > 2 ? TYPE_I32
                             : dag->target->pointer_type;
  if (lane == TYPE_VOID || type_bits(lane) > dag_word_bits(dag)) return TYPE_VOID;
  return dag_has_type(dag, type_vector_of(lane)) ? value_register_for(dag, lane, type->count) : TYPE_VOID;
}

bool value_is_packed(const Dag *dag, const IrType *type) { return packed_type(dag, type) != TYPE_VOID; }

Shape value_shape(Dag *dag, const IrType *type) {
  MachineType exact = value_exact_type(dag, type);
  if (LIKELY(exact != TYPE_VOID)) return (Shape){exact, 1};
  if (!type->is_sized) return (Shape){TYPE_VOID, 0};
  if (type->kind == IR_TYPE_X86_FP80) dag_reject(dag, "this target has no x86_fp80");
  if (type->kind == IR_TYPE_VECTOR) {
    MachineType packed = packed_type(dag, type);
    if (packed != TYPE_VOID) return (Shape){packed, (uint32_t)(type->count - 1) / type_lanes(packed) + 1};
    Shape element = value_shape(dag, type->element);
    return (Shape){element.type, element.count * (uint32_t)type->count};
  }
  unsigned word = dag_word_bits(dag);
  return (Shape){type_integer_of(MIN(type->bits, word)), (type->bits + word - 1) / word};
}

enum { PART_LIMIT = 1 << 18 };

uint32_t value_part_count(Dag *dag, const IrType *type) {
  if (!ir_is_aggregate(type)) return value_shape(dag, type).count;
  uint64_t count = 0;
  if (type->size && type->kind == IR_TYPE_ARRAY) count = type->count * value_part_count(dag, type->element);
  if (type->size && type->kind == IR_TYPE_STRUCT)
    for (uint64_t i = 0; i < type->count; i++) count += value_part_count(dag, type->members[i]);
  if (count > PART_LIMIT) dag_reject(dag, "a value of type %s is too large", ir_type_name(dag->arena, type));
  return (uint32_t)count;
}

static void add_members(Dag *dag, MemberVec *members, const IrType *type, uint64_t offset) {
  if (!type->is_sized || !type->size) return;
  if (!ir_is_aggregate(type)) {
    VEC_PUSH(dag->arena, members, (Member){type, offset});
    return;
  }
  for (uint64_t i = 0; i < type->count; i++)
    add_members(dag, members, ir_member_type(type, i), offset + ir_member_offset(type, i));
}

MemberVec value_members(Dag *dag, const IrType *type) {
  MemberVec members = {0};
  VEC_START(dag->arena, &members, MIN(type->part_count, 8));
  add_members(dag, &members, type, 0);
  return members;
}

/* ---- Constants ---- */

Value value_new(Dag *dag, const IrType *type, uint32_t count) {
  return (Value){type, ARENA_ARRAY(dag->arena, DagValue, count), count};
}

Value value_single(Dag *dag, const IrType *type, DagValue part) {
  Value value = value_new(dag, type, 1);
  value.parts[0] = part;
  return value;
}

Value value_of_node(Dag *dag, DagValue node) {
  return value_single(dag, value_ir_type(dag, dag_type(dag, node)), node);
}

/* A value whose parts are all zero or, where that does no harm, undefined. */
static Value blank(Dag *dag, const IrType *type, bool is_zero) {
  Value value = value_new(dag, type, value_part_count(dag, type));
  DagValue *part = value.parts;
  MemberVec members = value_members(dag, type);
  VEC_FOR_EACH (member, &members) {
    Shape shape = value_shape(dag, member->type);
    bool is_free = !is_zero && !member->type->has_references && !ir_is_truth(ir_scalar_type(member->type));
    DagValue filler = is_free ? dag_undef(dag, shape.type) : dag_constant(dag, shape.type, 0);
    for (uint32_t i = 0; i < shape.count; i++) *part++ = filler;
  }
  return value;
}

Value value_undef(Dag *dag, const IrType *type) { return blank(dag, type, false); }

/* `words` has the bits of a scalar, low first. */
static Value from_words(Dag *dag, const IrType *type, const uint64_t *words) {
  Shape shape = value_shape(dag, type);
  if (type_size(shape.type) > 8)
    return value_single(dag, type, dag_wide_constant(dag, shape.type, (const uint8_t *)words));
  Value value = value_new(dag, type, shape.count);
  for (uint32_t i = 0, bit = 0; i < shape.count; i++, bit += type_bits(shape.type)) {
    uint64_t word = words[bit / 64] >> bit % 64 & low_bits(type->bits - bit);
    value.parts[i] = dag_constant(dag, shape.type, (int64_t)word);
  }
  return value;
}

static Value repeat_words(Dag *dag, const IrType *type, const uint64_t *words) {
  Value scalar = from_words(dag, ir_scalar_type(type), words);
  return type->kind == IR_TYPE_VECTOR ? value_splat(dag, type, scalar) : scalar;
}

Value value_integer(Dag *dag, const IrType *type, int64_t integer) {
  uint32_t count = ir_scalar_type(type)->bits / 64 + 1;
  uint64_t *words = ARENA_ARRAY(dag->arena, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) words[i] = (uint64_t)(i ? integer >> 63 : integer);
  return repeat_words(dag, type, words);
}

Value value_bit_range(Dag *dag, const IrType *type, uint32_t low, uint32_t end) {
  uint32_t count = ir_scalar_type(type)->bits / 64 + 1;
  uint64_t *words = ARENA_ARRAY(dag->arena, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) words[i] = low_bits(end - MIN(end, 64 * i)) & ~low_bits(low - MIN(low, 64 * i));
  return repeat_words(dag, type, words);
}

static DagValue address_of(Dag *dag, const IrGlobal *global, int64_t offset) {
  if (LIKELY(global->tls_model == IR_TLS_NONE)) return dag_global(dag, global, offset);
  if (dag->options->emulates_tls) {
    DagValue symbol = dag_global(dag, global, 0), address;
    dag_call_library(dag, "belay_thread_address", &symbol, 1, &dag->target->pointer_type, &address, 1);
    return dag_offset(dag, address, offset);
  }
  bool is_library = dag->options->position_independent && !dag->source->module->is_pie;
  IrTlsModel model = dag_is_local(global) ? (is_library ? IR_TLS_LOCAL_DYNAMIC : IR_TLS_LOCAL_EXEC)
                                          : (is_library ? IR_TLS_GENERAL_DYNAMIC : IR_TLS_INITIAL_EXEC);
  DagNode node = {.op = DAG_THREAD_LOCAL, .type = dag->target->pointer_type, .a = dag_global_index(dag, global)};
  node.detail = dag->target->has_tls_models ? MAX(model, global->tls_model) : IR_TLS_GENERAL_DYNAMIC;
  return dag_offset(dag, dag_make(dag, node), offset);
}

static Value from_members(Dag *dag, const IrConstant *constant) {
  const IrType *type = constant->type;
  if (type->kind == IR_TYPE_VECTOR) {
    Value *lanes = ARENA_ARRAY(dag->arena, Value, type->count);
    for (uint32_t i = 0; i < type->count; i++)
      lanes[i] = value_of_constant(dag, ir_constant_member(dag->arena, constant, i));
    return value_from_lanes(dag, type, lanes);
  }
  Value value = value_new(dag, type, value_part_count(dag, type));
  for (uint32_t i = 0, filled = 0; filled < value.count; i++) {
    Value member = value_of_constant(dag, ir_constant_member(dag->arena, constant, i));
    memcpy(value.parts + filled, member.parts, member.count * sizeof(DagValue));
    filled += member.count;
  }
  return value;
}

Value value_of_constant(Dag *dag, const IrConstant *constant) {
  const IrType *type = constant->type;
  switch (constant->kind) {
  case IR_CONSTANT_BITS: return from_words(dag, type, type->bits > 64 ? constant->words : &constant->word);
  case IR_CONSTANT_ZERO:
  case IR_CONSTANT_UNDEF: return blank(dag, type, constant->kind == IR_CONSTANT_ZERO);
  case IR_CONSTANT_DATA:
  case IR_CONSTANT_AGGREGATE: return from_members(dag, constant);
  case IR_CONSTANT_ADDRESS: return value_single(dag, type, address_of(dag, constant->global, constant->offset));
  case IR_CONSTANT_BLOCK_ADDRESS: {
    DagNode leaf = {.op = DAG_BLOCK_ADDRESS, .type = dag->target->pointer_type, .b = (uint32_t)constant->offset};
    leaf.a = dag_global_index(dag, constant->global);
    return value_single(dag, type, dag_leaf(dag, leaf));
  }
  case IR_CONSTANT_EXPRESSION: break;
  }
  Value left = value_of_constant(dag, constant->operands[0]);
  if (ir_is_cast(constant->op)) return value_cast(dag, constant->op, left, type);
  Value right = value_of_constant(dag, constant->operands[1]);
  if (constant->op != IR_GEP) return value_arithmetic(dag, constant->op, left, right);
  return value_binary(dag, DAG_ADD, left, value_resize(dag, right, type, DAG_SIGN_EXTEND));
}

/* ---- Aggregates ---- */

Value value_member(Dag *dag, Value aggregate, const IrPath *path) {
  for (uint32_t level = 0; level < path->count; level++) {
    const IrType *type = aggregate.type;
    uint32_t index = path->indices[level];
    if (type->kind == IR_TYPE_ARRAY) aggregate.parts += (size_t)index * value_part_count(dag, type->element);
    if (type->kind == IR_TYPE_STRUCT)
      for (uint32_t i = 0; i < index; i++) aggregate.parts += value_part_count(dag, type->members[i]);
    aggregate.type = ir_member_type(type, index);
  }
  aggregate.count = value_part_count(dag, aggregate.type);
  return aggregate;
}

Value value_with_member(Dag *dag, Value aggregate, Value member, const IrPath *path) {
  member = value_in_shape(dag, member);

  memcpy(value_member(dag, aggregate, path).parts, member.parts, member.count * sizeof(DagValue));
  return aggregate;
}

Value value_pair(Dag *dag, const IrType *type, Value first, Value second) {
  first = value_in_shape(dag, first);
  second = value_in_shape(dag, second);
  Value pair = value_new(dag, type, first.count + second.count);
  memcpy(pair.parts, first.parts, first.count * sizeof(DagValue));
  memcpy(pair.parts + first.count, second.parts, second.count * sizeof(DagValue));
  return pair;
}

/* ---- Phis ---- */

Value value_phi(Dag *dag, Value like) {
  Value phi = value_new(dag, like.type, like.count);
  for (uint32_t i = 0; i < phi.count; i++) phi.parts[i] = dag_phi(dag, dag_type(dag, like.parts[i]));
  return phi;
}

void value_fill_phi(Dag *dag, Value phi, Value first, Value second) {
  for (uint32_t i = 0; i < phi.count; i++)
    dag_fill_phi(dag, phi.parts[i], (DagValue[]){first.parts[i], second.parts[i]}, 2);
}

Value value_phi_after_if(Dag *dag, Value if_skipped, Value if_run) {
  Value phi = value_phi(dag, if_run);
  value_fill_phi(dag, phi, if_skipped, if_run);
  return phi;
}
