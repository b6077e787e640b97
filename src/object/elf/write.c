/* Writes an object as a relocatable ELF file, of 32 or 64 bits. Every offset is worked out first, so the file goes
 * out in one pass and is never in memory as a whole.
 *
 * The sections are, in order: groups, the object's own, their relocations, and the symbol and string tables. */
#include "object/elf/parts.h"

#include <stdio.h>

typedef struct ElfWriter {
  const Object *object;
  const ElfMachine *machine;
  Arena *arena;
  Stream stream;
  uint32_t word; /* The size of an address. */
  bool uses_gnu_extensions;

  Buffer strings; /* The names of symbols and of sections. */
  VEC(Elf64_Shdr) headers;
  uint32_t first_own;           /* Section id n has header first_own + n - 1. */
  uint32_t *group_headers;      /* By GroupId. */
  IndexVec *group_members;      /* By GroupId: headers. */
  uint32_t *relocation_headers; /* By SectionId. */
  uint32_t symbol_header, extended_header, string_header;

  VEC(Elf64_Sym) symbols;
  IndexVec symbol_sections; /* For each of those, its section's header; for when that overflows st_shndx. */
  uint32_t *symbol_indices; /* By SymbolId; 0 if it is not listed. */
  uint32_t first_global, nameless_count;
} ElfWriter;

static uint32_t header_of(const ElfWriter *writer, SectionId id) { return writer->first_own + id - 1; }

static uint32_t add_string(ElfWriter *writer, const char *prefix, String name) {
  if (name.length && memchr(name.bytes, 0, name.length))
    trap_reject(writer->arena->trap, NO_POSITION, "ELF cannot hold a name with a zero byte, as in '%s'", name.bytes);
  uint32_t start = (uint32_t)writer->strings.size;
  buffer_print(&writer->strings, prefix);
  buffer_put_string(&writer->strings, name);
  buffer_put8(&writer->strings, 0);
  return start;
}

/* ---- Symbols ---- */

/* Whether a relocation names its symbol's section and an offset, in place of the symbol. */
static bool goes_by_section(const Object *object, const Relocation *relocation) {
  const Symbol *symbol = object_symbol_at(object, relocation->symbol);
  if (!object_is_in_section(symbol) || !symbol->is_temporary) return false;
  if (symbol->type == SYMBOL_THREAD_LOCAL || symbol->type == SYMBOL_IFUNC) return false;
  /* The linker finds a merged item by its offset, and an addend may point outside it. */
  if (relocation->addend && object_section_at(object, symbol->section)->key.flags & SECTION_MERGEABLE) return false;
  return !(object->target->relocation_traits(relocation->type) &
           (RELOCATION_NEEDS_SYMBOL | RELOCATION_USES_GOT | RELOCATION_IS_TLS));
}

typedef enum SymbolNeed { NEEDED_BY_NAME = 1, NEEDED_AS_SECTION = 2 } SymbolNeed;

static uint8_t *find_needed_symbols(const ElfWriter *writer) {
  const Object *object = writer->object;
  uint8_t *needs = arena_allocate_zeroed(writer->arena, object->symbols.count);
  VEC_FOR_EACH (section, &object->sections) {
    VEC_FOR_EACH (relocation, &section->relocations) {
      if (goes_by_section(object, relocation))
        needs[object_section_at(object, object_symbol_at(object, relocation->symbol)->section)->start] |=
            NEEDED_AS_SECTION;
      else
        needs[relocation->symbol] |= NEEDED_BY_NAME;
    }
  }
  VEC_FOR_EACH (group, &object->groups) needs[group->signature] |= NEEDED_BY_NAME;
  return needs;
}

static uint32_t add_symbol(ElfWriter *writer, Elf64_Sym symbol, uint32_t header) {
  if (header) symbol.st_shndx = header < SHN_LORESERVE ? (uint16_t)header : SHN_XINDEX;
  VEC_PUSH(writer->arena, &writer->symbols, symbol);
  VEC_PUSH(writer->arena, &writer->symbol_sections, header < SHN_LORESERVE ? 0 : header);
  return writer->symbols.count - 1;
}

