#include "ir/metadata.h"

Metadata metadata_load(const IrModule *module, MetadataId id, Arena *arena) {
  Metadata node = {0};
  if (id) module->metadata->load(module, id, arena, &node);
  return node;
}

MetadataKind metadata_load_kind(const IrModule *module, MetadataId id, Arena *arena) {
  if (id && module->metadata->load_kind) return module->metadata->load_kind(module, id, arena);
  return metadata_load(module, id, arena).kind;
}

Metadata metadata_load_tuple(const IrModule *module, MetadataId id, Arena *arena) {
  Metadata node = metadata_load(module, id, arena);
  return node.kind == METADATA_TUPLE ? node : (Metadata){0};
}

Metadata metadata_load_named(const IrModule *module, const char *name, Arena *arena) {
  Metadata all = {.kind = METADATA_TUPLE};
  VEC_FOR_EACH (named, &module->named_metadata) {
    if (!string_equal(named->name, string_of(name))) continue;
    Metadata list = metadata_load_tuple(module, named->tuple, arena);
    VEC_FOR_EACH (item, &list.items) VEC_PUSH(arena, &all.items, *item);
  }
  return all;
}

DebugLocation ir_load_site(const IrFunction *function, MetadataId site, Arena *arena) {
  if (site >= DEBUG_FIRST_SITE) return function->debug->sites.items[site - DEBUG_FIRST_SITE];
  return function->module->metadata->load_location(function->module, site, arena);
}

const char *metadata_field_name(MetadataField field) {
  static const char *const names[FIELD_LIMIT] = {
#define X(name, spelling) [FIELD_##name] = spelling,
      METADATA_FIELDS(X)
#undef X
  };
  return names[field];
}

const char *const debug_record_names[DEBUG_LABEL + 1] = {"dbg_value", "dbg_declare", "dbg_assign", "dbg_declare_value",
                                                         "dbg_label"};

MetadataValue metadata_of_constant(const IrConstant *constant) {
  const IrType *type = constant->type;
  if (constant->kind == IR_CONSTANT_ADDRESS)
    return (MetadataValue){.kind = VALUE_ADDRESS, .global = constant->global, .constant = constant};
  if (constant->kind != IR_CONSTANT_BITS || (type->bits > 64 && type->kind != IR_TYPE_INTEGER))
    return (MetadataValue){.constant = constant};
  uint64_t word = ir_constant_word(constant, 0);
  if (type->kind == IR_TYPE_INTEGER && type->bits > 1) word = (uint64_t)sign_extend(word, MIN(type->bits, 64));
  return (MetadataValue){.kind = VALUE_NUMBER, .number = word, .constant = constant};
}

DebugOperand metadata_as_operand(const IrConstant *constant) {
  MetadataValue value = metadata_of_constant(constant);
  bool is_number = value.kind == VALUE_NUMBER && constant->type->bits <= 64;
  return (DebugOperand){.is_number = is_number, .number = is_number ? value.number : 0};
}
