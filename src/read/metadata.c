#include "read/metadata.h"

Metadata metadata_load(const IrModule *module, MetadataId id, Arena *arena) {
  Metadata node = {0};
  if (id) module->metadata->load(module, id, arena, &node);
  return node;
}

Metadata metadata_load_tuple(const IrModule *module, MetadataId id, Arena *arena) {
  Metadata node = metadata_load(module, id, arena);
  return node.kind == METADATA_TUPLE ? node : (Metadata){0};
}

DebugLocation metadata_load_location(const IrModule *module, MetadataId id, Arena *arena) {
  Metadata node = metadata_load(module, id, arena);
  if (node.kind != METADATA_LOCATION) return (DebugLocation){0};
  return (DebugLocation){(uint32_t)metadata_number(&node, FIELD_LINE), (uint32_t)metadata_number(&node, FIELD_COLUMN),
                         metadata_node(&node, FIELD_SCOPE), metadata_node(&node, FIELD_INLINED_AT)};
}

void metadata_set(Metadata *node, Arena *arena, MetadataField field, MetadataValue value) {
  if (!field || !value.kind || node->places[field]) return;
  if (!node->items.capacity) VEC_RESERVE(arena, &node->items, 8);
  VEC_PUSH(arena, &node->items, value);
  node->places[field] = (uint8_t)node->items.count;
}

MetadataValue metadata_of_constant(const IrConstant *constant) {
  const IrType *type = constant->type;
  if (constant->kind == IR_CONSTANT_ADDRESS) return (MetadataValue){.kind = VALUE_ADDRESS, .global = constant->global};
  if (constant->kind != IR_CONSTANT_BITS || (type->bits > 64 && type->kind != IR_TYPE_INTEGER))
    return (MetadataValue){0};
  uint64_t word = ir_constant_word(constant, 0);
  if (type->kind == IR_TYPE_INTEGER && type->bits > 1) word = (uint64_t)sign_extend(word, MIN(type->bits, 64));
  return (MetadataValue){.kind = VALUE_NUMBER, .number = word};
}
