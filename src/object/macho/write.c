/* Writes an object as a Mach-O file: a header, load commands, the bytes of one nameless segment that has all the
 * sections, their relocations, and the symbols. */
#include "object/macho/parts.h"

static _Noreturn void reject_size(const MachoWriter *writer) {
  trap_reject(writer->arena->trap, NO_POSITION, "the object would be too large: Mach-O's limit is 2 GiB");
}

/* Those of zeros come last, since the file ends before them. Returns the segment's command. */
static MachoSegment place_sections(MachoWriter *writer) {
  const Object *object = writer->object;
  MachoSegment segment = {LC_SEGMENT_64, .maxprot = VM_PROT_ALL, .initprot = VM_PROT_ALL};
  bool *has_symbol = ARENA_ZEROED(writer->arena, bool, object->sections.count);
  VEC_FOR_EACH (symbol, &object->symbols)
    if (object_is_in_section(symbol) &&
        (symbol->is_used || !symbol->is_temporary || symbol->global || !symbol->is_inner))
      has_symbol[symbol->section] = true;
  for (int is_zero = 0; is_zero < 2; is_zero++) {
    for (SectionId id = 1; id < object->sections.count; id++) {
      const Section *section = object_section_at(object, id);
      if ((section->key.type == SECTION_ZEROS) != is_zero || (id > 1 && !section->size && !has_symbol[id])) continue;
      MachoPart *part = &writer->parts[id];
      VEC_PUSH(writer->arena, &writer->order, id);
      part->number = writer->order.count;
      part->header = macho_spell_section(&section->key, writer->arena->trap);
      part->header.addr = align_up(segment.vmsize, section->alignment);
      part->header.size = section->size;
      part->header.align = lowest_bit(section->alignment);
      segment.vmsize = part->header.addr + section->size;
      if (!is_zero) segment.filesize = segment.vmsize;
      if (!fits_unsigned(segment.vmsize, 62) || !fits_unsigned(segment.filesize, 31)) reject_size(writer);
    }
  }
  if (writer->order.count > MAX_SECT)
    trap_reject(writer->arena->trap, NO_POSITION, "Mach-O has room for %d sections", MAX_SECT);
  segment.nsects = writer->order.count;
  segment.cmdsize = (uint32_t)(sizeof segment + segment.nsects * sizeof(MachoSection));
  return segment;
}

/* The commands that say nothing of where things are in the file. Returns how many there are. */
static uint32_t put_requests(Buffer *out, const Object *object) {
  uint32_t version = object->target->system_version, sdk = macho_sdk_version(object->module, out->arena);
  const uint32_t build[6] = {LC_BUILD_VERSION, sizeof build, PLATFORM_MACOS, version, sdk, 0};
  const uint32_t least[4] = {LC_VERSION_MIN_MACOSX, sizeof least, version, sdk};
  if (macho_has_build_version(object))
    buffer_put(out, build, sizeof build);
  else
    buffer_put(out, least, sizeof least);

  LinkerOptions options = linker_options_read(object->module, out->arena);
  VEC_FOR_EACH (words, &options) {
    size_t start = out->size;
    uint32_t command[] = {LC_LINKER_OPTION, 0, words->count};
    buffer_put(out, command, sizeof command);
    VEC_FOR_EACH (word, words) {
      buffer_put_string(out, *word);
      buffer_put8(out, 0);
    }
    buffer_align(out, 8);
    command[1] = (uint32_t)(out->size - start);
    memcpy(out->bytes + start, command, sizeof command);
  }
  return 1 + options.count;
}

