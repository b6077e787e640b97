#include "ir/shared.h"

/* Layout */

static IrType register_type(IrTypeKind kind, uint32_t bits, uint32_t alignment) {
  return (IrType){.kind = kind,
                  .is_sized = true,
                  .bits = bits,
                  .alignment = alignment,
                  .part_count = 1,
                  .bulk = (bits + 127) / 128,
                  .size = align_up((bits + 7) / 8, alignment)};
}

static IrType ruled_type(const IrModule *module, IrTypeKind kind, IrRuleKind rule, uint32_t bits) {
  return register_type(kind, bits, ir_layout_rule(&module->rules, rule, bits).alignment);
}

static IrType integer_type(const IrModule *module, uint32_t bits) {
  return ruled_type(module, IR_TYPE_INTEGER, IR_RULE_INTEGER, bits);
}

static IrType pointer_type(const IrModule *module, uint32_t address_space) {
  IrLayoutRule rule = ir_layout_rule(&module->rules, IR_RULE_POINTER, address_space);
  IrType type = register_type(IR_TYPE_POINTER, rule.bits, rule.alignment);
  type.address_space = address_space;
  enum { X86_SIGNED_32 = 270, X86_UNSIGNED_32 }; /* Every layout for x86-64 has these, for Microsoft's C. */
  bool is_narrow = rule.bits == 32 && module->layout.pointer_size > 4;
  type.has_references = address_space == IR_MANAGED_SPACE ||
                        (is_narrow && address_space != X86_SIGNED_32 && address_space != X86_UNSIGNED_32);
  return type;
}

void ir_make_common_types(IrModule *module) {
  static const uint8_t float_bits[IR_TYPE_METADATA + 1] = {
      [IR_TYPE_HALF] = 16,   [IR_TYPE_BFLOAT] = 16,   [IR_TYPE_FLOAT] = 32,
      [IR_TYPE_DOUBLE] = 64, [IR_TYPE_X86_FP80] = 80, [IR_TYPE_FP128] = 128};
  IrShared *shared = module->shared;
  for (IrTypeKind kind = 0; kind <= IR_TYPE_METADATA; kind++) {
    uint32_t bits = float_bits[kind];
    shared->simple[kind] =
        bits ? ruled_type(module, kind, IR_RULE_FLOAT, bits) : (IrType){.kind = kind, .alignment = 1};
  }
  for (uint32_t i = 0; i < COUNT_OF(shared->integers); i++) shared->integers[i] = integer_type(module, 1U << i);
  for (uint32_t i = 0; i < COUNT_OF(shared->pointers); i++) shared->pointers[i] = pointer_type(module, i);
  for (uint32_t i = 0; i < COUNT_OF(shared->simple); i++) shared->simple[i].module = module;
  for (uint32_t i = 0; i < COUNT_OF(shared->integers); i++) shared->integers[i].module = module;
  for (uint32_t i = 0; i < COUNT_OF(shared->pointers); i++) shared->pointers[i].module = module;
}

uint32_t ir_preferred_alignment(const IrType *type) {
  const IrLayoutRules *rules = &type->module->rules;
  switch (type->kind) {
  case IR_TYPE_ARRAY: return ir_preferred_alignment(type->element);
  case IR_TYPE_STRUCT: return MAX(type->alignment, ir_layout_rule(rules, IR_RULE_AGGREGATE, 0).preferred);
  case IR_TYPE_INTEGER: return ir_layout_rule(rules, IR_RULE_INTEGER, type->bits).preferred;
  case IR_TYPE_POINTER: return ir_layout_rule(rules, IR_RULE_POINTER, type->address_space).preferred;
  case IR_TYPE_VECTOR: return ir_layout_rule(rules, IR_RULE_VECTOR, type->bits).preferred;
  default: return ir_layout_rule(rules, IR_RULE_FLOAT, type->bits).preferred;
  }
}

static uint64_t place_member(const IrType *record, const IrType *member, uint64_t offset) {
  return record->is_packed ? offset : align_up(offset, member->alignment);
}

