/* Reads a COFF object or a 64-bit image. It may be damaged in any way, so every read is checked. */
#include "object/bounds.h"
#include "object/coff/parts.h"
#include "support/words.h"

typedef struct CoffReader {
  Arena *arena;
  Damage damage;
  String bytes, symbols, strings;
  ObjectFile *file;
  const CoffMachine *machine;
  uint32_t symbol_size;
  uint64_t image_base;
  CoffSection *headers; /* By SectionId. */
  Table suffixes;       /* From the end of a comdat section's name to the section. */
} CoffReader;

static String long_name(const CoffReader *reader, uint64_t offset) {
  return string_of(checked_slice(reader->damage, reader->strings, offset, 1).bytes);
}

static String short_name(const CoffReader *reader, const char *name) {
  return arena_copy_string(reader->arena, (String){name, strnlen(name, COFF_NAME_BYTES)});
}

static String section_name(const CoffReader *reader, const CoffSection *header) {
  String name = short_name(reader, header->name);
  uint64_t offset = 0;
  if (words_take_prefix(&name, "//")) {
    for (size_t i = 0; i < name.length; i++)
      offset = 64 * offset + strcspn(COFF_BASE64_DIGITS, (char[]){name.bytes[i], 0});
  } else if (!words_take_prefix(&name, "/") || !word_to_number(name, UINT32_MAX, &offset)) {
    return name;
  }
  return long_name(reader, offset);
}

static void read_sections(CoffReader *reader, uint64_t start, uint32_t count) {
  String table = checked_slice(reader->damage, reader->bytes, start, count * (uint64_t)sizeof(CoffSection));
  reader->headers = ARENA_ARRAY(reader->arena, CoffSection, count + 1);
  memcpy(reader->headers + 1, table.bytes, table.length);
  for (const CoffSection *header = reader->headers + 1; header <= reader->headers + count; header++) {
    unsigned alignment = header->characteristics >> IMAGE_SCN_ALIGN_SHIFT & 15;
    FileSection section = {coff_key_of(section_name(reader, header), header->characteristics), .size = header->size,
                           .alignment = alignment ? 1U << (alignment - 1) : 16};
    if (reader->file->is_linked) {
      section.size = MIN(header->size, header->virtual_size);
      section.address = reader->image_base + header->address;
    }
    if (header->bytes) section.bytes = checked_slice(reader->damage, reader->bytes, header->bytes, section.size);
    VEC_PUSH(reader->arena, &reader->file->sections, section);
  }
}

/* ---- Symbols ---- */

static CoffSymbol entry_at(const CoffReader *reader, uint64_t place) {
  const char *bytes =
      checked_slice(reader->damage, reader->symbols, place * reader->symbol_size, reader->symbol_size).bytes;
  CoffSymbol entry = {0};
  size_t tail = sizeof entry - offsetof(CoffSymbol, type);
  size_t head = (reader->symbol_size == COFF_SYMBOL_BYTES ? COFF_SYMBOL_BYTES : sizeof entry) - tail;
  memcpy(&entry, bytes, head);
  memcpy((char *)&entry + offsetof(CoffSymbol, type), bytes + head, tail);
  if (reader->symbol_size == COFF_SYMBOL_BYTES && entry.section > COFF_MAX_SECTIONS) entry.section -= UINT16_MAX + 1;
  if (entry.section >= (int64_t)reader->file->sections.count) report_damage(reader->damage);
  return entry;
}

static void read_auxiliary(const CoffReader *reader, uint64_t place, void *record) {
  memcpy(record,
         checked_slice(reader->damage, reader->symbols, (place + 1) * reader->symbol_size, reader->symbol_size).bytes,
         reader->symbol_size);
}

static void set_value(const CoffReader *reader, Symbol *symbol, const CoffSymbol *entry) {
  symbol->value = entry->value;
  if (entry->type == IMAGE_SYM_TYPE_FUNCTION) symbol->type = SYMBOL_FUNCTION;
  if (entry->section > 0) {
    symbol->section = (SectionId)entry->section;
    symbol->value += reader->file->sections.items[symbol->section].address;
  } else if (entry->section == IMAGE_SYM_ABSOLUTE) {
    symbol->section = SECTION_ABSOLUTE;
  } else if (!entry->section && entry->value) {
    symbol->section = SECTION_COMMON;
    symbol->size = entry->value;
    symbol->value = MIN(BIT(highest_bit(entry->value)), 32);
  }
}