static uint32_t add_symbol_name(ElfWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  writer->arena->trap->context = symbol->global ? symbol->global->position : NO_POSITION;
  if (symbol->name.length) return add_string(writer, symbol->is_temporary && symbol->global ? ".L" : "", symbol->name);
  char number[16];
  return add_string(writer, ".L$",
                    (String){number, (size_t)snprintf(number, sizeof number, "%u", ++writer->nameless_count)});
}

static void list_symbol(ElfWriter *writer, SymbolId id, SymbolBinding binding, uint32_t header) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  Elf64_Sym entry = {.st_name = add_symbol_name(writer, id), .st_value = symbol->value, .st_size = symbol->size};
  elf_encode_symbol(symbol, binding, &entry);
  if (symbol->section == SECTION_COMMON) entry.st_shndx = SHN_COMMON;
  if (symbol->section == SECTION_ABSOLUTE) entry.st_shndx = SHN_ABS;
  writer->uses_gnu_extensions |= symbol->type == SYMBOL_IFUNC;
  writer->symbol_indices[id] =
      add_symbol(writer, entry, object_is_in_section(symbol) ? header_of(writer, symbol->section) : header);
}

static void list_symbols(ElfWriter *writer) {
  const Object *object = writer->object;
  const uint8_t *needs = find_needed_symbols(writer);
  writer->symbol_indices = ARENA_ZEROED(writer->arena, uint32_t, object->symbols.count + object->sections.count);
  VEC_RESERVE(writer->arena, &writer->symbols, object->module->globals.count + 16);
  add_symbol(writer, (Elf64_Sym){0}, 0);
  if (object->module->source_filename.length) {
    String file = object->module->source_filename;
    file.length = strnlen(file.bytes, file.length);
    add_symbol(writer, (Elf64_Sym){add_string(writer, "", file), STT_FILE, .st_shndx = SHN_ABS}, 0);
  }
  for (SectionId id = 1; id < object->sections.count; id++)
    if (needs[object_section_at(object, id)->start] & NEEDED_AS_SECTION)
      writer->symbol_indices[object->symbols.count + id] =
          add_symbol(writer, (Elf64_Sym){.st_info = STT_SECTION}, header_of(writer, id));

  /* A group that is named after no symbol gets one of its own. */
  for (GroupId id = 1; id < object->groups.count; id++) {
    SymbolId signature = object->groups.items[id].signature;
    const Symbol *symbol = object_symbol_at(object, signature);
    if (signature && !symbol->section && !symbol->is_used)
      list_symbol(writer, signature, SYMBOL_LOCAL, writer->group_headers[id]);
  }
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    if (symbol->section && symbol->binding == SYMBOL_LOCAL && (!symbol->is_temporary || needs[id] & NEEDED_BY_NAME))
      list_symbol(writer, id, SYMBOL_LOCAL, 0);
  }
  writer->first_global = writer->symbols.count;
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    if (symbol->section ? symbol->binding != SYMBOL_LOCAL : symbol->is_used)
      list_symbol(writer, id, symbol->binding == SYMBOL_WEAK ? SYMBOL_WEAK : SYMBOL_GLOBAL, 0);
  }
  writer->arena->trap->context = NO_POSITION;
}

/* ---- Section headers ---- */

static uint32_t add_header(ElfWriter *writer, Elf64_Shdr header, GroupId group) {
  if (group) VEC_PUSH(writer->arena, &writer->group_members[group], writer->headers.count);
  VEC_PUSH(writer->arena, &writer->headers, header);
  return writer->headers.count - 1;
}