/* Sets where each section's bytes and relocations are, and returns the command for the symbols, which follow those. */
static MachoSymtab assign_offsets(MachoWriter *writer, const MachoSegment *segment) {
  uint64_t offset = align_up(segment->fileoff + segment->filesize, 8);
  VEC_FOR_EACH (id, &writer->order) {
    MachoPart *part = &writer->parts[*id];
    if (object_section_at(writer->object, *id)->key.type != SECTION_ZEROS)
      part->header.offset = (uint32_t)(segment->fileoff + part->header.addr);
    part->header.nreloc = part->relocations.count;
    part->header.reloff = part->relocations.count ? (uint32_t)offset : 0;
    offset += part->relocations.count * sizeof(MachoRelocation);
  }
  uint64_t strings = offset + writer->symbols.count * sizeof(MachoSymbol);
  if (!fits_unsigned(strings + writer->strings.size, 31)) reject_size(writer);
  return (MachoSymtab){LC_SYMTAB,         sizeof(MachoSymtab),           (uint32_t)offset, writer->symbols.count,
                       (uint32_t)strings, (uint32_t)writer->strings.size};
}

static void seek(Stream *stream, uint64_t offset) { stream_put_zeros(stream, offset - stream_position(stream)); }

/* Linkers are quickest if the highest address comes first. The two of a pair stay in their order. */
static void write_relocations(const MachoPart *part, Stream *stream) {
  const MachoRelocation *items = part->relocations.items;
  for (uint32_t end = part->relocations.count, start; end; end = start) {
    start = end - 1;
    if (start && items[start - 1].r_address == items[start].r_address) start--;
    stream_put(stream, items + start, (end - start) * sizeof *items);
  }
}

static void write_contents(const MachoWriter *writer, const MachoSymtab *table, Stream *stream) {
  VEC_FOR_EACH (id, &writer->order) {
    const MachoPart *part = &writer->parts[*id];
    if (!part->header.offset) continue;
    seek(stream, part->header.offset);
    if (part->bytes)
      stream_put(stream, part->bytes, (size_t)part->header.size);
    else
      object_write_section(writer->object, object_section_at(writer->object, *id), stream);
  }
  seek(stream, align_up(stream_position(stream), 8));
  VEC_FOR_EACH (id, &writer->order) write_relocations(&writer->parts[*id], stream);
  seek(stream, table->symoff);
  stream_put(stream, writer->symbols.items, writer->symbols.count * sizeof(MachoSymbol));
  stream_put(stream, writer->strings.bytes, writer->strings.size);
}

void macho_write(const Object *object, const uint64_t *addresses, Sink sink, Arena *scratch) {
  if (addresses) trap_bug(scratch->trap, "a debugger is told of loaded code in ELF");
  MachoWriter writer = {object, object->target->macho, scratch,
                        ARENA_ZEROED(scratch, MachoPart, object->sections.count), .strings.arena = scratch};
  MachoSegment segment = place_sections(&writer);
  macho_list_symbols(&writer);
  VEC_FOR_EACH (id, &writer.order) macho_relocate_section(&writer, *id);

  Buffer requests = {.arena = scratch};
  MachoHeader header = {MH_MAGIC_64,
                        writer.machine->cpu_type,
                        writer.machine->cpu_subtype,
                        MH_OBJECT,
                        .ncmds = 3 + put_requests(&requests, object),
                        .flags = MH_SUBSECTIONS_VIA_SYMBOLS};
  header.sizeofcmds = (uint32_t)(segment.cmdsize + requests.size + sizeof(MachoSymtab) + sizeof(MachoDysymtab));
  segment.fileoff = sizeof header + header.sizeofcmds;
  MachoSymtab table = assign_offsets(&writer, &segment);

  Stream stream = stream_open(sink, scratch);
  stream_put(&stream, &header, sizeof header);
  stream_put(&stream, &segment, sizeof segment);
  VEC_FOR_EACH (id, &writer.order) stream_put(&stream, &writer.parts[*id].header, sizeof(MachoSection));
  stream_put(&stream, requests.bytes, requests.size);
  stream_put(&stream, &table, sizeof table);
  stream_put(&stream, &writer.kinds, sizeof writer.kinds);
  write_contents(&writer, &table, &stream);
  stream_flush(&stream);
}
