/* How GNU as spells ELF's sections, symbols and relocations. */
#include "object/elf/parts.h"

#include <inttypes.h>

static void print_origin(const AssemblyWriter *writer) {
  const Object *object = writer->object;
  if (object->module->source_filename.length) {
    String file = object->module->source_filename;
    buffer_print(writer->out, "\t.file ");
    assembly_print_quoted(writer->out, (String){file.bytes, strnlen(file.bytes, file.length)});
    buffer_put8(writer->out, '\n');
  }
  VEC_FOR_EACH (producer, &object->module->producers) {
    buffer_print(writer->out, "\t.ident ");
    assembly_print_quoted(writer->out, (String){producer->bytes, strnlen(producer->bytes, producer->length)});
    buffer_put8(writer->out, '\n');
  }
}

static void print_symbol_attributes(const AssemblyWriter *writer, SymbolId id) {
  static const char *const types[] = {[SYMBOL_VARIABLE] = "object",
                                      [SYMBOL_FUNCTION] = "function",
                                      [SYMBOL_THREAD_LOCAL] = "tls_object",
                                      [SYMBOL_IFUNC] = "gnu_indirect_function"};
  static const char *const visibilities[] = {
      [SYMBOL_INTERNAL] = ".internal", [SYMBOL_HIDDEN] = ".hidden", [SYMBOL_PROTECTED] = ".protected"};
  const Symbol *symbol = object_symbol_at(writer->object, id);
  if (symbol->binding == SYMBOL_WEAK) assembly_print_line(writer, ".weak", id);
  if (symbol->binding == SYMBOL_GLOBAL && symbol->section) assembly_print_line(writer, ".globl", id);
  if (symbol->has_variant_convention) assembly_print_line(writer, ".variant_pcs", id);
  if (symbol->visibility) assembly_print_line(writer, visibilities[symbol->visibility], id);
  if (symbol->type < COUNT_OF(types) && types[symbol->type]) {
    assembly_start_line(writer, ".type", id);
    buffer_printf(writer->out, ", %c%s\n", elf_machine_of(writer->object)->type_prefix, types[symbol->type]);
  }
  if (symbol->size && !symbol->is_temporary) {
    assembly_start_line(writer, ".size", id);
    buffer_printf(writer->out, ", %" PRIu64 "\n", symbol->size);
  }
}

/* A client may cut LLVM's map out of the text, to put in a table of its own. So a tie to that map is weak. */
static void print_tie(const AssemblyWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  if (!object_is_in_section(symbol) ||
      !string_equal(object_section_at(writer->object, symbol->section)->key.name, STRING(MAP_LLVM_SECTION))) {
    assembly_print_line(writer, ".reloc ., BFD_RELOC_NONE,", id);
    return;
  }
  buffer_printf(writer->out, "\t.weakref .Lmap$%u, ", id);
  assembly_print_symbol(writer, id);
  buffer_printf(writer->out, "\n\t.reloc ., BFD_RELOC_NONE, .Lmap$%u\n", id);
}

static uint32_t print_relocation(const AssemblyWriter *writer, const Relocation *relocation) {
  const Object *object = writer->object;
  const ObjectTarget *target = object->target;
  const struct {
    uint32_t type, size;
    const char *suffix;
  } forms[] = {
      {target->absolute64, 8, ""},
      {target->absolute32, 4, ""},
      {target->relative32, 4, "-."},
      {target->call_relative32, 4, "@PLT"},
      {target->relative64, 8, "-."},
      {target->type_info, 4, "(target2)"},
      {target->tls_offset, object->pointer_size, elf_machine_of(object)->tls_suffix},
  };
  if (!relocation->type) {
    print_tie(writer, relocation->symbol);
    return 0;
  }
  if (relocation->type == target->relative31) {
    assembly_print_line(writer, ".reloc ., R_ARM_PREL31,", relocation->symbol);
    buffer_printf(writer->out, "\t.long %" PRId64 "\n", relocation->addend);
    return 4;
  }
  for (size_t i = 0; i < COUNT_OF(forms); i++) {
    if (forms[i].type != relocation->type) continue;
    assembly_start_line(writer, forms[i].size == 8 ? ".quad" : ".long", relocation->symbol);
    buffer_print(writer->out, forms[i].suffix);
    if (relocation->addend) buffer_printf(writer->out, "%+" PRId64, relocation->addend);
    buffer_put8(writer->out, '\n');
    return forms[i].size;
  }
  trap_bug(writer->arena->trap, "no text for relocation %u in data", relocation->type);
}

static void print_section_type(const AssemblyWriter *writer, uint32_t type) {
  static const char *const names[] = {[SHT_PROGBITS] = "progbits",     [SHT_NOTE] = "note",
                                      [SHT_NOBITS] = "nobits",         [SHT_INIT_ARRAY] = "init_array",
                                      [SHT_FINI_ARRAY] = "fini_array", [SHT_PREINIT_ARRAY] = "preinit_array"};
  buffer_put8(writer->out, (uint8_t)elf_machine_of(writer->object)->type_prefix);
  if (type < COUNT_OF(names) && names[type])
    buffer_print(writer->out, names[type]);
  else
    buffer_printf(writer->out, "%#x", type);
}

static void print_section_header(AssemblyWriter *writer, SectionId id) {
  static const struct {
    uint32_t flag;
    char letter;
  } letters[] = {{SHF_ALLOC, 'a'},      {SHF_WRITE, 'w'},  {SHF_EXECINSTR, 'x'},  {SHF_MERGE, 'M'},
                 {SHF_STRINGS, 'S'},    {SHF_TLS, 'T'},    {SHF_LINK_ORDER, 'o'}, {SHF_GROUP, 'G'},
                 {SHF_GNU_RETAIN, 'R'}, {SHF_EXCLUDE, 'e'}};
  const Object *object = writer->object;
  const Section *section = object_section_at(object, id);
  const SectionKey *key = &section->key;
  const ElfMachine *machine = elf_machine_of(object);
  uint64_t flags = elf_section_flags(machine, key);
  Buffer *out = writer->out;
  buffer_print(out, "\n\t.section ");
  assembly_print_section_name(out, key->name);
  buffer_print(out, ",\"");
  for (size_t i = 0; i < COUNT_OF(letters); i++)
    if (flags & letters[i].flag) buffer_put8(out, (uint8_t)letters[i].letter);
  if (flags & machine->large_flag) buffer_put8(out, 'l');
  buffer_print(out, "\",");
  print_section_type(writer, elf_section_type(machine, key));
  if (flags & SHF_MERGE) buffer_printf(out, ",%u", key->entry_size);
  if (key->link) {
    buffer_put8(out, ',');
    assembly_print_symbol(writer, object_section_at(object, key->link)->start);
  }
  if (key->group) {
    const Group *group = &object->groups.items[key->group];
    buffer_put8(out, ',');
    assembly_print_section_name(out, object_symbol_at(object, group->signature)->name);
    if (group->deduplicates) buffer_print(out, ",comdat");
  }
  uint32_t *first_of_name = table_enter(&writer->section_names, writer->arena, key->name);
  if (*first_of_name != TABLE_ABSENT) buffer_printf(out, ",unique,%u", id);
  *first_of_name = id;
  buffer_put8(out, '\n');
  if (section->alignment > 1) buffer_printf(out, "\t.balign %u\n", section->alignment);
}

const AssemblySyntax elf_syntax = {
    .print_origin = print_origin,
    .print_section_header = print_section_header,
    .print_symbol_attributes = print_symbol_attributes,
    .print_relocation = print_relocation,
};
