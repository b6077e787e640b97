/* What Mach-O wants of an object as a whole, beyond its code and data. */
#include "ir/metadata.h"
#include "object/builder.h"
#include "object/macho/parts.h"

/* A thread-local variable's symbol names a descriptor: a function that finds it, the loader's key, and its first value.
 */
static void add_descriptor(Object *object, SymbolId id) {
  Symbol variable = *object_symbol_at(object, id);
  Buffer name = {.arena = object->arena};
  buffer_put_string(&name, variable.name);
  buffer_print(&name, "$tlv$init");
  SymbolId first_value = object_subsection(object, variable.section, variable.value);
  Symbol *symbol = object_symbol_at(object, first_value);
  symbol->is_inner = variable.is_inner;
  if (!variable.is_temporary) {
    symbol->name = buffer_string(&name);
    symbol->is_temporary = false;
  }

  SectionId section = object_section(
      object, (SectionKey){STRING(MACHO_DESCRIPTOR_SECTION), .flags = SECTION_LOADED | SECTION_WRITABLE});
  uint64_t start = data_append_pointer(object, section, object_named_symbol(object, STRING("_tlv_bootstrap")));
  object_append(object, section, NULL, object->pointer_size, 1);
  data_append_pointer(object, section, first_value);
  symbol = object_symbol_at(object, id);
  symbol->section = section;
  symbol->value = start;
  symbol->is_inner = false;
}

/* Objective-C's runtime, and Swift's, read two words that the module's flags give. */
static void add_image_information(Object *object) {
  static const struct {
    const char *key;
    uint8_t shift;
  } flags[] = {{"Objective-C Garbage Collection", 0},
               {"Objective-C GC Only", 0},
               {"Objective-C Is Simulated", 0},
               {"Objective-C Class Properties", 0},
               {"Objective-C Image Swift Version", 0},
               {"Swift ABI Version", 8},
               {"Swift Minor Version", 16},
               {"Swift Major Version", 24}};
  const IrModuleFlag *section = ir_find_flag(object->module, "Objective-C Image Info Section");
  if (!section || !section->text.length) return;
  uint32_t *words = ARENA_ZEROED(object->arena, uint32_t, 2);
  words[0] = (uint32_t)ir_flag_number(object->module, "Objective-C Image Info Version");
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    words[1] |= (uint32_t)ir_flag_number(object->module, flags[i].key) << flags[i].shift;
  SectionId id = object_section(object, macho_parse_section(object, section->text, false));
  object_append(object, id, words, 2 * sizeof *words, sizeof *words);
}

bool macho_find_frame_entry(String frames, uint64_t offset, uint64_t *entry) {
  if (*entry > offset) *entry = 0;
  for (uint32_t words[2]; *entry + sizeof words <= frames.length; *entry += sizeof *words + words[0]) {
    memcpy(words, frames.bytes + *entry, sizeof words);
    if (offset - *entry < sizeof *words + words[0]) return !words[1];
  }
  return false;
}

/* A function that assembly text describes needs a compact entry too, or linkers would make one up from the rules that
 * hold at its end. Only the assembler's entries have addresses of 4 bytes. */
static void index_assembled_frames(Object *object, SectionId id) {
  enum { START = 8, SIZE = 12, END = 16 };
  Section section = *object_section_at(object, id);
  uint8_t *bytes = arena_allocate_zeroed(object->arena, section.size);
  object_copy_section(object, &section, bytes);
  uint64_t entry = 0;
  VEC_FOR_EACH (relocation, &section.relocations) {
    if (relocation->type != object->target->relative32 ||
        macho_find_frame_entry((String){(const char *)bytes, (size_t)section.size}, relocation->offset, &entry) ||
        relocation->offset != entry + START || entry + END > section.size)
      continue;
    const Symbol *base = object_symbol_at(object, relocation->symbol);
    uint32_t size;
    memcpy(&size, bytes + entry + SIZE, sizeof size);
    compact_unwind_add_dwarf(object, object_label(object, base->section, base->value + (uint64_t)relocation->addend),
                             size);
  }
}

void macho_finish(Object *object, uint64_t features) {
  (void)features;
  for (SymbolId id = 1; id <= object->module->globals.count; id++) {
    Symbol *symbol = object_symbol_at(object, id);
    const IrGlobal *global = symbol->global;
    if (!object_is_in_section(symbol)) continue;
    if (symbol->type == SYMBOL_IFUNC) trap_reject(object->arena->trap, global->position, "Mach-O has no ifuncs");
    if (global->comdat && global->comdat->deduplicates && symbol->binding == SYMBOL_GLOBAL)
      symbol->binding = SYMBOL_WEAK;
    if (symbol->type == SYMBOL_THREAD_LOCAL) add_descriptor(object, id);
  }
  for (SectionId id = 1; id < object->sections.count; id++)
    if (object_section_at(object, id)->key.type == SECTION_CALL_FRAMES) index_assembled_frames(object, id);
  add_image_information(object);
}

uint32_t macho_sdk_version(const IrModule *module, Arena *arena) {
  static const uint32_t limits[] = {UINT16_MAX, UINT8_MAX, UINT8_MAX};
  Metadata flags = metadata_load_named(module, "llvm.module.flags", arena);
  VEC_FOR_EACH (item, &flags.items) {
    Metadata flag = metadata_load_tuple(module, metadata_as_node(*item), arena);
    const MetadataValue *values = flag.items.items;
    if (flag.items.count != 3 || values[1].kind != VALUE_STRING ||
        !string_equal(values[1].string, STRING("SDK Version")) || values[2].kind != VALUE_NONE || !values[2].constant ||
        values[2].constant->type->kind != IR_TYPE_ARRAY)
      continue;
    uint32_t numbers[COUNT_OF(limits)] = {0};
    for (uint32_t i = 0; i < MIN(values[2].constant->type->count, COUNT_OF(limits)); i++) {
      const IrConstant *number = ir_constant_member(arena, values[2].constant, i);
      if (number->kind == IR_CONSTANT_BITS) numbers[i] = (uint32_t)MIN(ir_constant_word(number, 0), limits[i]);
    }
    return SYSTEM_VERSION(numbers[0], numbers[1], numbers[2]);
  }
  return 0;
}
