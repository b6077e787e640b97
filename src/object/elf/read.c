/* Reads an ELF file of either class. It may be damaged in any way, so every read is checked. */
#include "object/bounds.h"
#include "object/elf/parts.h"

typedef struct ElfReader {
  Arena *arena;
  Damage damage;
  String bytes;
  bool is_wide;
  const ElfMachine *machine;
  ObjectFile *file;
  Elf64_Shdr *headers;
  uint32_t *first_symbols;     /* By header: where a symbol table's entries start among the file's. */
  uint32_t *extended_sections; /* By header: the table of a symbol table's large section numbers, or 0. */
  uint64_t table_bytes;        /* Read so far. Tables do not overlap, so the file's size limits the work. */
} ElfReader;

static uint64_t read_integer(const ElfReader *reader, String bytes, uint64_t start, size_t size) {
  uint64_t value = 0;
  memcpy(&value, checked_slice(reader->damage, bytes, start, size).bytes, size);
  return value;
}

/* A member of one of ELF's structures, in the file's class. */
#define SIZE_OF(reader, Type) ((reader)->is_wide ? sizeof(Elf64_##Type) : sizeof(Elf32_##Type))
#define MEMBER_OF(Type, member) offsetof(Type, member), sizeof(((Type *)0)->member)
#define MEMBER(reader, bytes, Type, member)                                                                            \
  read_member(reader, bytes, MEMBER_OF(Elf64_##Type, member), MEMBER_OF(Elf32_##Type, member))

static uint64_t read_member(const ElfReader *reader, String bytes, size_t wide_start, size_t wide_size, size_t start,
                            size_t size) {
  return reader->is_wide ? read_integer(reader, bytes, wide_start, wide_size)
                         : read_integer(reader, bytes, start, size);
}

static FileSection *section_at(const ElfReader *reader, uint64_t index) {
  if (index >= reader->file->sections.count) report_damage(reader->damage);
  return &reader->file->sections.items[index];
}

static String take_table(ElfReader *reader, uint32_t index) {
  String table = section_at(reader, index)->bytes;
  if ((reader->table_bytes += table.length) > reader->bytes.length) report_damage(reader->damage);
  return table;
}

static String string_at(const ElfReader *reader, uint64_t section, uint64_t offset) {
  String strings = section_at(reader, section)->bytes;
  const char *start = checked_slice(reader->damage, strings, offset, 1).bytes;
  const char *end = memchr(start, 0, strings.length - (size_t)offset);
  if (!end) report_damage(reader->damage);
  return (String){start, (size_t)(end - start)};
}

static Elf64_Shdr read_header(const ElfReader *reader, String bytes) {
#define FIELD(member) .member = (__typeof__((Elf64_Shdr){0}.member))MEMBER(reader, bytes, Shdr, member)
  return (Elf64_Shdr){FIELD(sh_name), FIELD(sh_type), FIELD(sh_flags), FIELD(sh_addr),      FIELD(sh_offset),
                      FIELD(sh_size), FIELD(sh_link), FIELD(sh_info),  FIELD(sh_addralign), FIELD(sh_entsize)};
#undef FIELD
}

static bool is_bookkeeping(const ElfReader *reader, uint32_t type) {
  return type == SHT_NULL || type == SHT_SYMTAB || type == SHT_SYMTAB_SHNDX || type == SHT_STRTAB || type == SHT_REL ||
         type == SHT_RELA || type == SHT_GROUP || type == reader->machine->attributes_type;
}

static void read_sections(ElfReader *reader) {
  String bytes = reader->bytes;
  uint64_t start = MEMBER(reader, bytes, Ehdr, e_shoff), size = SIZE_OF(reader, Shdr);
  if (!start) return;
  String table = checked_slice(reader->damage, bytes, start, bytes.length - MIN(start, bytes.length));
  uint64_t count = MEMBER(reader, bytes, Ehdr, e_shnum), names = MEMBER(reader, bytes, Ehdr, e_shstrndx);
  if (!count) count = MEMBER(reader, table, Shdr, sh_size);
  if (names == SHN_XINDEX) names = MEMBER(reader, table, Shdr, sh_link);
  if (count > table.length / size) report_damage(reader->damage);

  reader->headers = ARENA_ARRAY(reader->arena, Elf64_Shdr, count);
  reader->first_symbols = ARENA_ZEROED(reader->arena, uint32_t, count);
  reader->extended_sections = ARENA_ZEROED(reader->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    Elf64_Shdr header = reader->headers[i] = read_header(reader, checked_slice(reader->damage, table, i * size, size));
    FileSection section = {.size = header.sh_size,
                           .address = header.sh_addr,
                           .alignment = (uint32_t)header.sh_addralign,
                           .is_bookkeeping = is_bookkeeping(reader, header.sh_type)};
    if (header.sh_type != SHT_NULL && header.sh_type != SHT_NOBITS)
      section.bytes = checked_slice(reader->damage, bytes, header.sh_offset, header.sh_size);
    VEC_PUSH(reader->arena, &reader->file->sections, section);
  }
  for (uint32_t i = 0; i < count; i++) {
    const Elf64_Shdr *header = &reader->headers[i];
    SectionKey *key = &section_at(reader, i)->key;
    key->name = string_at(reader, names, header->sh_name);
    elf_decode_section(reader->machine, header, key);
    if (header->sh_flags & SHF_MERGE) key->entry_size = (uint32_t)header->sh_entsize;
    if (header->sh_link >= count) continue;
    if (header->sh_flags & SHF_LINK_ORDER) key->link = header->sh_link;
    if (header->sh_type == SHT_SYMTAB_SHNDX) reader->extended_sections[header->sh_link] = i;
  }
}

static SectionId symbol_section(const ElfReader *reader, uint32_t table, uint64_t index, uint64_t number) {
  if (number == SHN_XINDEX)
    number = read_integer(reader, section_at(reader, reader->extended_sections[table])->bytes, 4 * index, 4);
  else if (number >= SHN_LORESERVE)
    return number == SHN_ABS ? SECTION_ABSOLUTE : SECTION_COMMON;
  return number < reader->file->sections.count ? (SectionId)number : 0;
}

static void read_symbols(ElfReader *reader, uint32_t table) {
  String entries = take_table(reader, table);
  size_t size = SIZE_OF(reader, Sym);
  reader->first_symbols[table] = reader->file->symbols.count - 1;
  for (size_t i = 1; i < entries.length / size; i++) {
    String entry = checked_slice(reader->damage, entries, i * size, size);
    Symbol symbol = {.name = string_at(reader, reader->headers[table].sh_link, MEMBER(reader, entry, Sym, st_name)),
                     .value = MEMBER(reader, entry, Sym, st_value),
                     .size = MEMBER(reader, entry, Sym, st_size),
                     .section = symbol_section(reader, table, i, MEMBER(reader, entry, Sym, st_shndx))};
    elf_decode_symbol(&(Elf64_Sym){.st_info = (uint8_t)MEMBER(reader, entry, Sym, st_info),
                                   .st_other = (uint8_t)MEMBER(reader, entry, Sym, st_other)},
                      &symbol);
    if (symbol.type == SYMBOL_SECTION && object_is_in_section(&symbol))
      symbol.name = section_at(reader, symbol.section)->key.name;
    VEC_PUSH(reader->arena, &reader->file->symbols, symbol);
  }
}

static SymbolId symbol_at(const ElfReader *reader, uint32_t table, uint64_t index) {
  if (!index) return 0;
  if (table >= reader->file->sections.count || reader->first_symbols[table] + index >= reader->file->symbols.count)
    report_damage(reader->damage);
  return reader->first_symbols[table] + (SymbolId)index;
}

static void read_relocations(ElfReader *reader, uint32_t table) {
  const Elf64_Shdr *header = &reader->headers[table];
  ObjectFile *file = reader->file;
  RelocationVec *relocations =
      file->is_linked ? &file->load_relocations : &section_at(reader, header->sh_info)->relocations;
  bool has_addends = header->sh_type == SHT_RELA;
  file->has_addends_in_fields |= !has_addends;
  String entries = take_table(reader, table);
  size_t size = has_addends ? SIZE_OF(reader, Rela) : SIZE_OF(reader, Rel);
  unsigned type_bits = reader->is_wide ? 32 : 8;
  for (size_t i = 0; i < entries.length / size; i++) {
    String entry = checked_slice(reader->damage, entries, i * size, size);
    uint64_t info = MEMBER(reader, entry, Rel, r_info),
             addend = has_addends ? MEMBER(reader, entry, Rela, r_addend) : 0;
    Relocation relocation = {MEMBER(reader, entry, Rel, r_offset), sign_extend(addend, 8 * file->pointer_size),
                             symbol_at(reader, header->sh_link, info >> type_bits),
                             (uint32_t)(info & low_bits(type_bits)), 0};
    VEC_PUSH(reader->arena, relocations, relocation);
  }
}

static void read_group(ElfReader *reader, uint32_t table) {
  const Elf64_Shdr *header = &reader->headers[table];
  String words = take_table(reader, table);
  for (size_t start = 4; start < words.length; start += 4)
    section_at(reader, read_integer(reader, words, start, 4))->key.group = reader->file->groups.count;
  Group group = {symbol_at(reader, header->sh_link, header->sh_info),
                 .deduplicates = read_integer(reader, words, 0, 4) & GRP_COMDAT};
  VEC_PUSH(reader->arena, &reader->file->groups, group);
}

ObjectFile *elf_read(String bytes, ErrorKind damage, Arena *arena) {
  /* The full table of symbols comes before the loader's, so that its name for a function is the first. */
  static const struct {
    uint32_t type;
    void (*read)(ElfReader *reader, uint32_t table);
  } tables[] = {{SHT_SYMTAB, read_symbols},
                {SHT_DYNSYM, read_symbols},
                {SHT_GROUP, read_group},
                {SHT_REL, read_relocations},
                {SHT_RELA, read_relocations}};
  if (bytes.length < EI_NIDENT || !string_starts_with(bytes, STRING(ELFMAG))) return NULL;
  if (bytes.bytes[EI_DATA] != ELFDATA2LSB) trap_raise(arena->trap, damage, NO_POSITION, "not a little-endian ELF file");
  ObjectFile *file = ARENA_NEW(arena, ObjectFile);
  ElfReader reader = {arena, {arena->trap, damage, "ELF"}, bytes, bytes.bytes[EI_CLASS] == ELFCLASS64, .file = file};
  reader.machine = elf_machine_numbered((unsigned)MEMBER(&reader, bytes, Ehdr, e_machine));
  file->architecture = reader.machine->architecture;
  file->pointer_size = reader.is_wide ? 8 : 4;
  file->is_linked = MEMBER(&reader, bytes, Ehdr, e_type) != ET_REL;
  VEC_PUSH(arena, &file->symbols, (Symbol){0});
  VEC_PUSH(arena, &file->groups, (Group){0});
  read_sections(&reader);
  for (size_t kind = 0; kind < COUNT_OF(tables); kind++)
    for (uint32_t i = 0; i < file->sections.count; i++)
      if (reader.headers[i].sh_type == tables[kind].type) tables[kind].read(&reader, i);
  return file;
}
