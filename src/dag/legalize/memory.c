/* Loads and stores of any type, and the copying and filling of memory. No access touches a byte outside its type. */
#include "dag/legalize/legalize.h"
#include "dag/node/maker.h"

/* How many accesses of the widest kind a copy or a fill may take before it calls the library. */
enum { INLINE_CHUNKS = 8, OVERLAPPING_CHUNKS = 4 };

typedef struct Access {
  DagValue address;
  uint64_t alignment;
  unsigned flags;
} Access;

static unsigned flags_at(const Access *access, uint64_t offset, MachineType type) {
  return dag_access(type, BIT(lowest_bit(access->alignment | offset)), access->flags & DAG_VOLATILE);
}

static DagValue load_at(Dag *dag, const Access *access, uint64_t offset, MachineType type) {
  return dag_load(dag, type, dag_offset(dag, access->address, (int64_t)offset), flags_at(access, offset, type));
}

static void store_at(Dag *dag, const Access *access, uint64_t offset, DagValue value) {
  dag_store_widening(dag, dag_offset(dag, access->address, (int64_t)offset), value,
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

Value value_load_pair(Dag *dag, DagValue address, unsigned access) {
  Value pair = value_new(dag, value_integer_type(dag, 2 * dag_word_bits(dag)), 2);
  DagNode load = {.op = DAG_LOAD_PAIR, .type = dag->target->pointer_type, .detail = access, .a = address};
  return dag_try(dag, load, pair.parts) ? pair : (Value){0};
}

bool value_store_pair(Dag *dag, DagValue address, Value pair, unsigned access) {
  DagValue unused;
  DagNode store = {.op = DAG_STORE_PAIR, .detail = access, .operands = {address, pair.parts[0], pair.parts[1]}};
  return dag_try(dag, store, &unused);
}

/* A device may act on each access, so a volatile one has its type's width if the target can give it that, even where
 * the value is kept in smaller parts. Returns the type to make the access at, which may be the value's own. */
static const IrType *volatile_carrier(Dag *dag, const IrType *type) {
  uint32_t word = dag_word_bits(dag);
  if (value_shape(dag, type).count == 1 || value_is_packed(dag, type) || !is_power_of_two(type->bits)) return type;
  bool suits_vectors = type->kind == IR_TYPE_VECTOR ? type->bits >= 2 * word && dag_has_type(dag, TYPE_V4I32)
                                                    : type->bits == type_bits(TYPE_V8I32) &&
                                                          dag_has_type(dag, TYPE_V8I32) && !dag_avoids_floats(dag);
  if (suits_vectors) return value_vector_type(dag, value_integer_type(dag, word), type->bits / word);
  return type->bits <= 2 * word ? value_integer_type(dag, type->bits) : type;
}

/* Lanes that are not whole bytes go as bits, and so does a type that the function has no register for. */
static const IrType *carrier_of(Dag *dag, const Access *access, const IrType *type) {
  if ((type->kind == IR_TYPE_VECTOR && type->element->bits % 8) ||
      (dag->target->forbidden_types & BIT(value_exact_type(dag, type)) && type->bits <= 64))
    return value_integer_type(dag, type->bits);
  return access->flags & DAG_VOLATILE ? volatile_carrier(dag, type) : type;
}

static bool is_volatile_pair(const Dag *dag, const Access *access, const IrType *type) {
  return access->flags & DAG_VOLATILE && type->kind == IR_TYPE_INTEGER && type->bits == 2 * dag_word_bits(dag);
}

/* Word by word, which lets what was just taken out of one register be seen to be that register. */
static Value to_carrier(Dag *dag, Value value, const IrType *carrier) {
  Value bits = value_bitcast(dag, value, value_integer_type(dag, carrier->bits));
  if (carrier->kind != IR_TYPE_VECTOR) return bits;
  Value *words = ARENA_ARRAY(dag->arena, Value, bits.count);
  for (uint32_t i = 0; i < bits.count; i++) words[i] = value_of_node(dag, bits.parts[i]);
  return value_from_lanes(dag, carrier, words);
}

static bool is_unpacked(const Dag *dag, const IrType *type) {
  return type->kind == IR_TYPE_VECTOR && !value_is_packed(dag, type);
}

static void load_member(Dag *dag, const Access *access, uint64_t offset, const IrType *type, DagValue *parts) {
  Shape shape = value_shape(dag, type);
  const IrType *carrier = carrier_of(dag, access, type);
  Value pair = {0};
  if (is_volatile_pair(dag, access, type))
    pair =
        value_load_pair(dag, dag_offset(dag, access->address, (int64_t)offset), flags_at(access, offset, shape.type));
  if (pair.count) {
    memcpy(parts, pair.parts, 2 * sizeof *parts);
  } else if (carrier != type) {
    Value bits = value_new(dag, carrier, value_part_count(dag, carrier));
    load_member(dag, access, offset, carrier, bits.parts);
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
  const IrType *carrier = carrier_of(dag, access, type);
  if (is_volatile_pair(dag, access, type) &&
      value_store_pair(dag, dag_offset(dag, access->address, (int64_t)offset), value,
                       flags_at(access, offset, dag->target->pointer_type)))
    return;
  if (carrier != type) {
    store_member(dag, access, offset, to_carrier(dag, value, carrier));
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

typedef struct Chunks {
  uint32_t count; /* 0 if the size is unknown, or takes too many. */
  struct {
    MachineType type;
    uint32_t offset;
  } items[2 * INLINE_CHUNKS + 5];
} Chunks;

/* The widest type that `bytes` can fill. */
static MachineType widest_chunk(const Dag *dag, uint64_t bytes) {
  if (bytes >= SHORT_VECTOR_BYTES && dag_has_type(dag, TYPE_V16I8) && !dag_avoids_floats(dag))
    return bytes >= LONG_VECTOR_BYTES && dag_has_type(dag, TYPE_V32I8) ? TYPE_V32I8 : TYPE_V16I8;
  return piece_type(dag, dag->target->pointer_type, bytes);
}

/* The narrowest type that covers `bytes`, which are fewer than `widest` has. */
static MachineType covering_chunk(const Dag *dag, uint64_t bytes, MachineType widest) {
  if (bytes <= type_size(dag->target->pointer_type)) return type_integer_of(8 * (unsigned)bytes);
  return bytes <= SHORT_VECTOR_BYTES ? type_shortened(widest) : widest;
}

/* Cuts a block into at most `limit` chunks of one type. What is left over is one chunk that overlaps those; or, since
 * a volatile access touches each byte once, ever narrower ones. */
static void cut_into_chunks(const Dag *dag, DagValue size, uint32_t limit, unsigned flags, Chunks *chunks) {
  int64_t bytes;
  chunks->count = 0;
  if (!dag_match_constant(dag, size, &bytes) || bytes <= 0) return;
  MachineType widest = widest_chunk(dag, (uint64_t)bytes);
  if (bytes > (int64_t)limit * type_size(widest)) return;
  for (uint32_t left = (uint32_t)bytes; left; chunks->count++) {
    MachineType type = left >= type_size(widest) ? widest
                       : flags & DAG_VOLATILE    ? widest_chunk(dag, left)
                                                 : covering_chunk(dag, left, widest);
    left = MAX(left, type_size(type));
    chunks->items[chunks->count].type = type;
    chunks->items[chunks->count].offset = (uint32_t)bytes - left;
    left -= type_size(type);
  }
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
  Chunks chunks;
  cut_into_chunks(dag, size, may_overlap ? OVERLAPPING_CHUNKS : INLINE_CHUNKS, flags, &chunks);
  if (!chunks.count && flags & DAG_WITHOUT_LIBRARY) {
    loop_over_bytes(dag, to, from, 0, size, flags);
    return;
  }
  if (!chunks.count) {
    dag_call_library(dag, may_overlap ? "memmove" : "memcpy", (DagValue[]){to, from, size}, 3, NULL, NULL, 0);
    return;
  }
  Access source = {from, 1, flags}, target = {to, 1, flags};
  uint32_t group = may_overlap ? chunks.count : 2;
  for (uint32_t first = 0; first < chunks.count; first += group) {
    DagValue held[COUNT_OF(chunks.items)];
    uint32_t end = MIN(first + group, chunks.count);
    for (uint32_t i = first; i < end; i++)
      held[i] = load_at(dag, &source, chunks.items[i].offset, chunks.items[i].type);
    for (uint32_t i = first; i < end; i++) store_at(dag, &target, chunks.items[i].offset, held[i]);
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
  Chunks chunks;
  cut_into_chunks(dag, size, 2 * INLINE_CHUNKS, flags, &chunks);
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
  DagValue pattern = repeat_byte(dag, byte, chunks.items[0].type);
  for (uint32_t i = 0; i < chunks.count; i++) {
    MachineType type = chunks.items[i].type;
    DagValue piece = type == chunks.items[0].type ? pattern
                     : type_is_vector(type)       ? dag_vector_half(dag, pattern, 0)
                                                  : repeat_byte(dag, byte, type);
    store_at(dag, &target, chunks.items[i].offset, piece);
  }
}