static void find_offsets(const IrType *record, uint64_t *offsets) {
  uint64_t end = 0;
  for (uint32_t i = 0; i < record->count; i++) {
    offsets[i] = place_member(record, record->members[i], end);
    end = offsets[i] + record->members[i]->size;
  }
}

static _Noreturn void reject_size(Trap *trap) {
  trap_reject(trap, NO_POSITION, "type is too large: the limit is 2^%u bytes", highest_bit(IR_MAX_TYPE_SIZE));
}

static void nest(Trap *trap, IrType *outer, const IrType *inner) {
  if (inner->depth >= IR_MAX_NESTING)
    trap_reject(trap, NO_POSITION, "type is nested too deeply: the limit is %d levels", IR_MAX_NESTING);
  outer->depth = MAX(outer->depth, inner->depth + 1);
}

/* Accounts for `count` members of one type. */
static void add_members(Trap *trap, IrType *aggregate, const IrType *member, uint64_t count) {
  if (!member->is_sized && !ir_is_aggregate(member))
    trap_reject(trap, NO_POSITION, "invalid element type: an aggregate holds only types that have a size");
  nest(trap, aggregate, member);
  if (count > 1 && member->size && count > IR_MAX_TYPE_SIZE / member->size) reject_size(trap);
  aggregate->size = place_member(aggregate, member, aggregate->size) + count * member->size;
  if (aggregate->size > IR_MAX_TYPE_SIZE) reject_size(trap);
  if (!aggregate->is_packed) aggregate->alignment = MAX(aggregate->alignment, member->alignment);
  aggregate->is_sized &= member->is_sized;
  aggregate->has_references |= member->has_references && count;
  uint64_t parts = aggregate->part_count + MIN(count, UINT32_MAX) * member->part_count;
  aggregate->part_count = (uint32_t)MIN(parts, UINT32_MAX);
  aggregate->bulk = (uint32_t)MIN(aggregate->bulk + MIN(count, UINT32_MAX) * member->bulk, UINT32_MAX);
}

static IrType struct_type(const IrModule *module, Trap *trap, const IrType *const *members, uint32_t count,
                          bool packed) {
  IrType type = {.kind = IR_TYPE_STRUCT,
                 .is_sized = true,
                 .is_packed = packed,
                 .alignment = 1,
                 .part_count = !count,
                 .count = count,
                 .members = members};
  for (uint32_t i = 0; i < count; i++) add_members(trap, &type, members[i], 1);
  if (!packed) type.alignment = MAX(type.alignment, ir_layout_rule(&module->rules, IR_RULE_AGGREGATE, 0).alignment);
  type.size = align_up(type.size, type.alignment);
  return type;
}

/* Interning */

static uint32_t member_count(const IrType *type) {
  return type->kind == IR_TYPE_STRUCT || type->kind == IR_TYPE_FUNCTION ? (uint32_t)type->count : 0;
}

static uint64_t mix(uint64_t hash, uint64_t word) { return (hash ^ (hash >> 29) ^ word) * 0x9e3779b97f4a7c15U; }

static uint32_t hash_type(const IrType *type) {
  uint64_t hash = mix((uintptr_t)type->element, type->count + ((uint64_t)(type->bits + type->address_space) << 32));
  for (uint32_t i = 0, count = member_count(type); i < count; i++) hash = mix(hash, (uintptr_t)type->members[i]);
  return (uint32_t)(hash >> 32);
}

/* An aggregate made while one of its members was opaque stays without a layout, and so is a type of its own. */
static bool same_structure(const IrType *a, const IrType *b) {
  if (a->kind != b->kind || a->element != b->element || a->count != b->count || a->bits != b->bits ||
      a->address_space != b->address_space || a->is_packed != b->is_packed || a->is_variadic != b->is_variadic ||
      a->is_sized != b->is_sized)
    return false;
  for (uint32_t i = 0, count = member_count(a); i < count; i++)
    if (a->members[i] != b->members[i]) return false;
  return true;
}