static void add_own_headers(ElfWriter *writer) {
  const Object *object = writer->object;
  bool has_addends = writer->machine->has_explicit_addends;
  const char *prefix = has_addends ? ".rela" : ".rel";
  writer->first_own = writer->headers.count;
  for (SectionId id = 1; id < object->sections.count; id++) {
    const Section *section = object_section_at(object, id);
    const SectionKey *key = &section->key;
    /* The name is the tail of that of its relocations. */
    uint32_t name = section->relocations.count ? add_string(writer, prefix, key->name) + (uint32_t)strlen(prefix)
                                               : add_string(writer, "", key->name);
    add_header(writer,
               (Elf64_Shdr){name, elf_section_type(writer->machine, key), elf_section_flags(writer->machine, key),
                            .sh_size = section->size, .sh_link = key->link ? header_of(writer, key->link) : 0,
                            .sh_addralign = section->alignment, .sh_entsize = key->entry_size},
               key->group);
    writer->uses_gnu_extensions |= (key->flags & SECTION_RETAINED) != 0;
  }
  for (SectionId id = 1; id < object->sections.count; id++) {
    const Section *section = object_section_at(object, id);
    if (!section->relocations.count) continue;
    uint64_t entry_size = (uint64_t)writer->word * (has_addends ? 3 : 2);
    writer->relocation_headers[id] =
        add_header(writer,
                   (Elf64_Shdr){writer->headers.items[header_of(writer, id)].sh_name - (uint32_t)strlen(prefix),
                                has_addends ? SHT_RELA : SHT_REL, SHF_INFO_LINK | (section->key.group ? SHF_GROUP : 0),
                                .sh_size = entry_size * section->relocations.count, .sh_info = header_of(writer, id),
                                .sh_addralign = writer->word, .sh_entsize = entry_size},
                   section->key.group);
  }
}

static void add_table_headers(ElfWriter *writer) {
  uint64_t count = writer->symbols.count, entry_size = writer->word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
  bool is_extended = header_of(writer, writer->object->sections.count) > SHN_LORESERVE;
  writer->string_header = writer->headers.count + 1 + is_extended;
  writer->symbol_header =
      add_header(writer,
                 (Elf64_Shdr){add_string(writer, ".symtab", (String){0}), SHT_SYMTAB, .sh_size = count * entry_size,
                              .sh_link = writer->string_header, .sh_info = writer->first_global,
                              .sh_addralign = writer->word, .sh_entsize = entry_size},
                 0);
  if (is_extended)
    writer->extended_header = add_header(
        writer,
        (Elf64_Shdr){add_string(writer, ".symtab_shndx", (String){0}), SHT_SYMTAB_SHNDX, .sh_size = 4 * count,
                     .sh_link = writer->symbol_header, .sh_addralign = 4, .sh_entsize = 4},
        0);
  uint32_t name = add_string(writer, ".strtab", (String){0});
  add_header(writer, (Elf64_Shdr){name, SHT_STRTAB, .sh_size = writer->strings.size, .sh_addralign = 1}, 0);
}

static void plan_headers(ElfWriter *writer) {
  const Object *object = writer->object;
  add_string(writer, "", (String){0});
  add_header(writer, (Elf64_Shdr){0}, 0);
  uint32_t group_name = object->groups.count > 1 ? add_string(writer, ".group", (String){0}) : 0;
  for (GroupId id = 1; id < object->groups.count; id++)
    if (object->groups.items[id].signature)
      writer->group_headers[id] =
          add_header(writer, (Elf64_Shdr){group_name, SHT_GROUP, .sh_addralign = 4, .sh_entsize = 4}, 0);
  add_own_headers(writer);
  list_symbols(writer);
  add_table_headers(writer);

  for (GroupId id = 1; id < object->groups.count; id++) {
    if (!writer->group_headers[id]) continue;
    Elf64_Shdr *header = &writer->headers.items[writer->group_headers[id]];
    header->sh_size = 4 * (1 + (uint64_t)writer->group_members[id].count);
    header->sh_link = writer->symbol_header;
    header->sh_info = writer->symbol_indices[object->groups.items[id].signature];
  }
  for (SectionId id = 1; id < object->sections.count; id++)
    if (writer->relocation_headers[id])
      writer->headers.items[writer->relocation_headers[id]].sh_link = writer->symbol_header;

  /* Numbers that overflow the file's header are kept in section 0's. */
  if (writer->headers.count >= SHN_LORESERVE) writer->headers.items[0].sh_size = writer->headers.count;
  if (writer->string_header >= SHN_LORESERVE) writer->headers.items[0].sh_link = writer->string_header;
}

