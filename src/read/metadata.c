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
  if (constant->kind != IR_CONSTANT_BITS || (type->bits > 64 && type->kind != IR_TYPE_INTEGER))
    return (MetadataValue){0};
  uint64_t word = ir_constant_word(constant, 0);
  if (type->kind == IR_TYPE_INTEGER && type->bits > 1) word = (uint64_t)sign_extend(word, MIN(type->bits, 64));
  return (MetadataValue){.kind = VALUE_NUMBER, .number = word};
}

void metadata_read_flags(IrModule *module, MetadataSource *source, MetadataId flags, MetadataId units) {
  enum { BEHAVIOUR, KEY, VALUE, FLAG_SIZE };
  enum { DEBUG_INFO_VERSION = 3, DEFAULT_DWARF_VERSION = 4, SMALL_CODE_MODEL = 1 };
  module->metadata = source;
  source->dwarf_version = DEFAULT_DWARF_VERSION;
  Metadata list = metadata_load_tuple(module, flags, &module->arena);
  VEC_FOR_EACH (item, &list.items) {
    Metadata flag = metadata_load_tuple(module, metadata_as_node(*item), &module->arena);
    const MetadataValue *parts = flag.items.items;
    if (flag.items.count != FLAG_SIZE || parts[KEY].kind != VALUE_STRING) continue;
    String key = parts[KEY].string;
    uint64_t value = parts[VALUE].kind == VALUE_NUMBER ? parts[VALUE].number : 0;
    if (string_starts_with(key, STRING("stack-protector-guard")) ||
        (string_equal(key, STRING("Code Model")) && value > SMALL_CODE_MODEL))
      trap_reject(module->arena.trap, NO_POSITION, "the module flag \"%.*s\" asks for what is not supported",
                  STRING_ARGS(key));
    if (string_equal(key, STRING("PIE Level"))) module->is_pie = value != 0;
    if (string_equal(key, STRING("Dwarf Version")) && value) source->dwarf_version = (uint32_t)MIN(value, UINT32_MAX);
    /* As in LLVM, debug information that does not state this version is ignored. */
    if (string_equal(key, STRING("Debug Info Version")) && value == DEBUG_INFO_VERSION) source->units = units;
  }
}
