/* How LLVM's assembler spells COFF's sections, symbols and relocations. */
#include "object/coff/parts.h"

#include <inttypes.h>

static void print_flags(Buffer *out, uint32_t characteristics) {
  static const struct {
    uint32_t bit;
    char letter;
  } letters[] = {{IMAGE_SCN_CNT_INITIALIZED_DATA, 'd'}, {IMAGE_SCN_CNT_UNINITIALIZED_DATA, 'b'},
                 {IMAGE_SCN_MEM_EXECUTE, 'x'},          {IMAGE_SCN_LNK_REMOVE, 'n'},
                 {IMAGE_SCN_MEM_DISCARDABLE, 'D'},      {IMAGE_SCN_LNK_INFO, 'i'}};
  for (size_t i = 0; i < COUNT_OF(letters); i++)
    if (characteristics & letters[i].bit) buffer_put8(out, (uint8_t)letters[i].letter);
  buffer_put8(out, characteristics & IMAGE_SCN_MEM_WRITE ? 'w' : characteristics & IMAGE_SCN_MEM_READ ? 'r' : 'y');
}

static void print_section_header(AssemblyWriter *writer, SectionId id) {
  static const char *const selections[] = {
      [IMAGE_COMDAT_SELECT_NODUPLICATES] = "one_only",   [IMAGE_COMDAT_SELECT_ANY] = "discard",
      [IMAGE_COMDAT_SELECT_SAME_SIZE] = "same_size",     [IMAGE_COMDAT_SELECT_EXACT_MATCH] = "same_contents",
      [IMAGE_COMDAT_SELECT_ASSOCIATIVE] = "associative", [IMAGE_COMDAT_SELECT_LARGEST] = "largest"};
  const Section *section = object_section_at(writer->object, id);
  CoffSpelling spelling = coff_spell_section(writer->object, id, writer->arena);
  Buffer *out = writer->out;
  buffer_print(out, "\n\t.section ");
  assembly_print_section_name(out, spelling.name);
  buffer_print(out, ",\"");
  print_flags(out, spelling.characteristics);
  buffer_put8(out, '"');
  if (spelling.key) {
    buffer_printf(out, ",%s,", selections[spelling.selection]);
    assembly_print_symbol(writer, spelling.key);
  }

  Buffer identity = {.arena = writer->arena};
  buffer_put32(&identity, spelling.key);
  buffer_put_string(&identity, spelling.name);
  uint32_t *earlier = table_enter(&writer->section_names, writer->arena, buffer_string(&identity));
  if (*earlier != TABLE_ABSENT) buffer_printf(out, ",unique,%u", id);
  *earlier = id;
  buffer_put8(out, '\n');
  if (spelling.selection && !spelling.key) buffer_printf(out, "\t.linkonce %s\n", selections[spelling.selection]);
  if (section->alignment > 1) buffer_printf(out, "\t.p2align %u\n", lowest_bit(section->alignment));
}

static void print_symbol_attributes(const AssemblyWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  bool is_local = symbol->binding == SYMBOL_LOCAL, is_function = symbol->type == SYMBOL_FUNCTION;
  if (symbol->is_temporary) return;
  if (object_is_in_section(symbol) && (is_function || (symbol->global && symbol->global->linkage == IR_LINK_PRIVATE))) {
    assembly_start_line(writer, ".def", id);
    buffer_printf(writer->out, "; .scl %d; .type %d; .endef\n",
                  is_local ? IMAGE_SYM_CLASS_STATIC : IMAGE_SYM_CLASS_EXTERNAL,
                  is_function ? IMAGE_SYM_TYPE_FUNCTION : 0);
  }
  if (coff_is_weak(writer->object, symbol))
    assembly_print_line(writer, ".weak", id);
  else if (symbol->section && !is_local)
    assembly_print_line(writer, ".globl", id);
}

static uint32_t print_relocation(const AssemblyWriter *writer, const Relocation *relocation) {
  const ObjectTarget *target = writer->object->target;
  const CoffRelocationForm *form = coff_form_of(writer->object, relocation, writer->arena->trap);
  const char *directive = form->size == 8 ? ".quad" : ".long";
  if (form->type == target->image_relative32) directive = ".rva";
  if (form->type == target->section_number) directive = ".secidx";
  if (form->type == target->section_relative32 || form->type == target->tls_offset) directive = ".secrel32";
  assembly_start_line(writer, directive, relocation->symbol);
  if (form->type == target->relative32) buffer_print(writer->out, "-.");
  if (relocation->addend) buffer_printf(writer->out, "%+" PRId64, relocation->addend);
  buffer_put8(writer->out, '\n');
  return form->size;
}

const AssemblySyntax coff_syntax = {
    .print_section_header = print_section_header,
    .print_symbol_attributes = print_symbol_attributes,
    .print_relocation = print_relocation,
    .aligns_by_powers = true,
};
