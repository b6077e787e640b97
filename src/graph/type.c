#include "graph/type.h"

#include "ir/print/print.h"

#include <inttypes.h>

_Static_assert((int)TYPE_TARGET < GRAPH_TYPE_KINDS, "a graph has room for each kind");

static uint32_t member_count(const Type *type) { return type->members ? (uint32_t)type->count : 0; }

static uint32_t hash_type(const Type *type) {
  uint64_t hash = graph_mix((uintptr_t)type->element + type->kind,
                            type->count + ((uint64_t)(type->bits + type->address_space) << 32));
  for (uint32_t i = 0; i < member_count(type); i++) hash = graph_mix(hash, (uintptr_t)type->members[i]);
  return (uint32_t)(hash >> 32);
}

static bool same_type(const Type *a, const Type *b) {
  if (a->kind != b->kind || a->element != b->element || a->count != b->count || a->bits != b->bits ||
      a->address_space != b->address_space || a->is_packed != b->is_packed || a->is_variadic != b->is_variadic ||
      a->number_count != b->number_count || !string_equal(a->name, b->name))
    return false;
  for (uint32_t i = 0; i < member_count(a); i++)
    if (a->members[i] != b->members[i]) return false;
  return !a->number_count || memcmp(a->numbers, b->numbers, a->number_count * sizeof *a->numbers) == 0;
}

Type *graph_intern_type(Graph *graph, const Type *shape) {
  uint32_t hash = hash_type(shape);
  HANDLES_FOR_EACH (Type, known, &graph->types, hash)
    if (same_type(known, shape)) return known;
  Arena *arena = &graph->arena;
  Type *type = arena_copy(arena, shape, sizeof *shape);
  type->graph = graph;
  if (type->members) type->members = arena_copy(arena, type->members, member_count(type) * sizeof(Type *));
  if (type->kind == TYPE_TARGET) {
    type->numbers = arena_copy(arena, type->numbers, type->number_count * sizeof *type->numbers);
    type->name = arena_copy_string(arena, type->name);
  }
  handles_add(graph, &graph->types, hash, type);
  return type;
}

Type *graph_make_simple_type(Graph *graph, unsigned kind) {
  static const uint8_t bits[GRAPH_TYPE_KINDS] = {
      [IR_TYPE_HALF] = 16,     [IR_TYPE_BFLOAT] = 16, [IR_TYPE_FLOAT] = 32,  [IR_TYPE_DOUBLE] = 64,
      [IR_TYPE_X86_FP80] = 80, [IR_TYPE_FP128] = 128, [TYPE_PPC_FP128] = 128};
  return graph->simple[kind] = graph_intern_type(graph, &(Type){.kind = (uint8_t)kind, .bits = bits[kind]});
}

Type *graph_integer_type(Graph *graph, uint32_t bits) {
  enum { WIDEST = 1 << 23 }; /* LLVM's limit. The pipeline's is lower. */
  Type **known = is_power_of_two(bits) && bits <= 128 ? &graph->integers[lowest_bit(bits)] : NULL;
  if (LIKELY(known && *known)) return *known;
  if (!bits || bits > WIDEST) graph_reject(graph, "integer width %u is out of range", bits);
  Type *type = graph_intern_type(graph, &(Type){.kind = IR_TYPE_INTEGER, .bits = bits});
  return known ? *known = type : type;
}

Type *graph_pointer_type(Graph *graph, uint32_t address_space) {
  if (!address_space) return graph_simple_type(graph, IR_TYPE_POINTER);
  return graph_intern_type(graph, &(Type){.kind = IR_TYPE_POINTER, .address_space = address_space});
}

Type *graph_sequence_type(unsigned kind, Type *element, uint64_t count) {
  return graph_intern_type(element->graph, &(Type){.kind = (uint8_t)kind, .element = element, .count = count});
}

Type *graph_struct_type(Graph *graph, Type *const *members, uint32_t count, bool is_packed) {
  return graph_intern_type(graph,
                           &(Type){.kind = IR_TYPE_STRUCT, .is_packed = is_packed, .count = count, .members = members});
}