/* Returns the offset of the headers, which come last. */
static uint64_t assign_offsets(ElfWriter *writer) {
  uint64_t offset = writer->word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
  for (uint32_t i = 1; i < writer->headers.count; i++) {
    Elf64_Shdr *header = &writer->headers.items[i];
    header->sh_offset = offset = align_up(offset, MIN(header->sh_addralign, 64));
    if (header->sh_type != SHT_NOBITS) offset += header->sh_size;
    if (!fits_unsigned(offset + 64 * (uint64_t)writer->headers.count, writer->word == 8 ? 40 : 32))
      trap_reject(writer->arena->trap, NO_POSITION, "the object would be too large");
  }
  return align_up(offset, writer->word);
}

/* ---- Writing ---- */

static void put_word(ElfWriter *writer, uint64_t value) {
  if (writer->word == 8)
    buffer_put64(&writer->stream.buffer, value);
  else
    buffer_put32(&writer->stream.buffer, (uint32_t)value);
}

static void seek(ElfWriter *writer, uint64_t offset) {
  stream_put_zeros(&writer->stream, offset - stream_position(&writer->stream));
}

static void seek_to_section(ElfWriter *writer, uint32_t header) {
  seek(writer, writer->headers.items[header].sh_offset);
}

static void write_file_header(ElfWriter *writer, uint64_t headers_offset) {
  bool is_wide = writer->word == 8;
  const uint8_t identity[EI_NIDENT - 4] = {is_wide ? ELFCLASS64 : ELFCLASS32, ELFDATA2LSB, EV_CURRENT,
                                           writer->uses_gnu_extensions ? ELFOSABI_GNU : ELFOSABI_NONE};
  Buffer *out = &writer->stream.buffer;
  buffer_print(out, ELFMAG);
  buffer_put(out, identity, sizeof identity);
  buffer_put16(out, ET_REL);
  buffer_put16(out, writer->machine->number);
  buffer_put32(out, EV_CURRENT);
  put_word(writer, 0); /* No entry point, */
  put_word(writer, 0); /* and no segments. */
  put_word(writer, headers_offset);
  buffer_put32(out, writer->machine->flags);
  buffer_put16(out, is_wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr));
  buffer_put32(out, 0);
  buffer_put16(out, is_wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
  buffer_put16(out, writer->headers.count < SHN_LORESERVE ? (uint16_t)writer->headers.count : 0);
  buffer_put16(out, writer->string_header < SHN_LORESERVE ? (uint16_t)writer->string_header : SHN_XINDEX);
}

static void write_group(ElfWriter *writer, GroupId id) {
  seek_to_section(writer, writer->group_headers[id]);
  buffer_put32(&writer->stream.buffer, writer->object->groups.items[id].deduplicates ? GRP_COMDAT : 0);
  stream_put(&writer->stream, writer->group_members[id].items, 4 * (size_t)writer->group_members[id].count);
}

/* What a relocation refers to, as the file has it. */
typedef struct Referent {
  uint32_t symbol; /* An index in the file's table. */
  int64_t addend;
} Referent;

static Referent referent_of(const ElfWriter *writer, const Relocation *relocation) {
  const Object *object = writer->object;
  if (!goes_by_section(object, relocation))
    return (Referent){writer->symbol_indices[relocation->symbol], relocation->addend};
  const Symbol *symbol = object_symbol_at(object, relocation->symbol);
  return (Referent){writer->symbol_indices[object->symbols.count + symbol->section],
                    (int64_t)((uint64_t)relocation->addend + symbol->value)};
}

static void write_with_addends(ElfWriter *writer, const Section *section) {
  uint8_t *bytes = arena_allocate_zeroed(writer->arena, section->size);
  object_copy_section(writer->object, section, bytes);
  VEC_FOR_EACH (relocation, &section->relocations) {
    int64_t addend = referent_of(writer, relocation).addend;
    if (relocation->type && !writer->object->target->store_addend(relocation->type, bytes + relocation->offset, addend))
      trap_reject(writer->arena->trap, NO_POSITION, "an offset of %lld does not fit its relocation in '%.*s'",
                  (long long)addend, STRING_ARGS(section->key.name));
  }
  stream_put(&writer->stream, bytes, (size_t)section->size);
}

