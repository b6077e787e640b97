/* Loads and stores of any type, and the copying and filling of memory. No access touches a byte outside its type. */
#include "dag/legalize/legalize.h"

/* How many accesses of the widest kind a copy or a fill may take before it calls the library. */
enum { INLINE_CHUNKS = 8, OVERLAPPING_CHUNKS = 4 };

typedef struct Access {
  DagValue address;
  uint64_t alignment;
  unsigned flags;
} Access;

static unsigned flags_at(const Access *access, uint64_t offset, MachineType type) {
  return (access->flags & DAG_VOLATILE) | ((access->alignment | offset) % type_size(type) ? 0 : DAG_ALIGNED);
}

static DagValue load_at(Dag *dag, const Access *access, uint64_t offset, MachineType type) {
  return dag_load(dag, type, dag_offset(dag, access->address, (int64_t)offset), flags_at(access, offset, type));
}

static void store_at(Dag *dag, const Access *access, uint64_t offset, DagValue value) {
  dag_store(dag, dag_offset(dag, access->address, (int64_t)offset), value,
            flags_at(access, offset, dag_type(dag, value)));
}

/* The widest piece of a part that `size` bytes can hold. */
static MachineType piece_type(const Dag *dag, MachineType part, uint64_t size) {
  if (size >= type_size(part) || type_is_float(part)) return part;
  if (type_is_vector(part) && size >= 8) return dag_has_type(dag, TYPE_V2F64) ? TYPE_F64 : TYPE_I32;
  return type_integer_of(8u << highest_bit(size));
}

/* A part of which only `size` bytes may be there. */
static DagValue load_part(Dag *dag, const Access *access, uint64_t offset, MachineType type, uint64_t size) {
  if (piece_type(dag, type, size) == type) return load_at(dag, access, offset, type);
  if (type_is_long(type)) {
    MachineType half = type_shortened(type);
    DagValue low = load_part(dag, access, offset, half, size);
    if (size <= SHORT_VECTOR_BYTES) return dag_bitcast(dag, type, low);
    return dag_join_vectors(dag, low,
                            load_part(dag, access, offset + SHORT_VECTOR_BYTES, half, size - SHORT_VECTOR_BYTES));
  }
  DagValue part = type_is_vector(type) ? dag_undef(dag, type) : dag_constant(dag, type, 0);
  for (unsigned done = 0; done < size;) {
    MachineType kind = piece_type(dag, type, size - done);
    DagValue piece = load_at(dag, access, offset + done, kind);
    if (type_is_vector(type)) {
      part = dag_insert_lane(dag, dag_bitcast(dag, type_vector_of(kind), part), piece, done / type_size(kind));
    } else {
      piece = dag_binary_constant(dag, DAG_SHL, dag_resize(dag, piece, type, DAG_ZERO_EXTEND), 8 * (int64_t)done);
      part = dag_binary(dag, DAG_OR, part, piece);
    }
    done += type_size(kind);
  }
  return dag_bitcast(dag, type, part);
}

static void store_part(Dag *dag, const Access *access, uint64_t offset, DagValue part, uint64_t size) {
  MachineType type = dag_type(dag, part);
  if (type_is_long(type) && size < LONG_VECTOR_BYTES) {
    for (uint64_t done = 0; done < size; done += SHORT_VECTOR_BYTES)
      store_part(dag, access, offset + done, dag_vector_half(dag, part, done != 0), size - done);
    return;
  }
  for (unsigned done = 0; done < MIN(size, type_size(type));) {
    MachineType kind = piece_type(dag, type, size - done);
    DagValue piece = part;
    if (kind != type && type_is_vector(type))
      piece = dag_extract_lane(dag, dag_bitcast(dag, type_vector_of(kind), part), done / type_size(kind));
    else if (kind != type)
      piece = dag_unary(dag, DAG_TRUNCATE, kind, dag_binary_constant(dag, DAG_LSHR, part, 8 * (int64_t)done));
    store_at(dag, access, offset + done, piece);
    done += type_size(kind);
  }
}

static bool has_split_bytes(const IrType *type) { return type->kind == IR_TYPE_VECTOR && type->element->bits % 8; }
static bool is_unpacked(const Dag *dag, const IrType *type) {
  return type->kind == IR_TYPE_VECTOR && !value_is_packed(dag, type);
}

