/* What a module's named metadata says. */
#include "read/metadata.h"

const char *const metadata_list_names[LIST_COUNT] = {"llvm.module.flags", "llvm.dbg.cu", "llvm.ident",
                                                     "llvm.dependent-libraries"};

static void read_flags(IrModule *module, MetadataId id) {
  enum { BEHAVIOR, KEY, VALUE, FLAG_SIZE };
  Metadata list = metadata_load_tuple(module, id, &module->arena);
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

static IrStringList read_strings(IrModule *module, const MetadataId lists[LIST_COUNT], NamedList which) {
  IrStringList strings = {0};
  Metadata list = metadata_load_tuple(module, lists[which], &module->arena);
  VEC_FOR_EACH (item, &list.items) {
    Metadata node = metadata_load_tuple(module, metadata_as_node(*item), &module->arena);
    if (node.items.count != 1 || node.items.items->kind != VALUE_STRING)
      trap_reject(module->arena.trap, NO_POSITION, "each item of !%s must hold one string", metadata_list_names[which]);
    VEC_PUSH(&module->arena, &strings, node.items.items->string);
  }
  return strings;
}

void metadata_read_lists(IrModule *module, MetadataSource *source, const MetadataId lists[LIST_COUNT]) {
  enum { DEBUG_INFO_VERSION = 3, DEFAULT_DWARF_VERSION = 4 };
  module->metadata = source;
  read_flags(module, lists[LIST_FLAGS]);
  module->producers = read_strings(module, lists, LIST_PRODUCERS);
  module->libraries = read_strings(module, lists, LIST_LIBRARIES);
  module->is_pie = ir_flag_number(module, "PIE Level") != 0;
  uint64_t version = (uint64_t)ir_flag_number(module, "Dwarf Version");
  source->dwarf_version = version ? (uint32_t)MIN(version, UINT32_MAX) : DEFAULT_DWARF_VERSION;
  /* As in LLVM, debug information that does not state this version is ignored. */
  if (ir_flag_number(module, "Debug Info Version") == DEBUG_INFO_VERSION) source->units = lists[LIST_UNITS];
}
