/* Writes an object as a COFF file: a header, those of the sections, each one's bytes and relocations, the symbols, and
 * the strings. */
#include "object/coff/parts.h"

#include <stdio.h>

static void check_size(const CoffWriter *writer, uint64_t size) {
  if (!fits_unsigned(size, 31))
    trap_reject(writer->arena->trap, NO_POSITION, "the object would be too large: COFF's limit is 2 GiB");
}

/* A longer one is among the strings: "/" and its offset in decimal, or "//" and six digits of base 64. */
static void set_name(CoffWriter *writer, CoffSection *header, String name) {
  if (name.length <= COFF_NAME_BYTES && !string_starts_with(name, STRING("/"))) {
    memcpy(header->name, name.bytes, name.length);
    return;
  }
  uint32_t offset = coff_add_string(writer, name);
  char text[16] = "//";
  if (offset < 10000000)
    snprintf(text + 1, sizeof text - 1, "%u", offset);
  else
    for (unsigned i = COFF_NAME_BYTES; i-- > 2; offset /= 64) text[i] = COFF_BASE64_DIGITS[offset % 64];
  memcpy(header->name, text, COFF_NAME_BYTES);
}

static void number_section(CoffWriter *writer, SectionId id) {
  if (writer->parts[id].number) return;
  VEC_PUSH(writer->arena, &writer->order, id);
  writer->parts[id].number = writer->order.count;
}

/* Microsoft's linker wants a comdat before the sections that are associated with it. */
static void order_sections(CoffWriter *writer) {
  const Object *object = writer->object;
  for (SectionId id = 1; id < object->sections.count; id++) {
    CoffSpelling spelling = writer->parts[id].spelling = coff_spell_section(object, id, writer->arena);
    if (spelling.key) number_section(writer, object_symbol_at(object, spelling.key)->section);
    number_section(writer, id);
  }
  writer->is_big = writer->order.count > COFF_MAX_SECTIONS;
}

static uint8_t *copy_section(const CoffWriter *writer, const Section *section) {
  uint8_t *bytes = arena_allocate_zeroed(writer->arena, section->size);
  object_copy_section(writer->object, section, bytes);
  return bytes;
}