static void load_member(Dag *dag, const Access *access, uint64_t offset, const IrType *type, DagValue *parts) {
  Shape shape = value_shape(dag, type);
  if (has_split_bytes(type)) {
    const IrType *integer = value_integer_type(dag, type->bits);
    Value bits = value_new(dag, integer, value_part_count(dag, integer));
    load_member(dag, access, offset, integer, bits.parts);
    memcpy(parts, value_bitcast(dag, bits, type).parts, shape.count * sizeof *parts);
  } else if (is_unpacked(dag, type)) {
    for (uint64_t i = 0; i < type->count; i++)
      load_member(dag, access, offset + i * type->element->bits / 8, type->element,
                  parts + i * (shape.count / type->count));
  } else if (ir_is_truth(type)) {
    *parts = dag_binary_constant(dag, DAG_AND, load_at(dag, access, offset, TYPE_I8), 1);
  } else {
    for (uint64_t i = 0, done = 0; i < shape.count; i++, done += type_size(shape.type))
      parts[i] = load_part(dag, access, offset + done, shape.type, ir_store_size(type) - done);
  }
}

static void store_member(Dag *dag, const Access *access, uint64_t offset, Value value) {
  const IrType *type = value.type;
  if (has_split_bytes(type)) {
    store_member(dag, access, offset, value_bitcast(dag, value, value_integer_type(dag, type->bits)));
  } else if (is_unpacked(dag, type)) {
    for (uint32_t i = 0; i < type->count; i++)
      store_member(dag, access, offset + i * type->element->bits / 8, value_lane(dag, value, i));
  } else {
    if (type->bits % 8)
      value = value_resize(dag, value, value_integer_type(dag, 8 * (uint32_t)ir_store_size(type)), DAG_ZERO_EXTEND);
    for (uint64_t i = 0, done = 0; i < value.count; done += type_size(dag_type(dag, value.parts[i++])))
      store_part(dag, access, offset + done, value.parts[i], ir_store_size(type) - done);
  }
}

Value value_load(Dag *dag, const IrType *type, DagValue address, uint64_t alignment, unsigned flags) {
  Access access = {address, alignment, flags};
  Value value = value_new(dag, type, value_part_count(dag, type));
  DagValue *parts = value.parts;
  MemberVec members = value_members(dag, type);
  VEC_FOR_EACH (member, &members) {
    load_member(dag, &access, member->offset, member->type, parts);
    parts += value_shape(dag, member->type).count;
  }
  return value;
}

void value_store(Dag *dag, DagValue address, Value value, uint64_t alignment, unsigned flags) {
  Access access = {address, alignment, flags};
  if (!ir_is_aggregate(value.type)) {
    store_member(dag, &access, 0, value);
    return;
  }
  MemberVec members = value_members(dag, value.type);
  VEC_FOR_EACH (member, &members) {
    uint32_t count = value_shape(dag, member->type).count;
    store_member(dag, &access, member->offset, (Value){member->type, value.parts, count});
    value.parts += count;
  }
}

DagValue value_temporary(Dag *dag, const IrType *type) {
  return dag_slot(dag, dag_add_slot(dag, type->size, MIN(type->alignment, dag->target->stack_alignment)), 0);
}

/* ---- Blocks of memory ---- */

/* A block as chunks of one type. The last overlaps the one before it, if the size is no multiple. */
typedef struct Chunks {
  MachineType type;
  uint32_t count;
  uint64_t size;
} Chunks;

/* The count is 0 if the size is unknown, or takes more than `limit`. */
static Chunks cut_into_chunks(const Dag *dag, DagValue size, uint32_t limit) {
  int64_t bytes;
  if (!dag_match_constant(dag, size, &bytes) || bytes <= 0) return (Chunks){0};
  MachineType type = piece_type(dag, dag->target->pointer_type, (uint64_t)bytes);
  if (!dag_avoids_floats(dag)) {
    if (bytes >= SHORT_VECTOR_BYTES && dag_has_type(dag, TYPE_V16I8)) type = TYPE_V16I8;
    if (bytes >= LONG_VECTOR_BYTES && dag_has_type(dag, TYPE_V32I8)) type = TYPE_V32I8;
  }
  uint64_t count = (uint64_t)(bytes - 1) / type_size(type) + 1;
  return (Chunks){type, count <= limit ? (uint32_t)count : 0, (uint64_t)bytes};
}

/* The last chunk is as narrow as will cover what is left. */
static MachineType chunk_type(const Dag *dag, Chunks chunks, uint32_t index) {
  uint64_t left = chunks.size - (uint64_t)index * type_size(chunks.type);
  if (left >= type_size(chunks.type)) return chunks.type;
  if (left <= type_size(dag->target->pointer_type)) return type_integer_of(8 * (unsigned)left);
  return left <= SHORT_VECTOR_BYTES ? type_shortened(chunks.type) : chunks.type;
}

static uint64_t chunk_offset(Chunks chunks, uint32_t index, MachineType type) {
  return MIN((uint64_t)index * type_size(chunks.type), chunks.size - type_size(type));
}

