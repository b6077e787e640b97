/* Reads a 64-bit Mach-O file, as far as its maps need: sections, symbols, and what is to be added to their data. It may
 * be damaged in any way, so every read is checked. */
#include "object/bounds.h"
#include "object/macho/parts.h"

typedef struct MachoReader {
  Arena *arena;
  Damage damage;
  String bytes;
  ObjectFile *file;
  unsigned subtractor;
  VEC(MachoSection) headers; /* Item 0 is unused. */
  VEC(MachoSegment) segments;
} MachoReader;

static void read_segment(MachoReader *reader, String command) {
  MachoSegment segment;
  CHECKED_READ(reader->damage, command, 0, segment);
  VEC_PUSH(reader->arena, &reader->segments, segment);
  for (uint64_t i = 0; i < segment.nsects; i++) {
    MachoSection header;
    CHECKED_READ(reader->damage, command, sizeof segment + i * sizeof header, header);
    if (reader->headers.count > MAX_SECT || header.align >= 32) report_damage(reader->damage);
    FileSection section = {macho_key_of(&header, reader->arena), .size = header.size,
                           .address = reader->file->is_linked ? header.addr : 0, .alignment = 1U << header.align};
    if (header.offset) section.bytes = checked_slice(reader->damage, reader->bytes, header.offset, header.size);
    VEC_PUSH(reader->arena, &reader->headers, header);
    VEC_PUSH(reader->arena, &reader->file->sections, section);
  }
}

static void read_symbols(const MachoReader *reader, const MachoSymtab *table) {
  String strings = checked_slice(reader->damage, reader->bytes, table->stroff, table->strsize);
  String entries =
      checked_slice(reader->damage, reader->bytes, table->symoff, table->nsyms * (uint64_t)sizeof(MachoSymbol));
  if (table->nsyms && (!strings.length || strings.bytes[strings.length - 1])) report_damage(reader->damage);
  for (size_t start = 0; start < entries.length; start += sizeof(MachoSymbol)) {
    MachoSymbol entry;
    CHECKED_READ(reader->damage, entries, start, entry);
    Symbol symbol = {string_of(checked_slice(reader->damage, strings, entry.n_strx, 1).bytes), .value = entry.n_value,
                     .binding = entry.n_type & N_EXT ? SYMBOL_GLOBAL : SYMBOL_LOCAL};
    if ((entry.n_type & (N_STAB | N_TYPE)) == N_SECT) {
      if (entry.n_sect >= reader->headers.count) report_damage(reader->damage);
      symbol.section = entry.n_sect;
      if (!reader->file->is_linked) symbol.value -= reader->headers.items[entry.n_sect].addr;
      bool is_code = reader->file->sections.items[entry.n_sect].key.flags & SECTION_EXECUTABLE;
      if (is_code && !string_starts_with(symbol.name, STRING("ltmp"))) symbol.type = SYMBOL_FUNCTION;
    }
    VEC_PUSH(reader->arena, &reader->file->symbols, symbol);
  }
}

/* Keeps those of data, with their addends. One that subtracts a symbol of its own section counts from its field. */
static void read_relocations(const MachoReader *reader, SectionId id) {
  const MachoSection *header = &reader->headers.items[id];
  FileSection *section = &reader->file->sections.items[id];
  String entries =
      checked_slice(reader->damage, reader->bytes, header->reloff, header->nreloc * (uint64_t)sizeof(MachoRelocation));
  uint64_t bias = 0;
  for (size_t start = 0; start < entries.length; start += sizeof(MachoRelocation)) {
    MachoRelocation entry;
    CHECKED_READ(reader->damage, entries, start, entry);
    if (!entry.r_extern) continue;
    SymbolId symbol = entry.r_symbolnum + 1U;
    if (symbol >= reader->file->symbols.count) report_damage(reader->damage);
    if (entry.r_type == reader->subtractor) bias = entry.r_address - reader->file->symbols.items[symbol].value;
    if (entry.r_type != MACHO_RELOC_UNSIGNED) continue;
    uint64_t field = 0, size = BIT(entry.r_length);
    memcpy(&field, checked_slice(reader->damage, section->bytes, entry.r_address, size).bytes, (size_t)size);
    int64_t addend = (int64_t)((uint64_t)sign_extend(field, 8 * (unsigned)size) + bias);
    VEC_PUSH(reader->arena, &section->relocations, (Relocation){entry.r_address, addend, .symbol = symbol});
    bias = 0;
  }
}

/* ---- Chained fixups: each pointer of a linked file holds its target, and the distance to the next ---- */

typedef struct ChainStarts {
  uint32_t size;
  uint16_t page_size, pointer_format;
  uint64_t segment_offset;
  uint32_t max_valid_pointer;
  uint16_t page_count, first_page_start;
} ChainStarts;

