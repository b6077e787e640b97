/* What a module's named metadata says. */
#include "ir/metadata.h"
#include "read/common/reader.h"

static void read_flags(IrModule *module) {
  enum { BEHAVIOR, KEY, VALUE, FLAG_SIZE };
  Metadata list = metadata_load_named(module, "llvm.module.flags", &module->arena);
  VEC_FOR_EACH (item, &list.items) {
    Metadata node = metadata_load_tuple(module, metadata_as_node(*item), &module->arena);
    const MetadataValue *parts = node.items.items;
    if (node.items.count != FLAG_SIZE || parts[BEHAVIOR].kind != VALUE_NUMBER || parts[KEY].kind != VALUE_STRING)
      trap_reject(module->arena.trap, NO_POSITION, "a module flag must be a behavior, a name and a value");
    IrModuleFlag flag = {.key = parts[KEY].string, .behavior = (uint32_t)parts[BEHAVIOR].number};
    if (parts[VALUE].kind == VALUE_NUMBER)
      flag.number = (int64_t)parts[VALUE].number;
    else if (parts[VALUE].kind == VALUE_STRING)
      flag.text = arena_copy_string(&module->arena, parts[VALUE].string);
    else
      continue;
    VEC_PUSH(&module->arena, &module->flags, flag);
  }
}

static IrStringList read_strings(IrModule *module, const char *name) {
  IrStringList strings = {0};
  Metadata list = metadata_load_named(module, name, &module->arena);
  VEC_FOR_EACH (item, &list.items) {
    Metadata node = metadata_load_tuple(module, metadata_as_node(*item), &module->arena);
    if (node.items.count != 1 || node.items.items->kind != VALUE_STRING)
      trap_reject(module->arena.trap, NO_POSITION, "each item of !%s must hold one string", name);
    VEC_PUSH(&module->arena, &strings, node.items.items->string);
  }
  return strings;
}

MetadataId reader_find_units(const IrModule *module) {
  MetadataId units = 0;
  VEC_FOR_EACH (named, &module->named_metadata)
    if (string_equal(named->name, STRING("llvm.dbg.cu"))) units = named->tuple;
  return units;
}

void reader_read_lists(IrModule *module, MetadataSource *source) {
  enum { DEBUG_INFO_VERSION = 3, DEFAULT_DWARF_VERSION = 4 };
  module->metadata = source;
  read_flags(module);
  module->producers = read_strings(module, "llvm.ident");
  module->libraries = read_strings(module, "llvm.dependent-libraries");
  module->is_pie = ir_flag_number(module, "PIE Level") != 0;
  uint64_t version = (uint64_t)ir_flag_number(module, "Dwarf Version");
  source->dwarf_version = version ? (uint32_t)MIN(version, UINT32_MAX) : DEFAULT_DWARF_VERSION;
  /* As in LLVM, debug information that does not state this version is ignored. */
  if (ir_flag_number(module, "Debug Info Version") == DEBUG_INFO_VERSION) source->units = reader_find_units(module);
}