static bool is_zero(const Dag *dag, DagValue size) { return !dag_possible_bits(dag, size); }

/* For what the library's own functions may be made of: copies from `from`, or if that is 0, fills with `byte`. */
static void loop_over_bytes(Dag *dag, DagValue to, DagValue from, DagValue byte, DagValue size, unsigned flags) {
  DagValue zero = dag_constant(dag, dag_type(dag, size), 0);
  DagBlockId after = dag_begin_if(dag, dag_compare(dag, IR_NE, size, zero)), loop = dag->maker->here.block;
  DagValue index = dag_phi(dag, dag_type(dag, size));
  if (from) byte = dag_load(dag, TYPE_I8, dag_binary(dag, DAG_ADD, from, index), flags & DAG_VOLATILE);
  dag_store(dag, dag_binary(dag, DAG_ADD, to, index), byte, flags & DAG_VOLATILE);
  DagValue next = dag_offset(dag, index, 1);
  dag_fill_phi(dag, index, (DagValue[]){zero, next}, 2);
  dag_branch(dag, dag_compare(dag, IR_NE, next, size), loop, after, NULL);
  dag_begin_block(dag, after);
}

void dag_copy_memory(Dag *dag, DagValue to, DagValue from, DagValue size, bool may_overlap, unsigned flags) {
  if (is_zero(dag, size)) return;
  Chunks chunks = cut_into_chunks(dag, size, may_overlap ? OVERLAPPING_CHUNKS : INLINE_CHUNKS);
  if (!chunks.count && flags & DAG_WITHOUT_LIBRARY) {
    loop_over_bytes(dag, to, from, 0, size, flags);
    return;
  }
  if (!chunks.count) {
    dag_call_library(dag, may_overlap ? "memmove" : "memcpy", (DagValue[]){to, from, size}, 3, NULL, NULL, 0);
    return;
  }
  Access source = {from, 1, flags}, target = {to, 1, flags};
  uint32_t group = may_overlap ? OVERLAPPING_CHUNKS : 2;
  for (uint32_t first = 0; first < chunks.count; first += group) {
    DagValue held[OVERLAPPING_CHUNKS];
    uint32_t count = MIN(group, chunks.count - first);
    for (uint32_t i = 0; i < count; i++) {
      MachineType type = chunk_type(dag, chunks, first + i);
      held[i] = load_at(dag, &source, chunk_offset(chunks, first + i, type), type);
    }
    for (uint32_t i = 0; i < count; i++)
      store_at(dag, &target, chunk_offset(chunks, first + i, dag_type(dag, held[i])), held[i]);
  }
}

void dag_copy_bytes(Dag *dag, DagValue to, DagValue from, uint64_t size) {
  dag_copy_memory(dag, to, from, dag_constant(dag, dag->target->pointer_type, (int64_t)size), false, 0);
}

void dag_clear_bytes(Dag *dag, DagValue to, uint64_t size, unsigned flags) {
  DagValue zero = dag_constant(dag, TYPE_I8, 0);
  dag_fill_memory(dag, to, zero, dag_constant(dag, dag->target->pointer_type, (int64_t)size), flags);
}

static DagValue repeat_byte(Dag *dag, DagValue byte, MachineType type) {
  if (type_is_vector(type)) return dag_unary(dag, DAG_SPLAT, type, byte);
  return dag_binary_constant(dag, DAG_MUL, dag_resize(dag, byte, type, DAG_ZERO_EXTEND), (int64_t)(UINT64_MAX / 255));
}

void dag_fill_memory(Dag *dag, DagValue to, DagValue byte, DagValue size, unsigned flags) {
  if (is_zero(dag, size)) return;
  Chunks chunks = cut_into_chunks(dag, size, 2 * INLINE_CHUNKS);
  if (!chunks.count && flags & DAG_WITHOUT_LIBRARY) {
    loop_over_bytes(dag, to, 0, byte, size, flags);
    return;
  }
  if (!chunks.count) {
    dag_call_library(dag, "memset", (DagValue[]){to, dag_resize(dag, byte, TYPE_I32, DAG_ZERO_EXTEND), size}, 3, NULL,
                     NULL, 0);
    return;
  }
  Access target = {to, 1, flags};
  DagValue pattern = repeat_byte(dag, byte, chunks.type);
  for (uint32_t i = 0; i < chunks.count; i++) {
    MachineType type = chunk_type(dag, chunks, i);
    DagValue piece = type == chunks.type    ? pattern
                     : type_is_vector(type) ? dag_vector_half(dag, pattern, 0)
                                            : repeat_byte(dag, byte, type);
    store_at(dag, &target, chunk_offset(chunks, i, type), piece);
  }
}