static const IrType *find_type(IrTypeSet *set, const IrType *wanted) {
  if (!set) return NULL;
  for (uint32_t index = hash_type(wanted);; index++) {
    const IrType *type = atomic_load_explicit(&set->slots[index & (set->capacity - 1)], memory_order_acquire);
    if (!type || same_structure(type, wanted)) return type;
  }
}

static void insert_type(IrTypeSet *set, const IrType *type) {
  uint32_t index = hash_type(type) & (set->capacity - 1);
  while (set->slots[index]) index = (index + 1) & (set->capacity - 1);
  set->slots[index] = type;
  set->count++;
}

static bool make_room(IrShared *shared) {
  IrTypeSet *old = shared->types;
  if (old && old->count < old->capacity / 2) return true;
  uint32_t capacity = old ? old->capacity * 2 : 64;
  size_t size = sizeof *old + capacity * sizeof old->slots[0];
  IrTypeSet *set = arena_try_allocate(&shared->arena, size);
  if (!set) return false;
  memset(set, 0, size);
  set->capacity = capacity;
  for (uint32_t i = 0; old && i < old->capacity; i++)
    if (old->slots[i]) insert_type(set, old->slots[i]);
  shared->types = set;
  return true;
}

/* Gives a type its own copy of its members, and a struct its offsets. Needs the lock; false if memory runs out. */
static bool adopt_members(IrShared *shared, IrType *type) {
  size_t count = member_count(type);
  const IrType **members = arena_try_allocate(&shared->arena, count * sizeof(const IrType *));
  if (!members) return false;
  for (size_t i = 0; i < count; i++) members[i] = type->members[i];
  type->members = members;
  if (type->kind != IR_TYPE_STRUCT) return true;
  uint64_t *offsets = arena_try_allocate(&shared->arena, count * sizeof *offsets);
  if (!offsets) return false;
  find_offsets(type, offsets);
  type->offsets = offsets;
  return true;
}

static const IrType *add_type(IrShared *shared, const IrType *wanted) {
  IrType *type = arena_try_allocate(&shared->arena, sizeof *type);
  if (!type || !make_room(shared)) return NULL;
  *type = *wanted;
  if (!adopt_members(shared, type)) return NULL;
  insert_type(shared->types, type);
  return type;
}

static const IrType *intern(IrModule *module, Trap *trap, IrType *wanted) {
  IrShared *shared = module->shared;
  const IrType *type = find_type(shared->types, wanted);
  if (LIKELY(type)) return type;
  wanted->module = module;
  host_lock(&shared->lock);
  type = find_type(shared->types, wanted);
  if (!type) type = add_type(shared, wanted);
  host_unlock(&shared->lock);
  if (!type) trap_out_of_memory(trap);
  return type;
}

/* Constructors */

const IrType *ir_simple_type(const IrModule *module, IrTypeKind kind) { return &module->shared->simple[kind]; }

const IrType *ir_integer_type(IrModule *module, Trap *trap, uint32_t bits) {
  if (LIKELY(is_power_of_two(bits) && bits <= 128)) return &module->shared->integers[lowest_bit(bits)];
  if (!bits || bits > IR_MAX_INTEGER_BITS)
    trap_reject(trap, NO_POSITION, "integer width is out of range: the limit is 1 to %d bits", IR_MAX_INTEGER_BITS);
  IrType type = integer_type(module, bits);
  return intern(module, trap, &type);
}

const IrType *ir_pointer_type(IrModule *module, Trap *trap, uint32_t address_space) {
  if (LIKELY(address_space <= IR_MANAGED_SPACE)) return &module->shared->pointers[address_space];
  if (address_space > IR_MAX_ADDRESS_SPACE)
    trap_reject(trap, NO_POSITION, "address space is out of range: the limit is %d", IR_MAX_ADDRESS_SPACE);
  IrType type = pointer_type(module, address_space);
  if (!is_power_of_two(type.bits) || type.bits < 8 || type.size > module->layout.pointer_size ||
      ir_layout_rule(&module->rules, IR_RULE_POINTER, address_space).index_bits != type.bits)
    trap_reject(trap, NO_POSITION,
                "the data layout's pointers for address space %u are not supported\n"
                "they must have 8, 16, 32 or 64 bits, no more than the target's, and indices as wide",
                address_space);
  return intern(module, trap, &type);
}

