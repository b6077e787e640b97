/* Reads the assembler's object, and adds its sections, symbols and relocations to ours. */
#include "object/assembler/output.h"
#include "object/build.h"

static _Noreturn void reject_file(const AsmOutput *output) {
  trap_raise(output->trap, ERROR_SYSTEM, NO_POSITION, "the assembler's output is not an ELF object for this target");
}

/* ---- Reading ---- */

static void read_bytes(const AsmOutput *output, String from, uint64_t offset, void *to, size_t size) {
  if (offset > from.length || size > from.length - offset) reject_file(output);
  memcpy(to, from.bytes + offset, size);
}

static Elf64_Shdr read_header(const AsmOutput *output, uint64_t table, uint64_t index) {
  Elf64_Shdr wide;
  Elf32_Shdr narrow;
  if (output->is_wide) {
    read_bytes(output, output->file, table + index * sizeof wide, &wide, sizeof wide);
    return wide;
  }
  read_bytes(output, output->file, table + index * sizeof narrow, &narrow, sizeof narrow);
  return (Elf64_Shdr){narrow.sh_name, narrow.sh_type, narrow.sh_flags, narrow.sh_addr,      narrow.sh_offset,
                      narrow.sh_size, narrow.sh_link, narrow.sh_info,  narrow.sh_addralign, narrow.sh_entsize};
}

AsmOutput *output_open(String file, Arena *arena) {
  AsmOutput *output = ARENA_NEW(arena, AsmOutput);
  *output = (AsmOutput){.trap = arena->trap, .file = file};
  union {
    Elf64_Ehdr wide;
    Elf32_Ehdr narrow;
  } start;
  read_bytes(output, file, 0, &start, sizeof start);
  if (memcmp(start.wide.e_ident, ELFMAG, SELFMAG) != 0) reject_file(output);
  output->is_wide = start.wide.e_ident[EI_CLASS] == ELFCLASS64;
  output->machine = start.wide.e_machine;
  uint64_t table = output->is_wide ? start.wide.e_shoff : start.narrow.e_shoff;
  uint32_t count = output->is_wide ? start.wide.e_shnum : start.narrow.e_shnum;
  output->name_header = output->is_wide ? start.wide.e_shstrndx : start.narrow.e_shstrndx;
  if (!count)
    trap_reject(arena->trap, NO_POSITION,
                "the module has too much inline assembly; up to 30,000 statements are supported");

  output->header_count = count;
  output->headers = ARENA_ARRAY(arena, Elf64_Shdr, count);
  output->placements = ARENA_ZEROED(arena, Placement, count);
  for (uint32_t i = 0; i < count; i++) output->headers[i] = read_header(output, table, i);
  return output;
}

String output_contents(const AsmOutput *output, uint32_t index) {
  if (index >= output->header_count) reject_file(output);
  const Elf64_Shdr *header = &output->headers[index];
  if (header->sh_offset > output->file.length || header->sh_size > output->file.length - header->sh_offset)
    reject_file(output);
  return (String){output->file.bytes + header->sh_offset, (size_t)header->sh_size};
}

static String read_string(const AsmOutput *output, uint32_t table, uint32_t offset) {
  String strings = output_contents(output, table);
  if (offset >= strings.length) reject_file(output);
  return (String){strings.bytes + offset, strnlen(strings.bytes + offset, strings.length - offset)};
}

String output_section_name(const AsmOutput *output, uint32_t header) {
  return read_string(output, output->name_header, output->headers[header].sh_name);
}

static Elf64_Sym read_symbol(const AsmOutput *output, uint32_t table, uint64_t index) {
  Elf64_Sym wide;
  Elf32_Sym narrow;
  if (output->is_wide) {
    read_bytes(output, output_contents(output, table), index * sizeof wide, &wide, sizeof wide);
    return wide;
  }
  read_bytes(output, output_contents(output, table), index * sizeof narrow, &narrow, sizeof narrow);
  return (Elf64_Sym){narrow.st_name, narrow.st_info, narrow.st_other, narrow.st_shndx, narrow.st_value, narrow.st_size};
}

/* ---- Adding to the object ---- */

