/* How Apple's assembler spells Mach-O's sections, symbols and relocations. */
#include "object/macho/parts.h"

#include <inttypes.h>

static void print_version(Buffer *out, uint32_t version) {
  buffer_printf(out, " %u, %u, %u", version >> 16, version >> 8 & 0xff, version & 0xff);
}

static void print_origin(const AssemblyWriter *writer) {
  const Object *object = writer->object;
  Buffer *out = writer->out;
  buffer_print(out, macho_has_build_version(object) ? "\t.build_version macos," : "\t.macosx_version_min");
  print_version(out, object->target->system_version);
  uint32_t sdk = macho_sdk_version(object->module, writer->arena);
  if (sdk >> 16) {
    buffer_print(out, " sdk_version");
    print_version(out, sdk);
  }
  buffer_print(out, "\n\t.subsections_via_symbols\n");
  LinkerOptions options = linker_options_read(object->module, writer->arena);
  VEC_FOR_EACH (words, &options) {
    VEC_FOR_EACH (word, words) {
      buffer_print(out, word == words->items ? "\t.linker_option " : ", ");
      assembly_print_quoted(out, *word);
    }
    buffer_put8(out, '\n');
  }
}

static void print_section_header(AssemblyWriter *writer, SectionId id) {
  const Section *section = object_section_at(writer->object, id);
  MachoSection header = macho_spell_section(&section->key, writer->arena->trap);
  buffer_print(writer->out, "\n\t.section ");
  macho_print_section(writer->out, &header);
  buffer_put8(writer->out, '\n');
  if (section->alignment > 1) buffer_printf(writer->out, "\t.p2align %u\n", lowest_bit(section->alignment));
}

static void print_symbol_attributes(const AssemblyWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  if (symbol->is_temporary && symbol->is_inner && !symbol->global) return;
  unsigned flags = macho_describe_symbol(symbol);
  if (symbol->section && symbol->binding != SYMBOL_LOCAL)
    assembly_print_line(writer, symbol->visibility >= SYMBOL_HIDDEN ? ".private_extern" : ".globl", id);
  if (flags & N_WEAK_DEF)
    assembly_print_line(writer, flags & N_WEAK_REF ? ".weak_def_can_be_hidden" : ".weak_definition", id);
  else if (flags & N_WEAK_REF)
    assembly_print_line(writer, ".weak_reference", id);
  if (flags & N_NO_DEAD_STRIP) assembly_print_line(writer, ".no_dead_strip", id);
  if (flags & N_ALT_ENTRY) assembly_print_line(writer, ".alt_entry", id);
  /* Without this, LLVM's assembler takes the distance between subsections that it has already seen for a constant. */
  if (object_is_in_section(symbol) && !symbol->is_inner) buffer_print(writer->out, "\t.p2align 0\n");
}

static uint32_t print_relocation(const AssemblyWriter *writer, const Relocation *relocation) {
  const Object *object = writer->object;
  const ObjectTarget *target = object->target;
  const Symbol *symbol = object_symbol_at(object, relocation->symbol);
  unsigned type = relocation->type;
  if (type == target->absolute32 && !relocation->minus) { /* An offset in debug information is only a number. */
    if (!object_is_in_section(symbol) || object_section_at(object, symbol->section)->key.flags & SECTION_LOADED)
      trap_reject(writer->arena->trap, symbol->global ? symbol->global->position : NO_POSITION,
                  "Mach-O cannot hold the address of '%.*s' in 32 bits", STRING_ARGS(symbol->name));
    buffer_printf(writer->out, "\t.long %" PRIu64 "\n", symbol->value + (uint64_t)relocation->addend);
    return 4;
  }
  bool is_wide = type == target->absolute64 || type == target->relative64;
  assembly_start_line(writer, is_wide ? ".quad" : ".long", relocation->symbol);
  if (type == target->relative32 || type == target->relative64) buffer_print(writer->out, "-.");
  if (relocation->minus) {
    buffer_put8(writer->out, '-');
    assembly_print_symbol(writer, relocation->minus);
  }
  if (relocation->addend) buffer_printf(writer->out, "%+" PRId64, relocation->addend);
  buffer_put8(writer->out, '\n');
  return is_wide ? 8 : 4;
}

const AssemblySyntax macho_syntax = {
    .print_origin = print_origin,
    .print_section_header = print_section_header,
    .print_symbol_attributes = print_symbol_attributes,
    .print_relocation = print_relocation,
    .aligns_by_powers = true,
};