static void write_contents(ElfWriter *writer, SectionId id) {
  const Object *object = writer->object;
  const Section *section = object_section_at(object, id);
  if (section->key.type == SECTION_ZEROS) return;
  seek_to_section(writer, header_of(writer, id));
  if (section->relocations.count && !writer->machine->has_explicit_addends)
    write_with_addends(writer, section);
  else
    object_write_section(object, section, &writer->stream);
}

static void write_relocations(ElfWriter *writer, SectionId id) {
  const Section *section = object_section_at(writer->object, id);
  seek_to_section(writer, writer->relocation_headers[id]);
  VEC_FOR_EACH (relocation, &section->relocations) {
    Referent referent = referent_of(writer, relocation);
    put_word(writer, relocation->offset);
    put_word(writer, (uint64_t)referent.symbol << (writer->word == 8 ? 32 : 8) | relocation->type);
    if (writer->machine->has_explicit_addends) put_word(writer, (uint64_t)referent.addend);
    stream_drain(&writer->stream);
  }
}

static void write_tables(ElfWriter *writer) {
  seek_to_section(writer, writer->symbol_header);
  VEC_FOR_EACH (wide, &writer->symbols) {
    Elf32_Sym narrow = {wide->st_name, (uint32_t)wide->st_value, (uint32_t)wide->st_size,
                        wide->st_info, wide->st_other,           wide->st_shndx};
    if (writer->word == 8)
      stream_put(&writer->stream, wide, sizeof *wide);
    else
      stream_put(&writer->stream, &narrow, sizeof narrow);
  }
  if (writer->extended_header)
    stream_put(&writer->stream, writer->symbol_sections.items, 4 * (size_t)writer->symbol_sections.count);
  stream_put(&writer->stream, writer->strings.bytes, writer->strings.size);
}

static void write_section_header(ElfWriter *writer, const Elf64_Shdr *header) {
  Buffer *out = &writer->stream.buffer;
  buffer_put32(out, header->sh_name);
  buffer_put32(out, header->sh_type);
  put_word(writer, header->sh_flags);
  put_word(writer, header->sh_addr);
  put_word(writer, header->sh_offset);
  put_word(writer, header->sh_size);
  buffer_put32(out, header->sh_link);
  buffer_put32(out, header->sh_info);
  put_word(writer, header->sh_addralign);
  put_word(writer, header->sh_entsize);
  stream_drain(&writer->stream);
}

void elf_write(const Object *object, const uint64_t *addresses, Sink sink, Arena *scratch) {
  ElfWriter writer = {.object = object,
                      .machine = elf_machine_of(object),
                      .arena = scratch,
                      .stream = stream_open(sink, scratch),
                      .word = object->pointer_size,
                      .strings.arena = scratch,
                      .group_headers = ARENA_ZEROED(scratch, uint32_t, object->groups.count),
                      .group_members = ARENA_ZEROED(scratch, IndexVec, object->groups.count),
                      .relocation_headers = ARENA_ZEROED(scratch, uint32_t, object->sections.count)};
  plan_headers(&writer);
  for (SectionId id = 1; addresses && id < object->sections.count; id++)
    writer.headers.items[header_of(&writer, id)].sh_addr = addresses[id];
  uint64_t headers_offset = assign_offsets(&writer);

  write_file_header(&writer, headers_offset);
  for (GroupId id = 1; id < object->groups.count; id++)
    if (writer.group_headers[id]) write_group(&writer, id);
  for (SectionId id = 1; id < object->sections.count; id++) write_contents(&writer, id);
  for (SectionId id = 1; id < object->sections.count; id++)
    if (writer.relocation_headers[id]) write_relocations(&writer, id);
  write_tables(&writer);
  seek(&writer, headers_offset);
  VEC_FOR_EACH (header, &writer.headers) write_section_header(&writer, header);
  stream_flush(&writer.stream);
}