Type *graph_function_type(Type *result, Type *const *parameters, uint32_t count, bool is_variadic) {
  Type shape = {
      .kind = IR_TYPE_FUNCTION, .is_variadic = is_variadic, .element = result, .count = count, .members = parameters};
  return graph_intern_type(result->graph, &shape);
}

Type *graph_find_struct(const Graph *graph, String name) {
  uint32_t hash = hash_bytes(name.bytes, name.length);
  HANDLES_FOR_EACH (Type, type, &graph->struct_names, hash)
    if (string_equal(type->name, name)) return type;
  return NULL;
}

Type *graph_identified_struct(Graph *graph, String name) {
  Type *type = ARENA_NEW(&graph->arena, Type);
  *type = (Type){.kind = IR_TYPE_STRUCT, .is_identified = true, .is_opaque = true, .graph = graph};
  if (!name.length) return type;
  String unique = name;
  while (graph_find_struct(graph, unique)) {
    Buffer longer = {.arena = &graph->arena};
    buffer_put_string(&longer, name);
    buffer_printf(&longer, ".%u", graph->struct_suffix++);
    unique = buffer_string(&longer);
  }
  type->name = arena_copy_string(&graph->arena, unique);
  handles_add(graph, &graph->struct_names, hash_bytes(unique.bytes, unique.length), type);
  return type;
}

/* One that is known to have a size holds no opaque struct. */
static bool holds(const Type *outer, const Type *opaque, uint32_t depth) {
  if (outer == opaque || depth > 16 * IR_MAX_NESTING) return true;
  if (outer->kind == IR_TYPE_ARRAY) return holds(outer->element, opaque, depth + 1);
  for (uint32_t i = 0; outer->kind == IR_TYPE_STRUCT && !outer->is_known_sized && i < outer->count; i++)
    if (holds(outer->members[i], opaque, depth + 1)) return true;
  return false;
}

void graph_complete_struct(Type *type, Type *const *members, uint32_t count, bool is_packed) {
  for (uint32_t i = 0; i < count; i++)
    if (!(type->is_opaque && graph_is_sized(members[i])) && holds(members[i], type, 0))
      graph_reject(type->graph, "the struct '%.*s' cannot hold itself", STRING_ARGS(type->name));
  type->members = arena_copy(&type->graph->arena, members, count * sizeof(Type *));
  type->count = count;
  type->is_packed = is_packed;
  type->is_opaque = type->is_known_sized = false;
  type->layout_key = 0;
}

bool graph_is_sized(Type *type) {
  if (type->bits || type->is_known_sized || type->kind == IR_TYPE_POINTER || type->kind == TYPE_AMX) return true;
  if (type->kind != IR_TYPE_STRUCT)
    return type->kind != IR_TYPE_FUNCTION && type->element && graph_is_sized(type->element);
  for (uint32_t i = 0; i < type->count; i++)
    if (!graph_is_sized(type->members[i])) return false;
  return type->is_known_sized = !type->is_opaque;
}

static void print_list(Buffer *out, const Type *type, const char *first, TypeNumberer *number, void *user) {
  for (uint32_t i = 0; i < type->count; i++) {
    buffer_print(out, i ? ", " : first);
    graph_print_type(out, type->members[i], number, user);
  }
}

void graph_print_members(Buffer *out, const Type *structure, TypeNumberer *number, void *user) {
  buffer_print(out, structure->is_opaque ? "opaque" : structure->is_packed ? "<{" : "{");
  print_list(out, structure, " ", number, user);
  if (!structure->is_opaque) buffer_printf(out, "%s}%s", structure->count ? " " : "", structure->is_packed ? ">" : "");
}

