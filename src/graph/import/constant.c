/* Imports types, constants and attributes. */
#include "graph/attribute.h"
#include "graph/export/export.h"
#include "graph/import/importer.h"

void **import_entry(Importer *importer, ImportMap *map, uint64_t key) {
  uint32_t place = table_find(&map->places, (String){(const char *)&key, sizeof key});
  if (place != TABLE_ABSENT) return &map->handles.items[place];
  String kept = {arena_copy(importer->arena, &key, sizeof key), sizeof key};
  *table_enter(&map->places, importer->arena, kept) = map->handles.count;
  VEC_PUSH(importer->arena, &map->handles, NULL);
  return &VEC_LAST(&map->handles);
}

static Type *import_identified(Importer *importer, const IrType *type, Type *const *members) {
  bool is_opaque = !type->is_sized && !type->count;
  Type *known = importer->exported ? graph_exported_struct(importer->exported, type)
                : importer->request.shares_structs && !type->is_numbered
                    ? graph_find_struct(importer->graph, type->name)
                    : NULL;
  if (known && (is_opaque || (!known->is_opaque && known->count == type->count && known->is_packed == type->is_packed &&
                              memcmp(known->members, members, (size_t)type->count * sizeof(Type *)) == 0)))
    return known;
  Type *made = graph_identified_struct(importer->graph, type->is_numbered ? STRING("") : type->name);
  if (!is_opaque) graph_complete_struct(made, members, (uint32_t)type->count, type->is_packed);
  return made;
}

static Type *import_compound(Importer *importer, const IrType *type) {
  Type *element = type->element ? import_type(importer, type->element) : NULL;
  if (type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_VECTOR)
    return graph_sequence_type(type->kind, element, type->count);
  uint32_t count = (uint32_t)type->count;
  Type **members = ARENA_ARRAY(importer->arena, Type *, count);
  for (uint32_t i = 0; i < count; i++) members[i] = import_type(importer, type->members[i]);
  if (element) return graph_function_type(element, members, count, type->is_variadic);
  return type->name.bytes ? import_identified(importer, type, members)
                          : graph_struct_type(importer->graph, members, count, type->is_packed);
}

Type *import_type(Importer *importer, const IrType *type) {
  if (type->kind == IR_TYPE_INTEGER) return graph_integer_type(importer->graph, type->bits);
  if (type->kind == IR_TYPE_POINTER) return graph_pointer_type(importer->graph, type->address_space);
  if (!type->element && type->kind != IR_TYPE_STRUCT) return graph_simple_type(importer->graph, type->kind);
  Type *known = *import_entry(importer, &importer->types, (uintptr_t)type);
  if (known) return known;
  known = import_compound(importer, type);
  return *import_entry(importer, &importer->types, (uintptr_t)type) = known;
}

/* Constants */

Value *import_addressed_block(Importer *importer, const IrGlobal *function, uint32_t address_id) {
  Value ***blocks = &importer->addressed_blocks[function->index];
  if (!*blocks) *blocks = ARENA_ZEROED(importer->arena, Value *, function->block_address_count + 1);
  if (!(*blocks)[address_id]) (*blocks)[address_id] = graph_create_block(importer->graph, STRING(""));
  return (*blocks)[address_id];
}

static Value **import_all(Importer *importer, const IrConstant *const *constants, uint64_t count) {
  Value **values = ARENA_ARRAY(importer->body_arena, Value *, count);
  for (uint64_t i = 0; i < count; i++) values[i] = import_constant(importer, constants[i]);
  return values;
}

static Value *import_spelled(Importer *importer, const IrSpelling *spelling, Type *type) {
  Value **operands = import_all(importer, spelling->operands, spelling->operand_count);
  if (!spelling->word) return graph_aggregate(type, operands);
  if (spelling->op == IR_NOP) return operands[0];
  Value shape = {
      .op = spelling->op, .flags = spelling->flags, .operand_count = (uint32_t)spelling->operand_count, .type = type};
  if (spelling->op == IR_GEP)
    shape.inner =
        spelling->element_type ? import_type(importer, spelling->element_type) : graph_integer_type(importer->graph, 8);
  shape.bytes = spelling->range;
  shape.size = spelling->has_range ? sizeof spelling->range : 0;
  return graph_expression(&shape, operands);
}