typedef struct Importer {
  const AsmOutput *output;
  Object *object;
  GroupId *groups;   /* By header. */
  SymbolId *symbols; /* By the file's index. */
  uint64_t symbol_count;
  uint32_t symbol_table;
} Importer;

void asm_place_function(AsmOutput *output, const AsmFunction *assembly, const PlacedFunction *function) {
  VEC_FOR_EACH (place, &function->statements)
    output->placements[assembly->statements.items[place->number].section] =
        (Placement){function->section, place->offset};
}

static String symbol_name(const Importer *importer, const Elf64_Sym *symbol) {
  const AsmOutput *output = importer->output;
  if (ELF64_ST_TYPE(symbol->st_info) == STT_SECTION && symbol->st_shndx < output->header_count)
    return output_section_name(output, symbol->st_shndx);
  return read_string(output, output->headers[importer->symbol_table].sh_link, symbol->st_name);
}

static void import_group(const Importer *importer, uint32_t header) {
  const AsmOutput *output = importer->output;
  Object *object = importer->object;
  String words = output_contents(output, header);
  uint32_t word;
  read_bytes(output, words, 0, &word, sizeof word);
  Elf64_Sym signature = read_symbol(output, importer->symbol_table, output->headers[header].sh_info);
  SymbolId symbol = object_named_symbol(object, symbol_name(importer, &signature));
  const IrGlobal *global = object_symbol_at(object, symbol)->global;
  bool is_known = global && global->comdat && string_equal(global->comdat->name, global->name);
  GroupId group = is_known ? global->comdat->index + 1 : object->groups.count;
  if (!is_known) VEC_PUSH(object->arena, &object->groups, (Group){symbol, word & GRP_COMDAT});
  for (size_t offset = sizeof word; offset < words.length; offset += sizeof word) {
    read_bytes(output, words, offset, &word, sizeof word);
    if (word < output->header_count) importer->groups[word] = group;
  }
}

static bool has_own_contents(const AsmOutput *output, uint32_t header) {
  uint32_t type = output->headers[header].sh_type;
  String name = output_section_name(output, header);
  return type != SHT_SYMTAB && type != SHT_STRTAB && type != SHT_REL && type != SHT_RELA && type != SHT_GROUP &&
         !string_starts_with(name, STRING(STATEMENT_PREFIX)) && !string_equal(name, STRING(".ARM.attributes"));
}

static void import_section(const Importer *importer, uint32_t index) {
  const AsmOutput *output = importer->output;
  const Elf64_Shdr *header = &output->headers[index];
  SectionKey key = {.name = output_section_name(output, index),
                    .flags = header->sh_flags & ~(uint64_t)(SHF_GROUP | SHF_LINK_ORDER),
                    .type = header->sh_type,
                    .entry_size = header->sh_flags & SHF_MERGE ? (uint32_t)header->sh_entsize : 0,
                    .group = importer->groups[index]};
  if (header->sh_flags & SHF_LINK_ORDER && header->sh_link < output->header_count)
    key.link = output->placements[header->sh_link].section;
  uint32_t alignment = (uint32_t)header->sh_addralign;
  if (string_equal(key.name, STRING(".eh_frame"))) { /* Padding would end the table. */
    key.type = SHT_PROGBITS;
    alignment = 4;
  }
  const char *bytes = header->sh_type == SHT_NOBITS ? NULL : output_contents(output, index).bytes;
  SectionId section = object_section(importer->object, key);
  output->placements[index] =
      (Placement){section, object_append(importer->object, section, bytes, header->sh_size, alignment)};
}