/* A comdat's group has the section's own symbol for a signature, until its key is found. */
static void read_comdat(CoffReader *reader, SectionId id, uint32_t place) {
  ObjectFile *file = reader->file;
  CoffSectionRecord record = {0};
  read_auxiliary(reader, place, &record);
  SectionKey *key = &file->sections.items[id].key;
  String suffix = key->name;
  words_take(&suffix, '$');
  uint32_t *namesake = table_enter(&reader->suffixes, reader->arena, suffix);
  uint32_t leader =
      record.leader_low | (reader->symbol_size == COFF_SYMBOL_BYTES ? 0 : (uint32_t)record.leader_high << 16);
  if (record.selection == IMAGE_COMDAT_SELECT_ASSOCIATIVE) {
    if (leader >= file->sections.count) report_damage(reader->damage);
    key->link = leader;
  } else if (suffix.length && *namesake != TABLE_ABSENT) {
    key->link = *namesake;
  } else {
    *namesake = id;
    key->group = file->groups.count;
    VEC_PUSH(reader->arena, &file->groups, coff_group_of(record.selection));
    VEC_LAST(&file->groups).signature = place + 1;
  }
}

static Symbol read_symbol(CoffReader *reader, const CoffSymbol *entry, uint32_t place) {
  ObjectFile *file = reader->file;
  Symbol symbol = {entry->long_name[0] ? short_name(reader, entry->name) : long_name(reader, entry->long_name[1]),
                   .binding = entry->storage_class == IMAGE_SYM_CLASS_EXTERNAL ? SYMBOL_GLOBAL : SYMBOL_LOCAL};
  set_value(reader, &symbol, entry);
  bool is_fallback = string_starts_with(symbol.name, STRING(".weak."));
  if (entry->storage_class == IMAGE_SYM_CLASS_FILE || (is_fallback && !file->is_linked)) {
    symbol.type = SYMBOL_SOURCE_FILE;
  } else if (entry->storage_class == IMAGE_SYM_CLASS_WEAK_EXTERNAL && entry->auxiliary_count) {
    CoffWeakRecord record;
    read_auxiliary(reader, place, &record);
    CoffSymbol fallback = entry_at(reader, record.fallback);
    if (fallback.section > 0) set_value(reader, &symbol, &fallback);
    symbol.binding = SYMBOL_WEAK;
  } else if (entry->section > 0 && entry->auxiliary_count && !entry->type && symbol.binding == SYMBOL_LOCAL) {
    symbol.type = SYMBOL_SECTION;
    if (reader->headers[entry->section].characteristics & IMAGE_SCN_LNK_COMDAT)
      read_comdat(reader, symbol.section, place);
  } else if (entry->section > 0 && file->sections.items[entry->section].key.group) {
    Group *group = &file->groups.items[file->sections.items[entry->section].key.group];
    if (file->symbols.items[group->signature].type == SYMBOL_SECTION) group->signature = place + 1;
  }
  return symbol;
}

/* An auxiliary record has a place too, and is ignored as the name of a file is. */
static void read_symbols(CoffReader *reader) {
  for (uint32_t place = 0; place < reader->symbols.length / reader->symbol_size;) {
    CoffSymbol entry = entry_at(reader, place);
    Symbol symbol = read_symbol(reader, &entry, place);
    VEC_PUSH(reader->arena, &reader->file->symbols, symbol);
    for (unsigned i = 0; i < entry.auxiliary_count; i++)
      VEC_PUSH(reader->arena, &reader->file->symbols, (Symbol){.type = SYMBOL_SOURCE_FILE});
    place += 1U + entry.auxiliary_count;
  }
}

/* ---- Relocations ---- */