const IrType *ir_vector_type(IrModule *module, Trap *trap, const IrType *element, uint64_t count) {
  if (!ir_is_scalar(element))
    trap_reject(trap, NO_POSITION, "invalid vector element type: it must be an integer, a float or a pointer");
  if (!count) trap_reject(trap, NO_POSITION, "a vector must have at least one element");
  if (count > IR_MAX_VECTOR_LANES || count * element->bits > IR_MAX_VECTOR_BITS)
    trap_reject(trap, NO_POSITION, "vector is too large: the limit is %d elements and %d bits", IR_MAX_VECTOR_LANES,
                IR_MAX_VECTOR_BITS);
  uint32_t bits = (uint32_t)count * element->bits;
  IrType type = ruled_type(module, IR_TYPE_VECTOR, IR_RULE_VECTOR, bits);
  type.has_references = element->has_references;
  type.depth = 1;
  type.count = count;
  type.element = element;
  return intern(module, trap, &type);
}

const IrType *ir_array_type(IrModule *module, Trap *trap, const IrType *element, uint64_t count) {
  IrType type = {.kind = IR_TYPE_ARRAY,
                 .is_sized = true,
                 .alignment = 1,
                 .part_count = !count,
                 .count = count,
                 .element = element};
  add_members(trap, &type, element, count);
  return intern(module, trap, &type);
}

const IrType *ir_struct_type(IrModule *module, Trap *trap, const IrType *const *members, uint32_t count, bool packed) {
  IrType type = struct_type(module, trap, members, count, packed);
  return intern(module, trap, &type);
}

const IrType *ir_function_type(IrModule *module, Trap *trap, const IrType *result, const IrType *const *parameters,
                               uint32_t count, bool variadic) {
  if (result->kind == IR_TYPE_FUNCTION || result->kind == IR_TYPE_LABEL || result->kind == IR_TYPE_METADATA)
    trap_reject(trap, NO_POSITION, "invalid function return type");
  IrType type = {.kind = IR_TYPE_FUNCTION,
                 .is_variadic = variadic,
                 .alignment = 1,
                 .count = count,
                 .element = result,
                 .members = parameters};
  nest(trap, &type, result);
  for (uint32_t i = 0; i < count; i++) {
    if (parameters[i]->kind == IR_TYPE_VOID || parameters[i]->kind == IR_TYPE_FUNCTION)
      trap_reject(trap, NO_POSITION, "invalid type for a function's parameter");
    nest(trap, &type, parameters[i]);
  }
  return intern(module, trap, &type);
}

IrType *ir_named_struct(IrModule *module, Trap *trap, String name) {
  Arena *arena = &module->arena;
  IrType *type = arena_try_allocate(arena, sizeof *type);
  if (!type) trap_out_of_memory(trap);
  *type = (IrType){.kind = IR_TYPE_STRUCT, .alignment = 1, .part_count = 1, .name = arena_copy_string(arena, name)};
  type->module = module;
  VEC_PUSH(arena, &module->named_structs, type);
  return type;
}

void ir_complete_struct(IrModule *module, Trap *trap, IrType *type, const IrType *const *members, uint32_t count,
                        bool packed) {
  IrType complete = struct_type(module, trap, members, count, packed);
  complete.name = type->name;
  complete.is_numbered = type->is_numbered;
  complete.module = module;
  host_lock(&module->shared->lock);
  bool adopted = adopt_members(module->shared, &complete);
  host_unlock(&module->shared->lock);
  if (!adopted) trap_out_of_memory(trap);
  *type = complete;
}