static SymbolId import_symbol(const Importer *importer, const Elf64_Sym *from) {
  const AsmOutput *output = importer->output;
  Object *object = importer->object;
  String name = symbol_name(importer, from);
  uint8_t type = ELF64_ST_TYPE(from->st_info), binding = ELF64_ST_BIND(from->st_info);
  if (type == STT_FILE) return 0;

  Placement place = {from->st_shndx == SHN_ABS      ? SECTION_ABSOLUTE
                     : from->st_shndx == SHN_COMMON ? SECTION_COMMON
                                                    : 0,
                     0};
  if (from->st_shndx && from->st_shndx < output->header_count) {
    place = output->placements[from->st_shndx];
    /* A statement that cannot be reached has no place, but a table may still list it. */
    if (!place.section && (type == STT_SECTION || binding == STB_LOCAL)) return object_section_at(object, 1)->start;
  }
  if (type == STT_SECTION) return object_label(object, place.section, place.offset);

  bool is_mapping = binding == STB_LOCAL && string_starts_with(name, STRING("$"));
  SymbolId id = is_mapping ? object_label(object, 0, 0) : object_assembler_symbol(object, name);
  Symbol *symbol = object_symbol_at(object, id);
  if (binding == STB_WEAK) symbol->binding = STB_WEAK;
  if (ELF64_ST_VISIBILITY(from->st_other)) symbol->visibility = ELF64_ST_VISIBILITY(from->st_other);
  if (type) symbol->type = type;
  if (!place.section) return id;
  if (symbol->section || (symbol->global && object_defines(symbol->global)))
    trap_reject(output->trap, symbol->global ? symbol->global->position : NO_POSITION,
                "'%.*s' is also defined in assembly text", STRING_ARGS(name));
  symbol->name = name;
  symbol->is_temporary = false;
  symbol->section = place.section;
  symbol->value = place.offset + from->st_value;
  symbol->size = from->st_size;
  symbol->binding = binding == STB_GNU_UNIQUE ? STB_WEAK : binding;
  return id;
}

static void import_relocations(const Importer *importer, uint32_t index) {
  const AsmOutput *output = importer->output;
  const Elf64_Shdr *header = &output->headers[index];
  String entries = output_contents(output, index), contents = output_contents(output, header->sh_info);
  Placement place = output->placements[header->sh_info];
  size_t word = output->is_wide ? 8 : 4, entry_size = word * (header->sh_type == SHT_RELA ? 3 : 2);
  for (size_t start = 0; place.section && start < entries.length; start += entry_size) {
    uint64_t fields[3] = {0};
    for (size_t i = 0; i * word < entry_size; i++) read_bytes(output, entries, start + i * word, &fields[i], word);
    unsigned type_bits = output->is_wide ? 32 : 8, type = (unsigned)(fields[1] & low_bits(type_bits));
    uint64_t offset = fields[0], symbol = fields[1] >> type_bits;
    if (symbol >= importer->symbol_count || offset > contents.length) reject_file(output);

    int64_t addend = (int64_t)fields[2];
    if (header->sh_type == SHT_REL && type) {
      uint8_t field[4];
      read_bytes(output, contents, offset, field, sizeof field);
      addend = importer->object->target->load_addend(type, field);
    }
    object_relocate(importer->object, place.section, place.offset + offset, type, importer->symbols[symbol], addend);
  }
}

void asm_import(const AsmOutput *output, Object *object) {
  if (output->machine != object->target->elf_machine || output->is_wide != (object->pointer_size == 8))
    reject_file(output);
  uint32_t count = output->header_count;
  const Elf64_Shdr *headers = output->headers;
  Importer importer = {output, object, .groups = ARENA_ZEROED(object->arena, GroupId, count)};
  for (uint32_t i = 1; i < count; i++)
    if (headers[i].sh_type == SHT_SYMTAB) importer.symbol_table = i;
  for (uint32_t i = 1; i < count; i++)
    if (headers[i].sh_type == SHT_GROUP) import_group(&importer, i);
  for (int is_linked = 0; is_linked < 2; is_linked++)
    for (uint32_t i = 1; i < count; i++)
      if (has_own_contents(output, i) && !(headers[i].sh_flags & SHF_LINK_ORDER) == !is_linked)
        import_section(&importer, i);

  importer.symbol_count =
      output_contents(output, importer.symbol_table).length / (output->is_wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
  importer.symbols = ARENA_ZEROED(object->arena, SymbolId, importer.symbol_count);
  for (uint64_t i = 1; i < importer.symbol_count; i++) {
    Elf64_Sym symbol = read_symbol(output, importer.symbol_table, i);
    importer.symbols[i] = import_symbol(&importer, &symbol);
  }
  for (uint32_t i = 1; i < count; i++)
    if (headers[i].sh_type == SHT_REL || headers[i].sh_type == SHT_RELA) import_relocations(&importer, i);
}