static void read_relocations(const CoffReader *reader, SectionId id) {
  const CoffSection *header = &reader->headers[id];
  FileSection *section = &reader->file->sections.items[id];
  bool are_many = header->characteristics & IMAGE_SCN_LNK_NRELOC_OVFL;
  CoffRelocation entry = {.offset = header->relocation_count};
  if (are_many) CHECKED_READ(reader->damage, reader->bytes, header->relocations, entry);
  for (uint64_t i = are_many, count = entry.offset; i < count; i++) {
    CHECKED_READ(reader->damage, reader->bytes, header->relocations + i * sizeof entry, entry);
    const CoffRelocationForm *form = reader->machine->forms;
    while (form->size && form->coff_type != entry.type) form++;
    if (!form->size || entry.symbol >= reader->file->symbols.count - 1) report_damage(reader->damage);
    uint64_t field = 0;
    memcpy(&field, checked_slice(reader->damage, section->bytes, entry.offset, form->size).bytes, form->size);
    int64_t addend = sign_extend(field, 8U * form->size) - form->bias;
    VEC_PUSH(reader->arena, &section->relocations,
             (Relocation){entry.offset, addend, entry.symbol + 1, .type = form->type});
  }
}

/* ---- Headers ---- */

/* Returns the offset of the sections' headers, or 0 if the file is not COFF for the machine. */
static uint64_t read_header(CoffReader *reader, CoffBigHeader *header) {
  enum { PE_OFFSET = 0x3c, IMAGE_BASE = 24 };
  if (reader->bytes.length < sizeof(CoffHeader)) return 0;
  if (string_starts_with(reader->bytes, STRING("\0\0\xff\xff"))) {
    CHECKED_READ(reader->damage, reader->bytes, 0, *header);
    reader->symbol_size = sizeof(CoffSymbol);
    return memcmp(header->class_id, COFF_BIG_CLASS_ID, sizeof header->class_id) == 0 ? sizeof *header : 0;
  }
  uint64_t start = 0;
  if (string_starts_with(reader->bytes, STRING("MZ"))) {
    uint32_t signature;
    CHECKED_READ(reader->damage, reader->bytes, PE_OFFSET, signature);
    start = signature + (uint64_t)sizeof "PE\0";
    CHECKED_READ(reader->damage, reader->bytes, start + sizeof(CoffHeader) + IMAGE_BASE, reader->image_base);
    reader->file->is_linked = true;
  }
  CoffHeader usual;
  CHECKED_READ(reader->damage, reader->bytes, start, usual);
  *header = (CoffBigHeader){.machine = usual.machine,
                            .section_count = usual.section_count,
                            .symbols = usual.symbols,
                            .symbol_count = usual.symbol_count};
  return start + sizeof usual + usual.optional_header_size;
}

static void find_tables(CoffReader *reader, const CoffBigHeader *header) {
  if (!header->symbols) return;
  reader->symbols = checked_slice(reader->damage, reader->bytes, header->symbols,
                                  header->symbol_count * (uint64_t)reader->symbol_size);
  uint64_t start = header->symbols + (uint64_t)reader->symbols.length;
  uint32_t size;
  CHECKED_READ(reader->damage, reader->bytes, start, size);
  reader->strings = checked_slice(reader->damage, reader->bytes, start, size);
  if (size && reader->strings.bytes[size - 1]) report_damage(reader->damage);
}

ObjectFile *coff_read(String bytes, ErrorKind damage, Arena *arena) {
  ObjectFile *file = ARENA_NEW(arena, ObjectFile);
  CoffReader reader = {.arena = arena,
                       .damage = {arena->trap, damage, "COFF"},
                       .bytes = bytes,
                       .file = file,
                       .machine = &x64_coff,
                       .symbol_size = COFF_SYMBOL_BYTES};
  CoffBigHeader header;
  uint64_t sections = read_header(&reader, &header);
  if (!sections || header.machine != reader.machine->number) return NULL;
  file->architecture = reader.machine->architecture;
  file->pointer_size = 8;
  VEC_PUSH(arena, &file->sections, (FileSection){0});
  VEC_PUSH(arena, &file->symbols, (Symbol){0});
  VEC_PUSH(arena, &file->groups, (Group){0});
  find_tables(&reader, &header);
  read_sections(&reader, sections, header.section_count);
  read_symbols(&reader);
  for (SectionId id = 1; id < file->sections.count && !file->is_linked; id++) read_relocations(&reader, id);
  return file;
}