static Value *import_address(Importer *importer, const IrConstant *constant, Type *type) {
  Value *address = import_global(importer, constant->global);
  bool is_block = constant->kind == IR_CONSTANT_BLOCK_ADDRESS;
  if (is_block)
    address = graph_block_address(address->type,
                                  import_addressed_block(importer, constant->global, (uint32_t)constant->offset));
  if (address->type != type) address = graph_cast(IR_ADDRSPACECAST, address, type);
  if (is_block || !constant->offset) return address;
  Value shape = {.op = IR_GEP, .operand_count = 2, .type = type, .inner = graph_integer_type(importer->graph, 8)};
  return graph_expression(&shape, (Value *[]){address, graph_small_integer(importer->graph, constant->type->bits,
                                                                           (uint64_t)constant->offset)});
}

Value *import_constant(Importer *importer, const IrConstant *constant) {
  Type *type = import_type(importer, constant->type);
  if (constant->spelling) return import_spelled(importer, constant->spelling, type);
  uint32_t bits = constant->type->bits;
  switch (constant->kind) {
  case IR_CONSTANT_BITS:
    if (type->kind == IR_TYPE_POINTER)
      return graph_cast(IR_INTTOPTR, graph_small_integer(importer->graph, bits, constant->word), type);
    return graph_number(type, bits > 64 ? constant->words : &constant->word, (bits + 63) / 64, 0);
  case IR_CONSTANT_ZERO: return graph_zero(type);
  case IR_CONSTANT_UNDEF: return constant->is_poison ? graph_poison(type) : graph_undef(type);
  case IR_CONSTANT_DATA:
    if (graph_fits_data(type->element)) return graph_data(type, constant->data);
    const IrConstant **members = ARENA_ARRAY(importer->body_arena, const IrConstant *, type->count);
    for (uint64_t i = 0; i < type->count; i++) members[i] = ir_constant_member(importer->body_arena, constant, i);
    return graph_aggregate(type, import_all(importer, members, type->count));
  case IR_CONSTANT_AGGREGATE: return graph_aggregate(type, import_all(importer, constant->elements, type->count));
  case IR_CONSTANT_EXPRESSION:
    return import_spelled(importer,
                          &(IrSpelling){"", (uint8_t)constant->op, .operand_count = ir_is_cast(constant->op) ? 1 : 2,
                                        .operands = constant->operands},
                          type);
  default: return import_address(importer, constant, type);
  }
}

/* Attributes */

static Value *import_attribute(Importer *importer, const IrAttributes *set, IrAttribute attribute) {
  Graph *graph = importer->graph;
  const IrAttributeValue *value = ir_attribute_value(set, attribute);
  if (attribute == IR_GC_LEAF) return graph_string_attribute(graph, STRING("gc-leaf-function"), STRING(""));
  if (ir_attribute_form(attribute) == IR_TAKES_TYPE)
    return graph_type_attribute(attribute, set->type ? import_type(importer, set->type) : graph_integer_type(graph, 8));
  if (value && value->bound_count)
    return graph_range_attribute(graph, attribute, (uint32_t)value->number, value->bounds, value->bound_count);
  return graph_attribute(graph, attribute, value ? value->number : 0);
}

static Value *import_set(Importer *importer, const IrAttributes *set, bool of_function) {
  if (!set) return NULL;
  Graph *graph = importer->graph;
  Value **attributes = ARENA_ARRAY(importer->body_arena, Value *,
                                   count_bits(set->flags) + count_bits(set->rare_flags) + set->string_count + 2);
  uint32_t count = 0;
  FOR_EACH_BIT (bit, set->flags) attributes[count++] = import_attribute(importer, set, (IrAttribute)bit);
  FOR_EACH_BIT (bit, set->rare_flags) attributes[count++] = import_attribute(importer, set, (IrAttribute)(64 + bit));
  if (set->alignment && !of_function)
    attributes[count++] = graph_attribute(graph, IR_ALIGN, MAX(set->alignment, ir_attribute_number(set, IR_ALIGN)));
  if (set->stack_alignment) attributes[count++] = graph_attribute(graph, IR_ALIGNSTACK, set->stack_alignment);
  for (uint32_t i = 0; i < set->string_count; i++)
    attributes[count++] = graph_string_attribute(graph, set->strings[i].key, set->strings[i].value);
  return graph_attribute_set(graph, attributes, count);
}

Value *import_attributes(Importer *importer, const IrSignature *signature, uint32_t count, uint32_t shift) {
  if (!signature->parameters) count = 0;
  uint32_t first = PLACE_FIRST_PARAMETER + shift;
  Value **sets = ARENA_ZEROED(importer->body_arena, Value *, first + count);
  sets[PLACE_FUNCTION] = import_set(importer, signature->function, true);
  sets[PLACE_RESULT] = import_set(importer, signature->result, false);
  for (uint32_t i = 0; i < count; i++) sets[first + i] = import_set(importer, signature->parameters[i], false);
  return graph_attribute_list(importer->graph, sets, first + count);
}
