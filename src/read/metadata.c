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

MetadataValue metadata_of_constant(const IrConstant *constant) {
  const IrType *type = constant->type;
  if (constant->kind == IR_CONSTANT_ADDRESS) return (MetadataValue){.kind = VALUE_ADDRESS, .global = constant->global};
  if (constant->kind != IR_CONSTANT_BITS || (type->bits > 64 && type->kind != IR_TYPE_INTEGER))
    return (MetadataValue){0};
  uint64_t word = ir_constant_word(constant, 0);
  if (type->kind == IR_TYPE_INTEGER && type->bits > 1) word = (uint64_t)sign_extend(word, MIN(type->bits, 64));
  return (MetadataValue){.kind = VALUE_NUMBER, .number = word};
}

DebugOperand metadata_as_operand(const IrConstant *constant) {
  MetadataValue value = metadata_of_constant(constant);
  bool is_number = value.kind == VALUE_NUMBER && constant->type->bits <= 64;
  return (DebugOperand){.is_number = is_number, .number = is_number ? value.number : 0};
}