/* CRC-32, neither end inverted. */
static uint32_t checksum_of(const CoffWriter *writer, const Section *section) {
  const uint8_t *bytes = copy_section(writer, section);
  uint32_t sum = 0;
  for (uint64_t i = 0; i < section->size; i++) {
    sum ^= bytes[i];
    for (int bit = 0; bit < 8; bit++) sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return sum;
}

/* Then the first relocation is only a count. */
static bool has_many_relocations(const Section *section) { return section->relocations.count >= UINT16_MAX; }

/* Returns the offset of what follows the section's contents. */
static uint64_t make_header(CoffWriter *writer, SectionId id, uint64_t offset) {
  const Section *section = object_section_at(writer->object, id);
  CoffPart *part = &writer->parts[id];
  CoffSection *header = &part->header;
  check_size(writer, section->size);
  set_name(writer, header, part->spelling.name);
  header->size = (uint32_t)section->size;
  header->characteristics = part->spelling.characteristics | (lowest_bit(section->alignment) + 1)
                                                                 << IMAGE_SCN_ALIGN_SHIFT;
  if (has_many_relocations(section)) header->characteristics |= IMAGE_SCN_LNK_NRELOC_OVFL;
  if (section->key.type == SECTION_ZEROS || !section->size) return offset;
  if (part->spelling.selection == IMAGE_COMDAT_SELECT_EXACT_MATCH) part->checksum = checksum_of(writer, section);
  header->bytes = (uint32_t)offset;
  offset += section->size;
  header->relocation_count = (uint16_t)MIN(section->relocations.count, UINT16_MAX);
  header->relocations = header->relocation_count ? (uint32_t)offset : 0;
  return offset + (section->relocations.count + has_many_relocations(section)) * sizeof(CoffRelocation);
}

/* Puts the addend in its field. A label becomes its section and an offset. */
static CoffRelocation translate(const CoffWriter *writer, const Relocation *relocation, uint8_t *bytes) {
  const CoffRelocationForm *form = coff_form_of(writer->object, relocation, writer->arena->trap);
  const Symbol *symbol = object_symbol_at(writer->object, relocation->symbol);
  uint32_t entry = writer->entries[relocation->symbol];
  uint64_t field = (uint64_t)relocation->addend + form->bias;
  if (!entry) {
    entry = writer->parts[symbol->section].entry;
    if (relocation->type != writer->object->target->section_number) field += symbol->value;
  }
  if (form->size < sizeof field && !fits_signed((int64_t)field, 8U * form->size))
    trap_reject(writer->arena->trap, symbol->global ? symbol->global->position : NO_POSITION,
                "an offset from '%.*s' is too large for its field", STRING_ARGS(symbol->name));
  memcpy(bytes + relocation->offset, &field, form->size);
  return (CoffRelocation){(uint32_t)relocation->offset, entry, form->coff_type};
}

static void write_section(const CoffWriter *writer, const Section *section, Stream *stream) {
  if (!section->relocations.count) {
    object_write_section(writer->object, section, stream);
    return;
  }
  uint8_t *bytes = copy_section(writer, section);
  CoffRelocation *entries = ARENA_ARRAY(writer->arena, CoffRelocation, section->relocations.count + 1), *end = entries;
  if (has_many_relocations(section)) *end++ = (CoffRelocation){.offset = section->relocations.count + 1};
  VEC_FOR_EACH (relocation, &section->relocations) *end++ = translate(writer, relocation, bytes);
  stream_put(stream, bytes, (size_t)section->size);
  stream_put(stream, entries, (size_t)(end - entries) * sizeof *entries);
}

static void write_header(const CoffWriter *writer, uint32_t symbols, Stream *stream) {
  uint16_t machine = writer->object->target->coff->number;
  CoffHeader usual = {machine, (uint16_t)writer->order.count, .symbols = symbols, .symbol_count = writer->symbol_count};
  CoffBigHeader big = {.ones = UINT16_MAX,
                       .version = 2,
                       .machine = machine,
                       .section_count = writer->order.count,
                       .symbols = symbols,
                       .symbol_count = writer->symbol_count};
  memcpy(big.class_id, COFF_BIG_CLASS_ID, sizeof big.class_id);
  if (writer->is_big)
    stream_put(stream, &big, sizeof big);
  else
    stream_put(stream, &usual, sizeof usual);
}

void coff_write(const Object *object, const uint64_t *addresses, Sink sink, Arena *scratch) {
  if (addresses) trap_bug(scratch->trap, "a debugger is told of loaded code in ELF");
  CoffWriter writer = {object, scratch, ARENA_ZEROED(scratch, CoffPart, object->sections.count),
                       .symbols.arena = scratch, .strings.arena = scratch};
  buffer_put32(&writer.strings, 0);
  order_sections(&writer);
  uint64_t offset =
      (writer.is_big ? sizeof(CoffBigHeader) : sizeof(CoffHeader)) + writer.order.count * sizeof(CoffSection);
  VEC_FOR_EACH (id, &writer.order) offset = make_header(&writer, *id, offset);
  coff_list_symbols(&writer);
  check_size(&writer, offset + writer.symbols.size + writer.strings.size);
  memcpy(writer.strings.bytes, &(uint32_t){(uint32_t)writer.strings.size}, sizeof(uint32_t));

  Stream stream = stream_open(sink, scratch);
  write_header(&writer, (uint32_t)offset, &stream);
  VEC_FOR_EACH (id, &writer.order) stream_put(&stream, &writer.parts[*id].header, sizeof(CoffSection));
  VEC_FOR_EACH (id, &writer.order)
    if (writer.parts[*id].header.bytes) write_section(&writer, object_section_at(object, *id), &stream);
  stream_put(&stream, writer.symbols.bytes, writer.symbols.size);
  stream_put(&stream, writer.strings.bytes, writer.strings.size);
  stream_flush(&stream);
}