enum { CHAINED_ADDRESSES = 2, CHAINED_OFFSETS = 6, NO_CHAIN = 0xffff };

static void follow_chain(const MachoReader *reader, const MachoSegment *segment, uint64_t offset, uint64_t base) {
  String bytes = checked_slice(reader->damage, reader->bytes, segment->fileoff, segment->filesize);
  for (uint64_t step = 1, word; step; offset += 4 * step) {
    CHECKED_READ(reader->damage, bytes, offset, word);
    step = word >> 51 & 0xfff;
    if (reader->file->load_relocations.count > reader->bytes.length / sizeof word) report_damage(reader->damage);
    int64_t target = word >> 63 ? 0 : (int64_t)(base + (word & low_bits(36))); /* Or it is bound by name. */
    VEC_PUSH(reader->arena, &reader->file->load_relocations, (Relocation){segment->vmaddr + offset, .addend = target});
  }
}

static void read_chains(const MachoReader *reader, String command) {
  uint32_t words[4], header[2], count;
  CHECKED_READ(reader->damage, command, 0, words);
  String fixups = checked_slice(reader->damage, reader->bytes, words[2], words[3]);
  CHECKED_READ(reader->damage, fixups, 0, header);
  CHECKED_READ(reader->damage, fixups, header[1], count);
  if (count > reader->segments.count) report_damage(reader->damage);
  uint64_t pages = 0;
  for (uint32_t i = 0, offset; i < count; i++) {
    CHECKED_READ(reader->damage, fixups, header[1] + sizeof count * (1 + (uint64_t)i), offset);
    if (!offset) continue;
    ChainStarts starts;
    uint64_t place = (uint64_t)header[1] + offset;
    CHECKED_READ(reader->damage, fixups, place, starts);
    if (starts.pointer_format != CHAINED_ADDRESSES && starts.pointer_format != CHAINED_OFFSETS)
      report_damage(reader->damage);
    if ((pages += starts.page_count) > fixups.length) report_damage(reader->damage);
    const MachoSegment *segment = &reader->segments.items[i];
    uint64_t base = starts.pointer_format == CHAINED_OFFSETS ? segment->vmaddr - starts.segment_offset : 0;
    for (uint64_t page = 0; page < starts.page_count; page++) {
      uint16_t first;
      CHECKED_READ(reader->damage, fixups, place + offsetof(ChainStarts, first_page_start) + page * sizeof first,
                   first);
      if (first != NO_CHAIN) follow_chain(reader, segment, page * starts.page_size + first, base);
    }
  }
}

ObjectFile *macho_read(String bytes, ErrorKind damage, Arena *arena) {
  const uint32_t magic = MH_MAGIC_64;
  if (!string_starts_with(bytes, (String){(const char *)&magic, sizeof magic})) return NULL;
  MachoReader reader = {arena, {arena->trap, damage, "Mach-O"}, bytes, .file = ARENA_NEW(arena, ObjectFile)};
  MachoHeader header;
  CHECKED_READ(reader.damage, bytes, 0, header);
  bool is_arm = header.cputype == CPU_TYPE_ARM64;
  reader.subtractor = is_arm ? ARM64_RELOC_SUBTRACTOR : X86_64_RELOC_SUBTRACTOR;
  *reader.file = (ObjectFile){is_arm                              ? "aarch64"
                              : header.cputype == CPU_TYPE_X86_64 ? "x86-64"
                                                                  : "",
                              8, .is_linked = header.filetype != MH_OBJECT};
  VEC_PUSH(arena, &reader.headers, (MachoSection){0});
  VEC_PUSH(arena, &reader.file->sections, (FileSection){0});
  VEC_PUSH(arena, &reader.file->symbols, (Symbol){0});
  VEC_PUSH(arena, &reader.file->groups, (Group){0});

  MachoSymtab table = {0};
  String commands = checked_slice(reader.damage, bytes, sizeof header, header.sizeofcmds), chains = {0};
  for (uint64_t start = 0; start < commands.length;) {
    uint32_t words[2];
    CHECKED_READ(reader.damage, commands, start, words);
    if (words[1] < sizeof words) report_damage(reader.damage);
    String command = checked_slice(reader.damage, commands, start, words[1]);
    if (words[0] == LC_SEGMENT_64) read_segment(&reader, command);
    if (words[0] == LC_SYMTAB) CHECKED_READ(reader.damage, command, 0, table);
    if (words[0] == LC_DYLD_CHAINED_FIXUPS) chains = command;
    start += words[1];
  }
  read_symbols(&reader, &table);
  for (SectionId id = 1; id < reader.headers.count; id++) read_relocations(&reader, id);
  if (chains.length) read_chains(&reader, chains);
  return reader.file;
}