void graph_print_type(Buffer *out, const Type *type, TypeNumberer *number, void *user) {
  static const char *const words[GRAPH_TYPE_KINDS] = {[IR_TYPE_VOID] = "void",
                                                      [IR_TYPE_POINTER] = "ptr",
                                                      [IR_TYPE_HALF] = "half",
                                                      [IR_TYPE_BFLOAT] = "bfloat",
                                                      [IR_TYPE_FLOAT] = "float",
                                                      [IR_TYPE_DOUBLE] = "double",
                                                      [IR_TYPE_FP128] = "fp128",
                                                      [IR_TYPE_LABEL] = "label",
                                                      [IR_TYPE_X86_FP80] = "x86_fp80",
                                                      [IR_TYPE_METADATA] = "metadata",
                                                      [IR_TYPE_TOKEN] = "token",
                                                      [TYPE_AMX] = "x86_amx",
                                                      [TYPE_PPC_FP128] = "ppc_fp128",
                                                      [IR_TYPE_VECTOR] = "<",
                                                      [IR_TYPE_ARRAY] = "[",
                                                      [TYPE_TARGET] = "target(",
                                                      [TYPE_SCALABLE_VECTOR] = "<vscale x "};
  if (words[type->kind]) buffer_print(out, words[type->kind]);
  switch (type->kind) {
  case IR_TYPE_INTEGER: buffer_printf(out, "i%u", type->bits); return;
  case IR_TYPE_STRUCT:
    if (type->name.length)
      ir_print_name(out, '%', type->name);
    else if (type->is_identified && number)
      buffer_printf(out, "%%%u", number(user, type));
    else
      graph_print_members(out, type, number, user);
    return;
  case IR_TYPE_FUNCTION:
    graph_print_type(out, type->element, number, user);
    buffer_print(out, " (");
    print_list(out, type, "", number, user);
    buffer_print(out, !type->is_variadic ? ")" : type->count ? ", ...)" : "...)");
    return;
  case TYPE_TARGET:
    ir_print_quoted(out, type->name);
    print_list(out, type, ", ", number, user);
    for (uint32_t i = 0; i < type->number_count; i++) buffer_printf(out, ", %u", type->numbers[i]);
    buffer_put8(out, ')');
    return;
  default:
    if (type->address_space) buffer_printf(out, " addrspace(%u)", type->address_space);
    if (!type->element) return;
    buffer_printf(out, "%" PRIu64 " x ", type->count);
    graph_print_type(out, type->element, number, user);
    buffer_put8(out, type->kind == IR_TYPE_ARRAY ? ']' : '>');
  }
}

void graph_mangle_type(Buffer *name, const Type *type) {
  static const char *const words[GRAPH_TYPE_KINDS] = {
      [IR_TYPE_VOID] = "isVoid", [IR_TYPE_BFLOAT] = "bf16",       [TYPE_PPC_FP128] = "ppcf128", [TYPE_AMX] = "x86amx",
      [IR_TYPE_LABEL] = "label", [IR_TYPE_METADATA] = "Metadata", [IR_TYPE_TOKEN] = "token",    [IR_TYPE_ARRAY] = "a",
      [IR_TYPE_VECTOR] = "v",    [TYPE_SCALABLE_VECTOR] = "nxv",  [IR_TYPE_FUNCTION] = "f_",    [TYPE_TARGET] = "t"};
  if (words[type->kind])
    buffer_print(name, words[type->kind]);
  else if (type->kind == IR_TYPE_STRUCT)
    buffer_print(name, type->is_identified ? "s_" : "sl_");
  else if (type->kind == IR_TYPE_POINTER)
    buffer_printf(name, "p%u", type->address_space);
  else
    buffer_printf(name, "%c%u", type->kind == IR_TYPE_INTEGER ? 'i' : 'f', type->bits);
  if (type->element && type->kind != IR_TYPE_FUNCTION) buffer_printf(name, "%" PRIu64, type->count);
  if (type->element) graph_mangle_type(name, type->element);
  buffer_put_string(name, type->name);
  for (uint32_t i = 0; !type->is_identified && i < member_count(type); i++) {
    if (type->kind == TYPE_TARGET) buffer_put8(name, '_');
    graph_mangle_type(name, type->members[i]);
  }
  for (uint32_t i = 0; i < type->number_count; i++) buffer_printf(name, "_%u", type->numbers[i]);
  if (type->is_variadic) buffer_print(name, "vararg");
  if (type->kind == IR_TYPE_STRUCT || type->kind == IR_TYPE_FUNCTION || type->kind == TYPE_TARGET)
    buffer_put8(name, type->kind == IR_TYPE_STRUCT ? 's' : (uint8_t)*words[type->kind]);
}
